/* What the result of a plan says beyond that of any run. */
#pragma once

#include "core/deals/schedule.h"
#include "formats/inquiry.h"
#include "formats/result.h"

/* What a plan was allowed, and what that made it leave out. */
struct plan_limits {
    struct schedule_terms terms;
    const struct omitted *omitted;
    size_t omitted_count;
    uint64_t failures; /* that it was to survive */
};

/* Adds `optimal`, `gap`, `release`, `savings`, `broken_rules` and `omitted` to the document,
 * which has `failover` already if it is to have it. */
void plan_result_describe(json_t *document, const struct result *result,
                          const struct plan_limits *limits, int128 lower_bound_micro);

/* Why a node stays in use, or where a task ends and why: a sentence for each that has the name. */
json_t *plan_result_explain(const struct result *result, const struct plan_limits *limits,
                            const char *name);

/* For each node, why it stays on; null if it can be released. */
json_t *plan_result_reasons(const struct result *result, const struct plan_limits *limits);

/* Why the schedule did not empty or mend the node, or NULL if it was not asked to. */
const char *plan_omission_text(const struct plan_limits *limits, uint32_t node);
