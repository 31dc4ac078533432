/* Which empty nodes to keep on, so that a placement is safe. */
#pragma once

#include "planner/reserve/safety.h"

/* For each node, whether it hosts a task or is one of the cheapest spares found; to be freed. NULL
 * if the placement is not proved safe even with all of them. Among equals it takes the node that is
 * `emptied_in` the earliest deal. */
bool *spares_choose(struct safety *safety, const uint32_t *homes, const uint32_t *emptied_in);
