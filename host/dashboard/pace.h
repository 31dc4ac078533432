/* When to redo work that depends on the whole pool: after a change, once moving tasks have come to
 * rest, and for at most a tenth of the time. A zeroed one is ready. */
#pragma once

#include "host/dashboard/journeys.h"

/* A pool that never comes to rest is looked at after this long all the same. */
enum { PACE_PATIENCE_MS = 5000, PACE_REST_PER_WORK = 9 };

struct pace {
    uint64_t changes;     /* the mirror's, when the work last began */
    uint64_t outdated_ms; /* since when it has been due; else zero */
    uint64_t resting_until_ms;
};

/* If it is true, the work is taken to begin. */
static inline bool pace_is_due(struct pace *pace, const struct mirror *mirror,
                               const struct journeys *journeys, uint64_t now_ms)
{
    if (pace->changes == mirror->changes || now_ms < pace->resting_until_ms)
        return false;
    if (!pace->outdated_ms)
        pace->outdated_ms = now_ms;
    if (!journeys_are_settled(journeys, now_ms) && now_ms - pace->outdated_ms < PACE_PATIENCE_MS)
        return false;
    *pace = (struct pace){mirror->changes};
    return true;
}

static inline void pace_rest(struct pace *pace, uint64_t began_ms, uint64_t now_ms)
{
    pace->resting_until_ms = now_ms + PACE_REST_PER_WORK * (now_ms - began_ms);
}
