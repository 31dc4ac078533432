/* A pool as its nodes describe it, each asked directly. All of this comes after a tidings_fetch
 * that reached all, and asks only those that answered it. */
#pragma once

#include <jansson.h>

#include "host/session/session.h"

/* Adds the nodes, their tasks, the totals, the reserve, and the coordinator's word on equilibrium.
 * A node's key is not told whose the tasks are, or their names. */
void census_describe(struct session *session, json_t *document);

/* How many tasks of that tenant the nodes hold. */
size_t census_count_tasks(struct session *session, member_id tenant);

/* Adds `counters`, by member: every listener's for an administrator, and else only its own. */
void census_describe_counters(struct session *session, json_t *document);
json_t *census_counters_of(const wire_member *member, const wire_counters *counters);
