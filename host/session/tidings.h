/* A command's part in the gossip: fetching the newest charter, and handing out its own. */
#pragma once

#include <jansson.h>

#include "host/session/session.h"

/* A few nodes at random, which is enough as they gossip; or every member that listens. Nodes
 * that are off are not waited for. */
enum reach { REACH_FEW, REACH_ALL };

/* Adopts what is newer, and keeps what conflicts among the rivals. Silence is no failure. */
bool tidings_fetch(struct session *session, enum reach reach, struct error *error);

/* Asks this node even if it counts as off: it may still run, or have been opened since. */
void tidings_insist_on(struct session *session, member_id node);

bool tidings_reached_a_node(struct session *session);

/* Hands the charter to one member, and waits for its receipt. True if it then holds it. */
bool tidings_hand_to(struct session *session, member_id member);

/* The same for those that answered a fetch. The stations say how far it got. */
bool tidings_publish(struct session *session, enum reach reach, struct error *error);

/* Where a member stands against the session's charter. */
enum receipt {
    RECEIPT_UNASKED,
    RECEIPT_OFF,
    RECEIPT_SILENT,
    RECEIPT_BEHIND,
    RECEIPT_FORKED,
    RECEIPT_HELD
};
enum receipt tidings_receipt(struct session *session, member_id member);

/* Adds `charter`, and `nodes`: their count, how many hold it, and the names of those that do not.
 */
void tidings_describe(struct session *session, json_t *document);
