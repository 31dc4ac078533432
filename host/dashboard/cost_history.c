#include "host/dashboard/cost_history.h"

#include <math.h>
#include <string.h>

/* Drops the point that leaves the shortest gap against its age. The first and the last stay. */
static void thin(struct cost_history *history, uint64_t now_ms)
{
    struct cost_point *points = history->points;
    size_t dropped = 1;
    double least = INFINITY;
    for (size_t i = 1; i + 1 < history->count; i++) {
        const double worth = (double)(points[i + 1].time_ms - points[i - 1].time_ms) /
                             (double)(now_ms - points[i].time_ms + 1);
        if (worth < least) {
            least = worth;
            dropped = i;
        }
    }
    history->count--;
    memmove(&points[dropped], &points[dropped + 1], (history->count - dropped) * sizeof *points);
}

void cost_history_add(struct cost_history *history, struct cost_point point)
{
    const struct cost_point *last = history->count ? &history->points[history->count - 1] : NULL;
    if (last && last->cost_micro == point.cost_micro && last->bound_micro == point.bound_micro)
        return;
    if (history->count == COST_POINTS)
        thin(history, point.time_ms);
    history->points[history->count++] = point;
}
