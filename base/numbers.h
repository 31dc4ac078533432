/* Small integer helpers. */
#pragma once

#include <stdint.h>

__extension__ typedef __int128 int128;
__extension__ typedef unsigned __int128 uint128;

enum { ONE_MICRO = 1000000 };

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* -1, 0 or 1, as qsort wants. */
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))

/* SplitMix64's finaliser: a bijection in which every bit of the input moves every bit of the
 * output. It is not cryptographic. */
static inline uint64_t mix64(uint64_t x)
{
    x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9U;
    x = (x ^ (x >> 27)) * 0x94d049bb133111ebU;
    return x ^ (x >> 31);
}

static inline uint64_t mix_pair(uint64_t first, uint64_t second)
{
    return mix64(mix64(first + 0x9e3779b97f4a7c15U) + second);
}

/* The greatest, of numbers that are not negative. */
static inline int64_t common_divisor(int64_t a, int64_t b)
{
    return b ? common_divisor(b, a % b) : a;
}
