#include "cli/mend.h"

#include "cli/terminal.h"
#include "core/arrival.h"
#include "core/arrivals/hosts.h"
#include "formats/inquiry.h"
#include "planner/plan.h"

size_t mend_report(const struct inventory *inventory)
{
    struct inquiry inquiry = inquiry_open(inventory, inventory->cluster.homes);
    breach_list breaches = inquiry_breaches(&inquiry);
    const size_t count = breaches.count;
    if (count) {
        const struct breach first = breaches.items[0];
        terminal_note(arena_format(
            &inquiry.arena, "%s:%u: the start needs repair: task %s %s%s", inventory->tasks_path,
            inventory->tasks[first.task].line, inquiry_task(&inquiry, first.task), first.rule,
            count > 1 ? arena_format(&inquiry.arena, " (and %zu more)", count - 1) : ""));
    }
    vec_free(&breaches);
    inquiry_close(&inquiry);
    return count;
}

static bool refuse(struct inquiry *inquiry, uint32_t task, const char *rule, struct error *error)
{
    uint32_t found;
    const char *reason = inquiry_obstacle(inquiry, task, AMONG_ALL_NODES, &found);
    if (!reason && inquiry->homes[task] != NO_NODE)
        reason = inquiry_crowding(inquiry, inquiry->homes[task], AMONG_ALL_NODES);
    return error_set(error, ERROR_ANSWER_IS_NO, "the game cannot start: task %s %s: %s",
                     inquiry_task(inquiry, task), rule,
                     reason ? reason : "no safe order of moves was found");
}

static bool check_mended(const struct inventory *inventory, const uint32_t *homes,
                         struct error *error)
{
    struct inquiry inquiry = inquiry_open(inventory, homes);
    breach_list breaches = inquiry_breaches(&inquiry);
    bool is_mended =
        !breaches.count || refuse(&inquiry, breaches.items[0].task, breaches.items[0].rule, error);
    for (uint32_t t = 0; t < inventory->cluster.task_count && is_mended; t++)
        if (homes[t] == NO_NODE && cluster_has_companions(&inventory->cluster, t))
            is_mended = refuse(&inquiry, t, "has no node", error);
    vec_free(&breaches);
    inquiry_close(&inquiry);
    return is_mended;
}

static bool goes_on(const struct history_point *now)
{
    (void)now;
    return !terminal_interrupted();
}

bool mend_start(struct mending *mending, const struct inventory *inventory, bool is_broken,
                uint64_t seed, struct error *error)
{
    *mending = (struct mending){.start = *inventory};
    struct cluster *cluster = &mending->start.cluster;
    if (!is_broken && !cluster->together)
        return true;
    const struct plan_options options = {.seed = seed,
                                         .thread_count = 1,
                                         .max_migrations = NO_MIGRATION_LIMIT,
                                         .horizon_micro = HOUR_MICRO,
                                         .only_mends = true,
                                         .progress = goes_on};
    struct plan plan = plan_new(cluster, &options);
    mending->history = plan_take_history(&plan);

    cluster->homes =
        arena_copy(&mending->arena, cluster->homes, cluster->task_count * sizeof *cluster->homes);
    VEC_EACH(step, &mending->history.steps)
        cluster->homes[step->task] = step->to;
    if (cluster->together) {
        cluster->tasks = arena_copy(&mending->arena, cluster->tasks,
                                    cluster->task_count * sizeof *cluster->tasks);
        for (uint32_t t = 0; t < cluster->task_count; t++)
            cluster->tasks[t].pinned |= inventory->tasks[t].together != NULL;
        cluster->together = NULL;
    }
    return check_mended(inventory, cluster->homes, error);
}

void mending_place_arrivals(struct mending *mending, const struct policy *policy, uint64_t seed)
{
    struct cluster *cluster = &mending->start.cluster;
    cluster->homes =
        arena_copy(&mending->arena, cluster->homes, cluster->task_count * sizeof *cluster->homes);
    struct hosts hosts = hosts_new(cluster, policy, seed);
    task_list waiting = {0};
    for (size_t t = 0; t < cluster->task_count; t++) {
        if (cluster->homes[t] == NO_NODE)
            vec_push(&waiting, &cluster->tasks[t]);
        else
            hosts_add(&hosts, &cluster->tasks[t], cluster->homes[t]);
    }
    arrival_sort(waiting.items, waiting.count);
    const __auto_type steps = &mending->history.steps;
    uint32_t deal = steps->count ? vec_last(steps)->deal : 0;
    VEC_EACH(task, &waiting) {
        const uint32_t node = cluster->homes[(*task)->id] = hosts_place(&hosts, *task);
        if (node != NO_NODE)
            vec_push(steps, (struct history_step){++deal, (*task)->id, NO_NODE, node, STEP_ARRIVE});
    }
    vec_free(&waiting);
    hosts_free(&hosts);
}

void mending_free(struct mending *mending)
{
    history_free(&mending->history);
    arena_free(&mending->arena);
}

void mending_prepend(const struct mending *mending, struct history *history)
{
    const __auto_type first = &mending->history.steps;
    if (first->count == 0)
        return;
    VEC_EACH(step, &history->steps)
        step->deal += vec_last(first)->deal;
    vec_reserve(&history->steps, first->count + history->steps.count);
    memmove(history->steps.items + first->count, history->steps.items,
            history->steps.count * sizeof *first->items);
    memcpy(history->steps.items, first->items, first->count * sizeof *first->items);
    history->steps.count += first->count;
    if (mending->history.trajectory.count == 0)
        return;
    VEC_EACH(point, &history->trajectory) {
        point->moves += vec_last(&mending->history.trajectory)->moves;
        point->migrations += vec_last(&mending->history.trajectory)->migrations;
    }
}
