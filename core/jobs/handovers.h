/* A job's move, one task at a time. */
#pragma once

#include "core/deal.h"
#include "core/jobs/site.h"

/* Moves the job to the nodes of its response, and fills the deal with the steps. Tasks that trade
 * places go through any node that has room. False if there is none: then those steps must happen at
 * once, or two tasks of the job share a node in between. Links are carried again only at the end.
 */
bool job_move(struct site *site, uint32_t job, const uint32_t *nodes, struct deal *deal);
