#include "planner/reserve/course.h"

#include "planner/top_up.h"

static void set_homes(const struct merge *merge, const struct step *step, uint32_t node,
                      uint32_t *homes)
{
    for (uint32_t t = merge_first_member(merge, step->task->id); t != NO_TASK;
         t = merge_next_member(merge, t))
        homes[t] = node;
}

void course_apply(const struct safety *safety, const struct course *course, size_t deal,
                  uint32_t *homes)
{
    const struct deal steps = schedule_deal(&course->schedule, deal);
    VEC_EACH(step, &steps.steps)
        set_homes(safety->merge, step, step->to, homes);
}

void course_undo(const struct safety *safety, const struct course *course, size_t deal,
                 uint32_t *homes)
{
    const struct deal steps = schedule_deal(&course->schedule, deal);
    for (size_t s = steps.steps.count; s-- > 0;)
        set_homes(safety->merge, &steps.steps.items[s], steps.steps.items[s].from, homes);
}

static size_t count_faults(const struct cluster *cluster, const uint32_t *homes)
{
    struct snapshot *nodes = snapshots_placed(cluster, homes);
    size_t count = 0;
    for (size_t t = 0; t < cluster->task_count; t++)
        count += homes[t] == NO_NODE ||
                 snapshot_breach(&nodes[homes[t]], &cluster->tasks[t]).kind != REFUSAL_NONE ||
                 (cluster->together && homes[cluster->together[t].first] != homes[t]);
    snapshots_destroy(&nodes, cluster->machine_count);
    return count;
}

/* Works out all that follows from the deals. */
static struct course course_of(const struct safety *safety, struct schedule schedule,
                               const uint32_t *placement)
{
    const struct cluster *cluster = safety->cluster;
    const struct merge *merge = safety->merge;
    struct course course = {schedule,
                            alloc_copy(placement, merge->wholes.task_count * sizeof *placement),
                            alloc_copy(cluster->homes, cluster->task_count * sizeof(uint32_t))};
    course.schedule.migrations = course.schedule.hops = 0;
    VEC_EACH(step, &schedule.steps) {
        set_homes(merge, step, step->to, course.homes);
        if (step->from == NO_NODE)
            continue;
        const uint64_t migrations = 1 + (uint64_t)step->task->companions;
        const uint32_t whole = safety->whole_of_task[merge_first_member(merge, step->task->id)];
        course.schedule.migrations += migrations;
        course.schedule.hops += step->to != placement[whole] ? migrations : 0;
        course.move_cost_micro += step->task->move_cost_micro;
    }
    course.fault_count = count_faults(cluster, course.homes);
    course.cost_micro = placement_cost(cluster, course.homes);
    return course;
}

struct course course_towards(const struct safety *safety, const uint32_t *placement,
                             const bool *paid_for)
{
    const struct plan_options *options = safety->options;
    struct cluster pieces = safety->merge->pieces;
    pieces.machines = alloc_copy(pieces.machines, pieces.machine_count * sizeof *pieces.machines);
    for (size_t n = 0; paid_for && n < pieces.machine_count; n++)
        if (paid_for[n])
            pieces.machines[n].price_micro = 0;
    const struct schedule_terms terms = {options->max_migrations, options->min_nodes,
                                         options->horizon_micro, safety->merge->partners,
                                         .has_remainder = true};
    struct snapshot *nodes = snapshots_new(&pieces);
    uint32_t *wanted = merge_spread(safety->merge, placement);
    const struct schedule schedule = schedule_new(&pieces, nodes, wanted, &terms);
    free(wanted);
    snapshots_destroy(&nodes, pieces.machine_count);
    free(pieces.machines);
    return course_of(safety, schedule, placement);
}

struct course course_prefix(const struct safety *safety, const struct course *course,
                            size_t deal_count)
{
    const struct schedule *whole = &course->schedule;
    struct schedule first = {.forced_count = MIN(whole->forced_count, deal_count),
                             .needed_count = MIN(whole->needed_count, deal_count)};
    for (size_t d = 0; d < deal_count; d++) {
        const struct deal deal = schedule_deal(whole, d);
        VEC_EACH(step, &deal.steps)
            vec_push(&first.steps, *step);
        vec_push(&first.deals, whole->deals.items[d]);
    }
    VEC_EACH(omitted, &whole->omitted)
        vec_push(&first.omitted, *omitted);
    return course_of(safety, first, course->placement);
}

void course_free(struct course *course)
{
    schedule_free(&course->schedule);
    free(course->placement);
    free(course->homes);
    free(course->kept);
    *course = (struct course){0};
}

void course_keep(const struct safety *safety, struct course *course, bool *kept)
{
    const struct cluster *cluster = safety->cluster;
    top_up_nodes(cluster, kept, safety->options->min_nodes);
    course->kept = kept;
    course->cost_micro = 0;
    for (size_t n = 0; n < cluster->machine_count; n++)
        course->cost_micro += kept[n] ? cluster->machines[n].price_micro : 0;
}

bool course_beats(const struct safety *safety, const struct course *first,
                  const struct course *second)
{
    if (first->fault_count != second->fault_count)
        return first->fault_count < second->fault_count;
    if (!first->kept != !second->kept)
        return first->kept;
    const int128 saving_micro = second->cost_micro - first->cost_micro;
    const int128 outlay_micro = first->move_cost_micro - second->move_cost_micro;
    const int64_t horizon_micro = safety->options->horizon_micro;
    return saving_repays(saving_micro, horizon_micro, outlay_micro) ||
           (!saving_repays(-saving_micro, horizon_micro, -outlay_micro) &&
            first->schedule.migrations < second->schedule.migrations);
}

/* `loads` has how many pieces each node hosts, and one more for a spare. */
static void settle_deal(const struct cluster *pieces, struct deal deal, uint32_t *loads,
                        struct scheduled_deal *figures)
{
    figures->saving_micro = figures->nodes_freed = 0;
    VEC_EACH(step, &deal.steps) {
        if (loads[step->to]++ == 0)
            figures->saving_micro -= pieces->machines[step->to].price_micro, figures->nodes_freed--;
        if (step->from != NO_NODE && --loads[step->from] == 0)
            figures->saving_micro += pieces->machines[step->from].price_micro,
                figures->nodes_freed++;
    }
    VEC_EACH(step, &deal.steps)
        if (step->kind == STEP_PLACE && figures->saving_micro <= 0)
            step->kind = STEP_REPAIR;
}

void course_settle(const struct safety *safety, struct course *course)
{
    const struct cluster *pieces = &safety->merge->pieces;
    uint32_t *loads = alloc_zeroed(pieces->machine_count, sizeof *loads);
    for (size_t n = 0; n < pieces->machine_count; n++)
        loads[n] = course->kept[n];
    for (size_t t = 0; t < safety->cluster->task_count; t++)
        if (course->homes[t] != NO_NODE)
            loads[course->homes[t]] = 0;
    for (size_t p = 0; p < pieces->task_count; p++)
        if (pieces->homes[p] != NO_NODE)
            loads[pieces->homes[p]]++;
    struct schedule *schedule = &course->schedule;
    for (size_t d = 0; d < schedule->deals.count; d++)
        settle_deal(pieces, schedule_deal(schedule, d), loads, &schedule->deals.items[d]);
    free(loads);
}
