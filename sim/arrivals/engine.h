/* An engine plays a timeline under one policy, and tells a meter what happens. */
#pragma once

#include "core/arrivals/policy.h"
#include "core/rules.h"
#include "sim/arrivals/meter.h"
#include "sim/arrivals/moving_bound.h"

struct replay_terms {
    struct policy policy;
    const struct rules *rules; /* under which tasks migrate meanwhile; NULL if none does */
    uint64_t deal_interval_ms;
    uint64_t seed;
    replay_progress *progress;
};

/* The meter is open, and the caller closes it. If `progress` interrupts, the engine returns false
 * and leaves the error as it was. */
typedef bool replay_engine(const struct timeline *timeline, const struct replay_terms *terms,
                           struct meter *meter, struct error *error);

/* In memory, with exact views and no delays. */
replay_engine replay_directly;
