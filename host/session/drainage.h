/* Emptying a node of a live pool, as its administrator. It plans on the nodes' own snapshots and
 * proposes to the node itself, so it needs no tenant's agent. */
#pragma once

#include <jansson.h>

#include "host/session/session.h"
#include "proto/sighting.h"

struct drainage_look {
    struct sighting *sighting; /* NULL if it did not answer the last probe */
    uint64_t charter_digest;
};

/* Of a task that was on the node, or was asked to make room. */
struct drainage_move {
    member_id tenant, from;
    const char *name;
};

struct drainage {
    struct session *session;
    member_list asked;               /* the node that is drained, and then the others that answer */
    VEC(struct drainage_look) looks; /* beside those */
    VEC(struct drainage_move) moves;
    struct id_index move_positions;
    struct rng rng;
};

/* After a tidings_fetch that reached all. It is to be closed. */
struct drainage drainage_open(struct session *session, member_id node);
void drainage_close(struct drainage *drainage);

/* The node as it says it is now; NULL if it does not answer. It lasts until the next call. */
const struct sighting *drainage_look(struct drainage *drainage);

/* Changes nothing. The answer is no unless every task of the node has somewhere to go, and
 * the pool keeps its reserve or the drain is forced. */
bool drainage_check(struct drainage *drainage, bool is_forced, struct error *error);

/* Once the charter says that it is draining: until it is empty, with no handover unsettled. */
bool drainage_run(struct drainage *drainage, uint64_t limit_ms, struct error *error);

/* Adds `moves`, each from where the task was to where it was last seen. */
void drainage_describe(const struct drainage *drainage, json_t *document);
