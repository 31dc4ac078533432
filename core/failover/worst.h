/* The worst failure: finding the one that leaves least room, and telling what one does. */
#pragma once

#include "core/failover/census.h"

/* Sets `failed` to the domains whose loss leaves the least of some resource, as a share of all that
 * is free or restarts. True if their tasks then demand more than is free. */
bool worst_by_room(const struct census *census, uint32_t failures, position_list *failed);

/* Fills in the answer's nodes and the room left; and if it is unsafe, the stranded tasks. */
void worst_describe(const struct census *census, const position_list *failed,
                    struct failover_answer *answer);
