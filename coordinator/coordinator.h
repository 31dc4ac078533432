/* The coordinator: an observer with no authority. It adds up the pool, and says when it is in
 * equilibrium. The game goes on without it. */
#pragma once

#include "coordinator/accounts.h"

/* NULL if the records are damaged. */
struct role *coordinator_new(const struct role_setup *setup, struct error *error);

/* The rest is for its dashboard, between steps. */

/* From now on it notices within seconds when a node falls silent, and keeps accounts. Both cost
 * messages. */
void coordinator_watch_closely(struct role *role);

/* These last until the next step. */
const struct survey *coordinator_survey(struct role *role);
const struct accounts *coordinator_accounts(struct role *role);

/* With its tenants. */
wire_pool *coordinator_pool(struct role *role, struct arena *arena);
