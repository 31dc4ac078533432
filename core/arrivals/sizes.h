/* Sizes made coarse: a task's type, and the sketch that rules most nodes out at a glance. Both
 * follow from the amounts and the pool's scales alone, so all peers agree on them. */
#pragma once

#include "core/weight.h"

enum { GRADE_COUNT = 64, SHAPE_COUNT = 127, TYPE_COUNT = GRADE_COUNT * SHAPE_COUNT };

/* The scales may be of either kind of weight. */
struct unit_weights sizes_units(const struct scales *scales);

/* Below TYPE_COUNT. Tasks of one type are within an eighth of each other in the resource that they
 * take the largest share of, and take the others in like proportion, to the quarter. Past three
 * resources, unlike proportions may share a type. That blurs a choice, and admits nothing. */
uint32_t sizes_type(const struct unit_weights *units, size_t resource_count,
                    const int64_t *demand_milli);

/* A byte for each resource, from 1 up, that rises with the amount. */
typedef uint8_t sketch __attribute__((vector_size(MAX_RESOURCES)));

/* A demand, or a node's room. */
struct bulk {
    sketch sketch;
    int64_t weight; /* summed */
    uint32_t grade; /* of the weight; below GRADE_COUNT */
};

/* An overloaded node's negative room counts as none. */
struct bulk sizes_bulk(const struct unit_weights *units, size_t resource_count,
                       const int64_t *amount_milli);

/* False only if the demand does not fit the room. */
static inline bool sketch_covers(sketch room, sketch demand)
{
    typedef uint64_t halves __attribute__((vector_size(sizeof(sketch))));
    const halves is_short = (halves)(room < demand);
    return (is_short[0] | is_short[1]) == 0;
}
