/* Spreading tasks over a given set of nodes until they are safe there. */
#pragma once

#include "base/rng.h"
#include "planner/reserve/safety.h"

struct spread_terms {
    const bool *kept; /* the nodes that may be used; NULL for all */
    size_t most_steps;
    uint64_t last_work;
};

/* Changes a placement of the wholes, moving as few as it finds. False if it is not then safe on the
 * kept nodes, or if a task has lost its place. */
bool spread_until_safe(struct safety *safety, const struct spread_terms *terms, struct rng *rng,
                       uint32_t *placement);

/* The wholes, with every node that is not `allowed` as draining. Its machines are to be freed. */
struct cluster wholes_confined(const struct safety *safety, const bool *allowed);
