/* The restart plan for a failure that has happened. */
#pragma once

#include "core/deal.h"
#include "core/failover/failover.h"

/* The question's nodes from `first_lost` on have failed; it has no domains or groups. A step for
 * each of their unpinned tasks, between positions, or none if no whole plan is found. The same
 * question gets the same plan. The steps are the caller's to free. */
struct deal rehoming_plan(const struct failover_question *question, size_t first_lost);
