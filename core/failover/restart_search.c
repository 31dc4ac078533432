/* Depth-first search for a restart plan. It takes next the task with the fewest nodes left, gives
 * up a branch that lacks room, and tries only one of several equal nodes or orders of equal tasks.
 */
#include "core/failover/restart.h"

/* The search is this deep. With more tasks it would not end anyway. */
enum { MAX_SEARCH_TASKS = 1000 };

struct search {
    const struct restart *restart;
    struct failover_budget *budget;
    uint32_t *targets;
    uint32_t *choices; /* for each waiting task, how many nodes admit it */
    bool *follows_twin;
};

static bool admits(const struct restart *restart, size_t node, size_t task)
{
    return snapshot_admit(restart->nodes[node], restart->tasks[task]).kind == REFUSAL_NONE;
}

/* What is still to place, less what the nodes can take of it. */
struct shortage {
    int128 amount_milli[MAX_RESOURCES];
    int64_t task_count;
};

static void offer_node(const struct search *search, size_t n, struct shortage *shortage)
{
    const struct restart *restart = search->restart;
    const int64_t *free_milli = restart->nodes[n]->free_milli;
    const size_t width = restart->yardstick->resource_count;
    int64_t usable_milli[MAX_RESOURCES] = {0}, least_milli[MAX_RESOURCES] = {0},
            most_milli[MAX_RESOURCES] = {0}, slots = 0;
    for (size_t t = 0; t < restart->task_count; t++) {
        if (search->targets[t] != NO_NODE || !admits(restart, n, t))
            continue;
        search->choices[t]++;
        for (size_t r = 0; r < width; r++) {
            const int64_t demand_milli = restart->tasks[t]->demand_milli[r];
            usable_milli[r] += MIN(demand_milli, free_milli[r] - usable_milli[r]);
            least_milli[r] = slots ? MIN(least_milli[r], demand_milli) : demand_milli;
            most_milli[r] = MAX(most_milli[r], demand_milli);
        }
        slots++;
    }
    for (size_t r = 0; r < width; r++)
        if (least_milli[r])
            slots = MIN(slots, free_milli[r] / least_milli[r]);
    shortage->task_count -= slots;
    for (size_t r = 0; r < width; r++)
        shortage->amount_milli[r] -= MIN(usable_milli[r], (int128)slots * most_milli[r]);
}

/* Unsafe if the waiting tasks cannot all fit. Safe, as far as that goes, with the one that the
 * fewest nodes admit. */
static enum failover_verdict choose_task(const struct search *search, uint32_t *chosen)
{
    const struct restart *restart = search->restart;
    const size_t width = restart->yardstick->resource_count;
    struct shortage shortage = {0};
    for (size_t t = 0; t < restart->task_count; t++) {
        if (search->targets[t] != NO_NODE)
            continue;
        search->choices[t] = 0;
        shortage.task_count++;
        for (size_t r = 0; r < width; r++)
            shortage.amount_milli[r] += restart->tasks[t]->demand_milli[r];
    }
    const uint64_t node_work = ADMIT_WORK * (uint64_t)shortage.task_count + PLACE_WORK;
    search->budget->spent += node_work;
    for (size_t n = 0; n < restart->node_count; n++) {
        if (!budget_left(search->budget))
            return FAILOVER_UNKNOWN;
        search->budget->spent += node_work;
        offer_node(search, n, &shortage);
    }
    for (size_t r = 0; r < width; r++)
        if (shortage.amount_milli[r] > 0)
            return FAILOVER_UNSAFE;
    *chosen = NO_TASK;
    for (uint32_t t = 0; t < restart->task_count && shortage.task_count <= 0; t++)
        if (search->targets[t] == NO_NODE &&
            (*chosen == NO_TASK || search->choices[t] < search->choices[*chosen]))
            *chosen = t;
    return *chosen != NO_TASK && search->choices[*chosen] ? FAILOVER_SAFE : FAILOVER_UNSAFE;
}

/* Whether the waiting tasks cannot tell the two nodes apart. */
static bool nodes_alike(const struct search *search, size_t first, size_t second)
{
    const struct restart *restart = search->restart;
    search->budget->spent += ADMIT_WORK / 2;
    for (size_t r = 0; r < restart->yardstick->resource_count; r++)
        if (restart->nodes[first]->free_milli[r] != restart->nodes[second]->free_milli[r])
            return false;
    search->budget->spent += restart->task_count * 2 * ADMIT_WORK;
    for (size_t t = 0; t < restart->task_count; t++)
        if (search->targets[t] == NO_NODE &&
            admits(restart, first, t) != admits(restart, second, t))
            return false;
    return true;
}

/* The task has no plan on any node before this one. */
static bool is_like_earlier(const struct search *search, size_t node)
{
    for (size_t earlier = node; earlier--;)
        if (nodes_alike(search, earlier, node))
            return true;
    return false;
}

static enum failover_verdict place_rest(const struct search *search, size_t waiting)
{
    const struct restart *restart = search->restart;
    if (!waiting)
        return FAILOVER_SAFE;
    uint32_t t = NO_TASK;
    const enum failover_verdict outlook = choose_task(search, &t);
    if (outlook != FAILOVER_SAFE)
        return outlook;
    /* Twins are chosen in their order, and the nodes that failed for one fail for the next. */
    const uint32_t first = search->follows_twin[t] ? search->targets[t - 1] : 0;
    enum failover_verdict verdict = FAILOVER_UNSAFE;
    for (uint32_t n = first; n < restart->node_count && verdict == FAILOVER_UNSAFE; n++) {
        if (!admits(restart, n, t) || is_like_earlier(search, n))
            continue;
        search->targets[t] = n;
        snapshot_add(restart->nodes[n], restart->tasks[t]);
        verdict = place_rest(search, waiting - 1);
        snapshot_remove(restart->nodes[n], restart->tasks[t]);
        if (verdict != FAILOVER_SAFE)
            search->targets[t] = NO_NODE;
    }
    return verdict;
}

static struct search search_begin(const struct restart *restart, struct failover_budget *budget)
{
    const size_t count = restart->task_count, width = restart->yardstick->resource_count;
    const struct search search = {restart, budget, alloc_zeroed(count, sizeof(uint32_t)),
                                  alloc_zeroed(count, sizeof(uint32_t)),
                                  alloc_zeroed(count, sizeof(bool))};
    for (size_t t = 0; t < count; t++) {
        search.targets[t] = NO_NODE;
        search.follows_twin[t] = t && tasks_alike(restart->tasks[t - 1], restart->tasks[t], width);
    }
    return search;
}

static void search_end(const struct search *search)
{
    free(search->targets);
    free(search->choices);
    free(search->follows_twin);
}

bool restart_lacks_room(const struct restart *restart, struct failover_budget *budget)
{
    const struct search search = search_begin(restart, budget);
    uint32_t chosen;
    const bool lacks = restart->task_count && choose_task(&search, &chosen) == FAILOVER_UNSAFE;
    search_end(&search);
    return lacks;
}

enum failover_verdict restart_search(const struct restart *restart, uint32_t *targets,
                                     struct failover_budget *budget)
{
    if (restart->task_count > MAX_SEARCH_TASKS)
        return FAILOVER_UNKNOWN;
    const struct search search = search_begin(restart, budget);
    const enum failover_verdict verdict = place_rest(&search, restart->task_count);
    if (verdict == FAILOVER_SAFE)
        memcpy(targets, search.targets, restart->task_count * sizeof *targets);
    search_end(&search);
    return verdict;
}
