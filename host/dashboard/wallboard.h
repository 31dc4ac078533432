/* All that the dashboard knows of the pool. It belongs to the HTTP thread. A zeroed one is ready.
 */
#pragma once

#include <stdio.h>

#include "host/dashboard/chronicle.h"
#include "host/dashboard/inspection.h"
#include "host/dashboard/pace.h"

struct wallboard {
    struct mirror mirror;
    struct journeys journeys;
    struct chronicle chronicle;
    struct totals totals;

    bool has_bound;
    int128 bound_micro;
    struct pace bound_pace;

    json_t *failover;              /* NULL until the first inspection has ended */
    uint64_t failover_ms;          /* when the pool was as that says */
    struct inspection *inspection; /* NULL unless one is running, since: */
    uint64_t inspection_ms;
    struct pace failover_pace;
};

/* Takes the parcel over, if there is one, and does whatever work is due. */
void wallboard_update(struct wallboard *board, struct parcel *parcel);
void wallboard_free(struct wallboard *board);

/* After tasks have left, the bound may be out of date, and is then held down to the cost. */
static inline int128 wallboard_bound_micro(const struct wallboard *board)
{
    return MIN(board->bound_micro, board->totals.cost_micro);
}

/* For these two it must have had a parcel. docs/monitoring.md lists their fields. */
json_t *wallboard_document(const struct wallboard *board);
void wallboard_write_metrics(const struct wallboard *board, FILE *out);
