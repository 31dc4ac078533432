/* A user id for each tenant, with no account behind it.
 *
 * Links in the work folder record whose each id is, so nodes that share the folder never give one
 * to two tenants. A tenant's first choice follows from its key, and so is the same on all nodes. */
#pragma once

#include <sys/types.h>

#include "host/workload/regime.h"

bool users_claim(const wire_regime *regime, member_id tenant, uid_t *user, struct error *error);

/* For good, with the group of the same number and no other. */
bool users_become(uid_t user, struct error *error);
