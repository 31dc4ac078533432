/* Lower bounds on the cost of a safe placement. In each, `placement` says which wholes count. */
#pragma once

#include "planner/reserve/safety.h"

/* `plain_micro` is a bound on any placement of them, safe or not. */
int128 floor_of_safety(const struct safety *safety, const uint32_t *placement, int128 plain_micro);

/* A bound on placing them on the allowed nodes. False if they plainly do not fit there. */
bool floor_within(const struct safety *safety, const bool *allowed, const uint32_t *placement,
                  int128 *bound_micro);
