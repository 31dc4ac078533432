/* A cost that no placement can beat, at every moment of a replay.
 *
 * The configuration LP is too slow to solve after each event, and samples of it would bound
 * nothing in between. So time is cut into spans, and it is solved for the tasks that are there
 * throughout a span, with equal tasks standing in for each other. Those are a subset at every
 * moment, so it holds at every moment. Where turnover leaves few of them, the volume of the tasks
 * that are there, at the best price, takes over. */
#pragma once

#include "sim/arrivals/gauge.h"

struct moving_bound {
    struct gauge cost_micro; /* closed */
    size_t moments, spans;   /* nothing is lost to turnover if they are equal */
    size_t unfinished_spans; /* where more work might have raised it */
};

/* Optional. Told what is being done, and how much of it; false interrupts. */
typedef bool replay_progress(const char *stage, double share);

/* For the tasks that `events` has running. False if it was interrupted. */
bool moving_bound_find(struct moving_bound *bound, const struct timeline *timeline,
                       const event_list *events, size_t most_spans, replay_progress *progress);
