/* How ready a live pool is for failures, in the words of `status` and `drain`. */
#pragma once

#include <jansson.h>

#include "core/reserve.h"
#include "proto/excerpt.h"

/* The nodes that answered. A zeroed one with its charter is empty. */
struct readiness {
    const struct charter *charter;
    VEC(struct excerpt_node) nodes;
    VEC(struct snapshot) snapshots; /* beside those, and borrowed from their sightings */
};

/* The sighting is borrowed. */
void readiness_add(struct readiness *readiness, member_id node, const struct sighting *sighting);
void readiness_free(struct readiness *readiness);

/* For a deal that empties the first node, planned on an excerpt of these: the failure that the pool
 * would no longer survive without that node, as by exposure_text. NULL if it keeps its reserve. */
const char *readiness_after_drain(const struct readiness *readiness, const struct excerpt *excerpt,
                                  const struct deal *deal, struct arena *arena);

/* `status`'s `failover`. `stale` says why the view proves nothing, or is NULL. */
json_t *readiness_document(const struct readiness *readiness, const char *stale);

/* Its `failed_nodes` and `stranded_tasks` as a clause: "if n1 fails, web/api and 2 more find no
 * node". */
const char *exposure_text(struct arena *arena, const json_t *document);
