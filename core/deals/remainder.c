#include "core/deals/remainder.h"

#include "core/deals/routing.h"

static void end_deal(struct outline *outline, enum omission why)
{
    if (why == OMISSION_NONE && route_parked(outline) == OMISSION_NONE)
        outline_keep_deal(outline);
    else
        outline_drop_deal(outline);
}

void schedule_remainder(struct outline *outline)
{
    const struct cluster *cluster = outline->cluster;
    const uint32_t *partners = outline->terms->partners;
    for (uint32_t n = 0; n < cluster->machine_count; n++) {
        if (outline->nodes[n].wanted_count)
            continue;
        outline_begin_deal(outline, STEP_REPAIR);
        end_deal(outline, route_residents(outline, n, PARKING_FOR_GOOD));
    }
    for (uint32_t t = 0; t < cluster->task_count; t++) {
        const struct task *task = &cluster->tasks[t];
        if (!outline_is_leaving(outline, task) || (partners && partners[t] != t))
            continue;
        outline_begin_deal(outline, STEP_REPAIR);
        end_deal(outline, route_task(outline, task, PARKING_FORBIDDEN));
    }
}
