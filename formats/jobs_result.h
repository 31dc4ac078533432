/* What result.json gains from jobs, links and cycles. */
#pragma once

#include <jansson.h>

#include "core/history.h"
#include "core/jobs/turn.h"
#include "formats/jobs.h"

/* Adds `jobs`, and with links `links`, `link_cost` and `total_cost`. */
void jobs_describe(json_t *document, const struct inventory *inventory, const struct graphs *graphs,
                   const uint32_t *homes, bool has_links);

/* The turns are the history's last deals. Adds `simultaneous_deals`, and after STOP_CYCLE `cycle`:
 * the turns from `cycle_start` on. */
void jobs_describe_turns(json_t *document, const struct inventory *inventory,
                         const struct graphs *graphs, const struct history *history,
                         const job_turn_list *turns, size_t cycle_start);
