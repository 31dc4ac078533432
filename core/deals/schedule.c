#include "core/deals/schedule.h"

#include "core/deals/closings.h"
#include "core/deals/forced.h"
#include "core/deals/rehearsal.h"
#include "core/deals/remainder.h"

struct schedule schedule_new(const struct cluster *cluster, struct snapshot *nodes,
                             const uint32_t *wanted, const struct schedule_terms *terms)
{
    struct schedule schedule = {0};
    struct outline outline = outline_new(cluster, nodes, wanted, terms, &schedule);
    const bool is_mended = schedule_forced(&outline);
    schedule.forced_count = schedule.deals.count;
    if (terms->horizon_micro > 0)
        schedule_closings(&outline);
    /* The nodes just emptied may be the spare room that a forced deal lacked. */
    if (!is_mended && schedule.deals.count > schedule.forced_count)
        schedule_forced(&outline);
    schedule.needed_count = schedule.deals.count;
    if (terms->has_remainder)
        schedule_remainder(&outline);

    schedule.migrations = outline.now.migrations;
    VEC_EACH(step, &schedule.steps)
        if (step->to != outline.tasks[step->task->id].wanted)
            schedule.hops += task_migrations(step->task);
    outline_free(&outline);
    return schedule;
}

struct schedule schedule_rehearsed(const struct cluster *cluster,
                                   const struct rehearsal_terms *rehearsal,
                                   const struct schedule_terms *terms)
{
    uint32_t *wanted = alloc_copy(cluster->homes, cluster->task_count * sizeof *wanted);
    rehearse(cluster, rehearsal, wanted);
    struct snapshot *nodes = snapshots_new(cluster);
    const struct schedule schedule = schedule_new(cluster, nodes, wanted, terms);
    snapshots_destroy(&nodes, cluster->machine_count);
    free(wanted);
    return schedule;
}

void schedule_free(struct schedule *schedule)
{
    vec_free(&schedule->steps);
    vec_free(&schedule->deals);
    vec_free(&schedule->omitted);
}

struct deal schedule_deal(const struct schedule *schedule, size_t position)
{
    const size_t first = position ? schedule->deals.items[position - 1].end : 0;
    return (struct deal){
        {&schedule->steps.items[first], schedule->deals.items[position].end - first}};
}
