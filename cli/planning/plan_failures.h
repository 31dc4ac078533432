/* What --failures adds to `plan`. */
#pragma once

#include "cli/run.h"
#include "planner/plan.h"

struct failures_request {
    uint64_t count;
    unsigned domain;
    uint32_t *zones; /* for plan_options, under --domain zone; else NULL. To be freed */
};

void failures_add_options(struct command_line *line, struct failures_request *request);

/* Once the inventory is read: checks the request, finds the zones, and notes the options. */
bool failures_prepare(struct failures_request *request, const struct command_line *line,
                      struct run *run, struct error *error);

/* Adds `failover` to the document. */
void failures_describe(json_t *document, const struct failures_request *request,
                       const struct result *result, const struct plan_failover *failover);

/* The answer is no unless the plan is safe, or was not asked to be. */
bool failures_check_answer(const json_t *document, struct error *error);
