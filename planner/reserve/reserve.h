/* A plan that survives failures, from one that need not. */
#pragma once

#include "planner/reserve/course.h"

/* The best course found, which has `kept` even if it is not safe. `found` is the search's own
 * placement of the wholes, and `floor_micro` a bound on any placement of all of them. Adds the
 * trials of its own searches. */
struct course reserve_plan(struct safety *safety, struct search_result *found, int128 floor_micro,
                           struct plan_failover *failover);
