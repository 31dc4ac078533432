/* What a tenant would have paid with nobody to share with.
 *
 * At each moment it rents whole nodes, of the sizes and at the prices that the pool then had, and
 * enough of them for the sum of its demands. It takes the cheapest of these choices: all on one
 * kind of node that is large enough for each task, or each task on the cheapest kind that holds it.
 * Packing is taken to be perfect, and moves to be free. */
#pragma once

#include "base/numbers.h"
#include "base/vec.h"

/* A time in which a task had a demand, or a node had a capacity and a price. */
struct tenure {
    uint64_t from_ms, until_ms;
    const int64_t *amount_milli; /* borrowed; one for each resource */
    int64_t price_micro;
};
typedef VEC(struct tenure) tenure_list;

/* An accrual: see accrual.h. */
int128 cost_alone(const tenure_list *tasks, const tenure_list *nodes, size_t resource_count);
