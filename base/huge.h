/* Large arrays that are read at random. On ordinary pages nearly every read of one also misses the
 * TLB, so these ask for huge pages. Each begins on a cache line. Release them with free, or
 * vec_free. */
#pragma once

#include "base/vec.h"

enum { CACHE_LINE_BYTES = 64 };

/* As alloc_zeroed. */
__attribute__((returns_nonnull)) void *huge_zeroed(size_t count, size_t size);

/* As vec_push. */
#define huge_push(vec, ...)                                                                        \
    ((vec)->count == (vec)->capacity                                                               \
         ? (vec)->items = huge_doubled((vec)->items, &(vec)->capacity, sizeof *(vec)->items)       \
         : NULL,                                                                                   \
     (vec)->items[(vec)->count++] = (__VA_ARGS__))

__attribute__((returns_nonnull)) void *huge_doubled(void *items, size_t *capacity, size_t size);
