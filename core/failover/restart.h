/* One failure: do these tasks fit on these survivors?
 *
 * A plan is an array of targets: for each task, a position in `nodes`, or NO_NODE. */
#pragma once

#include "core/failover/budget.h"
#include "core/failover/census.h"

struct restart {
    const struct task **tasks; /* largest first, with equal ones side by side */
    struct snapshot **nodes;   /* every function leaves them as it found them */
    size_t task_count, node_count;
    const struct yardstick *yardstick;
};

/* Drops the nodes that admit none of the tasks, for as long as the budget lasts. */
void restart_narrow(struct restart *restart, struct failover_budget *budget);

/* Greedy plans: at least one, and up to `rounds`. Gives the one that strands the fewest tasks, and
 * their number. None of those can be added to it, unless the nodes are many and the budget ran out.
 */
size_t restart_fit(const struct restart *restart, unsigned rounds, uint32_t *targets,
                   struct failover_budget *budget);

/* True only if there is no plan: the nodes' room, as far as the tasks can use it, is too little. */
bool restart_lacks_room(const struct restart *restart, struct failover_budget *budget);

/* Exact, unless the budget runs out. Safe comes with a plan. */
enum failover_verdict restart_search(const struct restart *restart, uint32_t *targets,
                                     struct failover_budget *budget);

/* The same question as a cluster to pack, in the arena: empty machines that are as large as the
 * nodes' room and cost nothing, and tasks with no home. After the nodes come `extra_count`
 * machines of price 1 that take any one task. */
struct cluster restart_as_cluster(const struct restart *restart, size_t extra_count,
                                  struct arena *arena, struct failover_budget *budget);

/* All of the above and the refuter, which may be NULL, the cheapest first. Unsafe sets the proof.
 */
enum failover_verdict restart_settle(const struct restart *restart, restart_refuter *refuter,
                                     uint32_t *targets, enum failover_proof *proof,
                                     struct failover_budget *budget);
