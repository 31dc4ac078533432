#include "planner/exact/loads.h"

#include "core/staying.h"

enum { MAX_LOADS = 20000, MAX_WORK = 10000000 };

static bool fill(struct loads *loads, const struct cluster *cluster, struct snapshot *node,
                 size_t next)
{
    loads->work += cluster->task_count;
    bool is_full = true, is_within_limits = loads->work < MAX_WORK && loads->all.count < MAX_LOADS;
    for (size_t t = 0; t < cluster->task_count && is_within_limits; t++) {
        const struct task *task = &cluster->tasks[t];
        if (!task_may_end_on(node, task, cluster->homes[t]) || snapshot_hosts(node, task))
            continue;
        is_full = false;
        if (t < next)
            continue;
        snapshot_add(node, task);
        is_within_limits = fill(loads, cluster, node, t + 1);
        snapshot_remove(node, task);
    }
    if (is_full && node->residents.count) {
        vec_push(&loads->all, (struct load){node->id, loads->tasks.count, node->residents.count});
        VEC_EACH(resident, &node->residents)
            vec_push(&loads->tasks, (*resident)->id);
    }
    return is_within_limits;
}

bool loads_add(struct loads *loads, const struct cluster *cluster, uint32_t node)
{
    struct snapshot empty = snapshot_empty(&cluster->machines[node], node, cluster->resource_count);
    const bool is_within_limits = fill(loads, cluster, &empty, 0);
    snapshot_free(&empty);
    return is_within_limits;
}

void loads_free(struct loads *loads)
{
    vec_free(&loads->all);
    vec_free(&loads->tasks);
}
