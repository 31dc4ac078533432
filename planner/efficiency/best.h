/* The best packing efficiency that any method reaches as the hosts grow many: the paper's
 * Theorem 3. */
#pragma once

#include "planner/efficiency/world.h"

struct best_efficiency {
    double tasks_per_host;
    /* The sizes have no common unit that is coarse enough, and were rounded against the packer. The
     * figure can then be reached, but the best may be a little higher. */
    bool is_rounded;
};

/* False if GLPK fails. */
bool world_best(const struct world *world, struct best_efficiency *best);
