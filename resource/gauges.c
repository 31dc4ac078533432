#include "resource/gauges.h"

#include "resource/state.h"

struct node_gauges node_gauges(const struct role *role)
{
    const struct node *node = (const struct node *)role;
    struct node_gauges gauges = {&node->machine};
    VEC_EACH(holding, &node->holdings) {
        gauges.tasks += (*holding)->standing == HOLDING_OWNED;
        gauges.arriving += (*holding)->standing == HOLDING_RESERVED;
        gauges.ending += (*holding)->standing == HOLDING_ENDING;
        for (size_t r = 0; r < role->charter->scales.resource_count; r++)
            gauges.used_milli[r] += (double)(*holding)->task.demand_milli[r];
    }
    return gauges;
}
