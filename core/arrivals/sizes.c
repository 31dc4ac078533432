#include "core/arrivals/sizes.h"

enum { WHOLE_BITS = 52, OCTAVES = 7, COARSE_BITS = 3, FINE_BITS = 5, SHAPE_STEPS = 4 };

struct unit_weights sizes_units(const struct scales *scales)
{
    struct scales summed = *scales;
    summed.kind = WEIGHT_SUM;
    return unit_weights_of(&summed);
}

/* A share of the largest node as a tiny floating-point number, below 8 << bits. A grade includes
 * its upper end, so that a half and a little over a half differ. */
static uint32_t grade_of(int64_t share, int bits)
{
    const uint32_t steps = (uint32_t)(MAX(share - 1, 0) >> (WHOLE_BITS - OCTAVES - bits));
    const int exponent = 31 - __builtin_clz(steps | 1U << bits) - bits;
    return ((uint32_t)exponent << bits) + (steps >> exponent);
}

uint32_t sizes_type(const struct unit_weights *units, size_t resource_count,
                    const int64_t *demand_milli)
{
    int64_t shares[MAX_RESOURCES], largest = 1;
    for (size_t r = 0; r < resource_count; r++) {
        shares[r] = weight_at_least(units, r, demand_milli[r]);
        largest = MAX(largest, shares[r]);
    }
    uint64_t shape = 0;
    for (size_t r = 0; r < resource_count; r++) {
        const int64_t steps = (SHAPE_STEPS * shares[r] + largest / 2) / largest;
        shape = shape * (SHAPE_STEPS + 1) + (uint64_t)steps;
    }
    return (uint32_t)(shape % SHAPE_COUNT) * GRADE_COUNT + grade_of(largest, COARSE_BITS);
}

struct bulk sizes_bulk(const struct unit_weights *units, size_t resource_count,
                       const int64_t *amount_milli)
{
    struct bulk bulk = {0};
    for (size_t r = 0; r < resource_count; r++) {
        const int64_t share = weight_at_least(units, r, MAX(amount_milli[r], 0));
        const uint32_t grade = grade_of(share, FINE_BITS);
        bulk.sketch[r] = (uint8_t)MAX(grade, 1);
        bulk.weight += share;
    }
    bulk.grade = grade_of(bulk.weight / (int64_t)MAX(resource_count, 1), COARSE_BITS);
    return bulk;
}
