#include "host/dashboard/chronicle.h"

#include <math.h>
#include <string.h>

/* Drops the point that leaves the shortest gap against its age. The first and the last stay. */
static void thin(struct chronicle *chronicle, uint64_t now_ms)
{
    struct chronicle_point *points = chronicle->points;
    size_t dropped = 1;
    double least = INFINITY;
    for (size_t i = 1; i + 1 < chronicle->count; i++) {
        const double worth = (double)(points[i + 1].time_ms - points[i - 1].time_ms) /
                             (double)(now_ms - points[i].time_ms + 1);
        if (worth < least) {
            least = worth;
            dropped = i;
        }
    }
    chronicle->count--;
    memmove(&points[dropped], &points[dropped + 1], (chronicle->count - dropped) * sizeof *points);
}

void chronicle_add(struct chronicle *chronicle, struct chronicle_point point)
{
    const struct chronicle_point *last =
        chronicle->count ? &chronicle->points[chronicle->count - 1] : NULL;
    if (last && last->cost_micro == point.cost_micro && last->bound_micro == point.bound_micro)
        return;
    if (chronicle->count == CHRONICLE_POINTS)
        thin(chronicle, point.time_ms);
    chronicle->points[chronicle->count++] = point;
}
