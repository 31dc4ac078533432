#include "formats/check/remainder.h"

struct comparison comparison_of(const struct result *plan, const struct inventory *fresh,
                                struct arena *arena)
{
    const struct inventory *old = plan->inventory;
    const struct comparison comparison = {
        plan, fresh, pairing_of(old, plan->homes, fresh, arena),
        arena_alloc(arena, old->cluster.machine_count, sizeof *comparison.fresh_nodes),
        arena_alloc(arena, fresh->cluster.machine_count, sizeof *comparison.released)};
    for (size_t n = 0; n < old->cluster.machine_count; n++) {
        const uint32_t node = name_index_get(&fresh->node_names, inventory_node_name(old, n));
        comparison.fresh_nodes[n] = node == INDEX_NONE ? NO_NODE : node;
        if (node != INDEX_NONE)
            comparison.released[node] = result_frees_node(plan, n);
    }
    return comparison;
}

/* The plan does not choose a pod's node, nor the first node of any task. It is enough that the
 * task is where it may stay. */
static bool has_settled_elsewhere(const struct comparison *comparison, uint32_t task, uint32_t home)
{
    const uint32_t start = comparison->plan->inventory->cluster.homes[task];
    if (home == NO_NODE || comparison->released[home])
        return false;
    return start == NO_NODE ||
           (comparison->pairing.is_pod[task] && home != comparison->fresh_nodes[start]);
}

/* For each task of the plan, how many rows of moves.csv lie behind it. */
static size_t *find_progress(const struct comparison *comparison, enum progress_guess guess)
{
    const struct cluster *old = &comparison->plan->inventory->cluster;
    const struct history *history = comparison->plan->history;
    size_t *progress = alloc_zeroed(old->task_count, sizeof *progress);
    for (size_t s = 0; s < history->steps.count; s++) {
        const struct history_step *step = &history->steps.items[s];
        const uint32_t task = comparison->pairing.fresh_of[step->task];
        const uint32_t home = task == NO_TASK ? NO_NODE : comparison->fresh->cluster.homes[task];
        const uint32_t start = old->homes[step->task];
        if (home == NO_NODE)
            continue;
        const bool has_been_here =
            progress[step->task] || (start != NO_NODE && comparison->fresh_nodes[start] == home);
        if (has_settled_elsewhere(comparison, step->task, home) ||
            (comparison->fresh_nodes[step->to] == home &&
             (guess == GUESS_MOST_DONE || !has_been_here)))
            progress[step->task] = s + 1;
    }
    return progress;
}

size_t remainder_mark(const struct comparison *comparison, enum progress_guess guess,
                      enum step_status *statuses)
{
    const struct history *history = comparison->plan->history;
    size_t *progress = find_progress(comparison, guess), done_count = 0;
    for (size_t s = 0; s < history->steps.count; s++) {
        const uint32_t task = history->steps.items[s].task;
        statuses[s] = comparison->pairing.fresh_of[task] == NO_TASK ? STEP_IS_MOOT
                      : s < progress[task]                          ? STEP_IS_DONE
                                                                    : STEP_IS_LEFT;
        done_count += statuses[s] == STEP_IS_DONE;
    }
    free(progress);
    return done_count;
}
