/* Which nodes a member knows to be off. A closure counts until the member itself has stored that it
 * is over. A node takes none of a tenant's tasks before that tenant's agent has done so, so to an
 * agent even an outdated closure proves that the node holds nothing of its own. */
#pragma once

#include "proto/role.h"

enum { MAX_NEEDS = 1024 };

/* Under a later charter than ours, it may have handed its tasks to nodes that we do not know. */
bool closure_is_under(const wire_closure *closure, const struct charter *charter);

/* NULL unless the node counts as off. It lasts until the next advert is taken. */
const wire_closure *closure_of(const struct role *role, member_id node);

/* Equal for members that count the same nodes as off; zero for none. */
uint64_t closures_digest(const struct role *role);

/* The node's closings up to this number are stored as over; zero if none is. */
uint64_t closure_ended(const struct role *role, member_id node);
void closure_end(struct role *role, member_id node, uint64_t closing);
bool closure_restore_end(struct role *role, const struct record *record);

/* Stands for the tenant's submit at that version, or its batch with that ticket. */
uint64_t closure_receipt(member_id tenant, uint64_t version);
bool closure_has_receipt(const wire_closure *closure, member_id tenant, uint64_t version);

/* The empty node that the charter lists. It borrows from the charter and the arena. */
wire_snapshot *listing_snapshot(struct arena *arena, const struct charter *charter, member_id node);

/* Has it the capacity and the labels that are listed? */
bool listing_matches(const wire_listing *listing, const wire_snapshot *snapshot);
