/* The assignment problem, by the Hungarian method: a distinct column for each row, at least cost.
 */
#pragma once

#include <stdbool.h>

#include "base/arena.h"
#include "base/numbers.h"

/* Above any sum of real costs. */
#define COST_FORBIDDEN ((int128)1 << 120)

/* No cost is below its row's dual plus its column's, a column's dual is never positive, and all
 * duals sum to the least cost. So any assignment costs at least that, plus its entries' excess over
 * their duals. */
struct assignment {
    uint32_t *column_of_row;
    int128 *row_duals, *column_duals;
    int128 cost;
};

/* `costs` runs row by row, and none is negative. False if some row can have no column. */
bool assignment_solve(const int128 *costs, size_t row_count, size_t column_count,
                      struct arena *arena, struct assignment *assignment);
