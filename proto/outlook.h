/* A whole pool as one member sees it, and what a deal would do to its reserve. Agents and the
 * warden ask here, on one budget, so the same versions give them the same answer. */
#pragma once

#include "core/reserve.h"
#include "proto/survey.h"

/* After a fence, deals for gain leave the reserve to the lost tasks for this long. */
enum { RESTARTS_FIRST_MS = 10000 };

struct outlook {
    const struct survey *survey;
    const struct charter *charter;
    struct snapshot *nodes; /* beside the survey's; each is borrowed, and may be replaced */
};

/* Of those nodes, for the charter's failures. */
struct failover_question outlook_question(const struct charter *charter,
                                          const struct snapshot *nodes, size_t count);

/* A node that is silent or cannot write is absent. Unless the charter drains it, its tasks may be
 * about to need the reserve, and the result is false. It is to be closed either way. */
bool outlook_open(struct outlook *outlook, const struct survey *survey,
                  const struct charter *charter);
void outlook_close(struct outlook *outlook);

/* For these three, the proposal is well formed, and the survey has a sighting of all its nodes. */

/* As reserve_is_kept. */
bool outlook_keeps_reserve(const struct outlook *outlook, const wire_propose *proposal);

/* Is the charter's whole level proved after the deal? */
bool outlook_holds_reserve(const struct outlook *outlook, const wire_propose *proposal);

/* A touched node with all that it has and all that the deal brings, if only in passing: no part of
 * the deal leaves more there. The caller's to destroy; NULL if that is out of bounds. */
struct sighting *outlook_worst_case(const struct outlook *outlook, const wire_propose *proposal,
                                    uint32_t touch);
