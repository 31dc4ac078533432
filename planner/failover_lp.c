/* The survivors' room is free, and any other node has a price. If the configuration LP then bounds
 * the cost above zero, the room is not enough. GLPK only proposes: the bound is proved in integers.
 */
#include "planner/failover_lp.h"

#include "planner/strong_bound.h"

static bool until_above_zero(void *budget, int128 bound_micro, int128 *ceiling_micro)
{
    (void)bound_micro;
    *ceiling_micro = 1;
    return !budget_poll(budget);
}

bool failover_lp_refutes(const struct restart *restart, struct failover_budget *budget)
{
    struct arena arena = {0};
    const struct cluster cluster = restart_as_cluster(restart, restart->task_count, &arena, budget);
    const struct strong_bound_options options = {
        .work = budget_left(budget), .progress = until_above_zero, .context = budget};
    const struct strong_bound bound = strong_lower_bound(&cluster, &options);
    budget->spent += bound.work;
    arena_free(&arena);
    return bound.cost_micro > 0;
}
