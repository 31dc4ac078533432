/* An engine plays a timeline under one policy, and tells a meter what happens. */
#pragma once

#include "core/arrivals/policy.h"
#include "core/rules.h"
#include "sim/arrivals/meter.h"
#include "sim/arrivals/moving_bound.h"
#include "sim/protocol/faults.h"

struct replay_terms {
    struct policy policy;
    const struct rules *rules; /* under which tasks migrate meanwhile; NULL if none does */
    uint64_t deal_interval_ms;
    uint64_t seed;
    replay_progress *progress;
    /* For the protocol engine. */
    const struct inventory *inventory; /* the timeline's, with its tasks dealt out to tenants */
    enum fault_level faults;
};

/* The meter is open, and the caller closes it. If `progress` interrupts, the engine returns false
 * and leaves the error as it was. */
typedef bool replay_engine(const struct timeline *timeline, const struct replay_terms *terms,
                           struct meter *meter, struct error *error);

/* In memory, with exact views and no delays. */
replay_engine replay_directly;

/* The real nodes and agents on a simulated network. It fails if a promise is broken. */
replay_engine replay_by_protocol;
