/* All that the dashboard knows of the pool. It belongs to the HTTP thread. A zeroed one is ready.
 */
#pragma once

#include <stdio.h>

#include "host/dashboard/cost_history.h"
#include "host/dashboard/inspection.h"
#include "host/dashboard/journeys.h"

/* Whatever costs time is redone for at most a tenth of the time. */
enum { REST_PER_WORK = 9 };

/* An inspection that is repeated as the pool changes. */
struct duty {
    struct inspection *inspection; /* NULL unless one is running */
    uint64_t changes, began_ms;    /* the mirror's and the time, when the last began */
    uint64_t rest_until_ms;
    uint64_t due_since_ms; /* zero unless it waits for tasks to come to rest */
};

struct wallboard {
    struct mirror mirror;
    struct journeys journeys;
    struct cost_history history;
    struct totals totals;

    bool has_bound;
    int128 bound_micro;
    uint64_t demand_digest;
    struct duty bound_duty;

    json_t *failover;     /* NULL until the first inspection has ended */
    uint64_t failover_ms; /* when the pool was as that says */
    struct duty failover_duty;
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
