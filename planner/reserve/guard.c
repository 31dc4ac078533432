/* Asking after each of 10,000 deals would take too long. So a run of deals is first judged by its
 * envelope, in which each node holds every task that it holds at any time in the run. That has less
 * room and more to restart than any of those moments, so if it is safe they all are. If it is not,
 * a shorter run is tried. Emptied nodes pile up as a plan goes on, so the runs soon grow long. */
#include "planner/reserve/guard.h"

enum { GROWTH = 4, QUESTIONS_TO_GUARD = 100, QUESTIONS_IN_HASTE = 10, QUESTIONS_TO_RELEASE = 4 };

struct guard {
    struct safety *safety;
    const struct course *course;
    uint32_t *homes;
    size_t done_count; /* of the deals, in `homes` */
    bool *is_safe;     /* after each number of deals */
    uint64_t last_work, last_work_in_haste;
};

static bool may_ask(const struct guard *guard)
{
    const uint64_t work = guard->safety->work;
    return work < guard->last_work_in_haste ||
           (work < guard->last_work && safety_goes_on(guard->safety));
}

/* False if the sum would not fit its integer. */
static bool add_once(struct snapshot *node, const struct task *task)
{
    for (size_t r = 0; r < node->resource_count; r++)
        if (node->free_milli[r] < -2 * MAX_QUANTITY_MILLI)
            return false;
    if (node->weight > INT64_MAX / 4)
        return false;
    if (!snapshot_hosts(node, task))
        snapshot_add(node, task);
    return true;
}

static bool envelope_is_safe(struct guard *guard, size_t first, size_t last)
{
    struct safety *safety = guard->safety;
    const struct cluster *cluster = safety->cluster;
    for (; guard->done_count < first; guard->done_count++)
        course_apply(safety, guard->course, guard->done_count, guard->homes);
    struct snapshot *nodes = snapshots_placed(cluster, guard->homes);
    bool is_safe = true;
    for (size_t d = first; d < last; d++) {
        const struct deal deal = schedule_deal(&guard->course->schedule, d);
        VEC_EACH(step, &deal.steps)
            for (uint32_t t = merge_first_member(safety->merge, step->task->id); t != NO_TASK;
                 t = merge_next_member(safety->merge, t))
                is_safe &= add_once(&nodes[step->to], &cluster->tasks[t]);
    }
    is_safe = is_safe && safety_holds_for(safety, nodes, NULL);
    snapshots_destroy(&nodes, cluster->machine_count);
    return is_safe;
}

/* A safe start must stay safe, so it is never taken for unsafe in haste. */
static bool start_is_safe(struct safety *safety)
{
    struct snapshot *nodes = snapshots_placed(safety->cluster, safety->cluster->homes);
    struct failover_answer answer = safety_judge(safety, nodes, NULL, DEPTH_UNHURRIED);
    const bool is_safe = answer.verdict == FAILOVER_SAFE;
    failover_answer_free(&answer);
    snapshots_destroy(&nodes, safety->cluster->machine_count);
    return is_safe;
}

/* Judges the moments before the end, for as long as the work lasts. */
static void prove_moments(struct guard *guard, size_t end)
{
    guard->is_safe[0] = end > 0 && start_is_safe(guard->safety);
    for (size_t first = 1, length = guard->is_safe[0] ? GROWTH : 1;
         first < end && may_ask(guard);) {
        length = MIN(length, end - first);
        if (envelope_is_safe(guard, first, first + length - 1)) {
            for (size_t i = 0; i < length; i++)
                guard->is_safe[first++] = true;
            length *= GROWTH;
        } else {
            first += length == 1;
            length = (length + GROWTH - 1) / GROWTH;
        }
    }
}

size_t guard_join_deals(struct safety *safety, struct course *course)
{
    const struct cluster *cluster = safety->cluster;
    __auto_type deals = &course->schedule.deals;
    struct guard guard = {safety,
                          course,
                          alloc_copy(cluster->homes, cluster->task_count * sizeof *guard.homes),
                          .is_safe = alloc_zeroed(deals->count + 1, sizeof *guard.is_safe),
                          .last_work = safety_allow(safety, QUESTIONS_TO_GUARD),
                          .last_work_in_haste = safety_allow(safety, QUESTIONS_IN_HASTE)};
    prove_moments(&guard, deals->count);
    guard.is_safe[deals->count] = true;

    size_t safe_after = 0;
    while (!guard.is_safe[safe_after])
        safe_after++;
    size_t kept_count = safe_after;
    uint32_t migrations = 0;
    for (size_t d = safe_after; d < deals->count; d++) {
        migrations += deals->items[d].migrations;
        if (guard.is_safe[d + 1]) {
            deals->items[kept_count++] =
                (struct scheduled_deal){.end = deals->items[d].end, .migrations = migrations};
            migrations = 0;
        }
    }
    deals->count = kept_count;
    free(guard.is_safe);
    free(guard.homes);
    return safe_after;
}

size_t guard_release_after(struct safety *safety, const struct course *course, size_t safe_after)
{
    const uint64_t last_work = safety_allow(safety, QUESTIONS_TO_RELEASE);
    uint32_t *homes = alloc_copy(course->homes, safety->cluster->task_count * sizeof *homes);
    size_t count = course->schedule.deals.count;
    for (; count > safe_after && safety->work < last_work; count--) {
        course_undo(safety, course, count - 1, homes);
        if (!safety_holds(safety, homes, course->kept))
            break;
    }
    free(homes);
    return count;
}
