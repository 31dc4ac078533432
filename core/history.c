#include "core/history.h"

const char *stop_reason_name(enum stop_reason reason)
{
    static const char *const names[] = {[STOP_EQUILIBRIUM] = "equilibrium",
                                        [STOP_QUIET] = "quiet",
                                        [STOP_TIME_LIMIT] = "time_limit",
                                        [STOP_INTERRUPTED] = "interrupted",
                                        [STOP_BOUND] = "bound",
                                        [STOP_STALLED] = "stalled",
                                        [STOP_CYCLE] = "cycle"};
    return names[reason];
}

const char *equilibrium_name(enum equilibrium equilibrium)
{
    static const char *const names[] = {[EQUILIBRIUM_NONE] = "none",
                                        [EQUILIBRIUM_HEURISTIC] = "heuristic",
                                        [EQUILIBRIUM_EXACT] = "exact"};
    return names[equilibrium];
}

bool *nodes_in_use(const struct cluster *cluster, const uint32_t *placement)
{
    bool *is_used = alloc_zeroed(cluster->machine_count, sizeof *is_used);
    for (size_t task = 0; task < cluster->task_count; task++)
        if (placement[task] != NO_NODE)
            is_used[placement[task]] = true;
    return is_used;
}

int128 placement_cost(const struct cluster *cluster, const uint32_t *placement)
{
    bool *is_used = nodes_in_use(cluster, placement);
    int128 cost_micro = 0;
    for (size_t node = 0; node < cluster->machine_count; node++)
        cost_micro += is_used[node] ? cluster->machines[node].price_micro : 0;
    free(is_used);
    return cost_micro;
}

void history_free(struct history *history)
{
    vec_free(&history->steps);
    vec_free(&history->trajectory);
}
