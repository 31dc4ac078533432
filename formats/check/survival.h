/* Whether the end of a plan for failures is still safe, in a fresh inventory. */
#pragma once

#include "core/failover/failover.h"
#include "formats/check/remainder.h"
#include "formats/result_read.h"

/* The answer for the fresh tasks at their `ends`, with the nodes to release off. */
json_t *survival_describe(const struct comparison *comparison, const uint32_t *ends,
                          const struct saved_failover *asked, restart_refuter *refuter,
                          bool *is_safe);
