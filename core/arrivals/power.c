#include "core/arrivals/power.h"

#include "base/numbers.h"

enum { BITS = 31, LOGARITHM_BITS = 26, SERIES_TERMS = 10 };

#define ONE (UINT64_C(1) << BITS)
#define LN_2 UINT64_C(1488522236)

/* To base 2. Squaring a number doubles its logarithm, which brings up the next bit. */
static uint64_t logarithm_of(uint32_t number)
{
    const int whole = 31 - __builtin_clz(number);
    uint64_t logarithm = (uint64_t)whole, rest = (uint64_t)number << (BITS - whole);
    for (int bit = 0; bit < LOGARITHM_BITS; bit++) {
        rest = (rest * rest) >> BITS;
        const uint64_t carry = rest >> (BITS + 1);
        logarithm = (logarithm << 1) | carry;
        rest >>= carry;
    }
    return logarithm << (BITS - LOGARITHM_BITS);
}

int64_t power_of(uint32_t base, uint32_t exponent_milli)
{
    if (base == 0)
        return 0;
    const uint64_t logarithm = logarithm_of(base) * exponent_milli / 1000;
    const uint64_t natural = ((logarithm % ONE) * LN_2) >> BITS;
    uint64_t series = ONE;
#pragma GCC unroll 10
    for (uint64_t term = SERIES_TERMS; term > 0; term--)
        series = ONE + ((series * natural) >> BITS) / term;
    return (int64_t)((series << (logarithm / ONE)) >> (BITS - POWER_BITS));
}
