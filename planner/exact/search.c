#include "planner/exact/search.h"

#include "base/clock.h"
#include "core/staying.h"

uint32_t first_misfit(const struct cluster *cluster, const uint32_t *placement)
{
    struct cluster bare = *cluster;
    bare.task_count = 0;
    struct snapshot *nodes = snapshots_new(&bare);
    uint32_t t = 0;
    for (; t < cluster->task_count; t++) {
        const uint32_t node = placement[t];
        if (node == NO_NODE ||
            !task_may_end_on(&nodes[node], &cluster->tasks[t], cluster->homes[t]) ||
            (cluster->together && placement[cluster->together[t].first] != node))
            break;
        snapshot_add(&nodes[node], &cluster->tasks[t]);
    }
    snapshots_destroy(&nodes, cluster->machine_count);
    return t < cluster->task_count ? t : NO_TASK;
}

/* False if some link is not carried. */
static bool add_link_prices(const struct graphs *graphs, const uint32_t *placement,
                            int128 *cost_micro)
{
    struct link_load *loads = alloc_zeroed(graphs->links.count, sizeof *loads);
    bool are_carried = true;
    VEC_EACH(job, &graphs->jobs)
        are_carried = are_carried && job_load_links(job, graphs, placement, loads);
    *cost_micro += links_cost_micro(graphs, loads);
    free(loads);
    return are_carried;
}

void optimum_search_offer(struct optimum_search *search, const uint32_t *placement)
{
    const struct cluster *cluster = search->cluster;
    struct exact_optimum *best = &search->best;
    int128 cost_micro = placement_cost(cluster, placement);
    if (first_misfit(cluster, placement) != NO_TASK ||
        (search->graphs && !add_link_prices(search->graphs, placement, &cost_micro)) ||
        (best->placement && cost_micro >= best->cost_micro))
        return;
    free(best->placement);
    best->placement = alloc_copy(placement, cluster->task_count * sizeof *placement);
    best->cost_micro = cost_micro;
}

bool optimum_search_goes_on(struct optimum_search *search)
{
    const struct history_point now = {.cost_micro = search->best.cost_micro};
    if (search->progress && !search->progress(&now))
        search->deadline_seconds = 0;
    return clock_now_seconds() < search->deadline_seconds;
}
