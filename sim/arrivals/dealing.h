/* A round of deals in the midst of a replay. As agents do, it rehearses on some of the nodes at a
 * time, so its work follows the arrivals and departures and not the size of the pool. */
#pragma once

#include "base/rng.h"
#include "core/deals/schedule.h"
#include "core/rules.h"

typedef VEC(uint32_t) node_ids;

struct dealing {
    const struct snapshot *nodes;
    const struct rules *rules;
    struct rng *rng;
    node_ids used, empty; /* as the round began */
};

/* The nodes are borrowed, and the caller carries out each schedule on them. */
struct dealing dealing_begin(const struct snapshot *nodes, size_t node_count,
                             const struct rules *rules, struct rng *rng);
void dealing_end(struct dealing *dealing);

/* How many rehearsals are worth making, after this many arrivals and departures. */
uint64_t dealing_rehearsal_count(const struct dealing *dealing, uint64_t change_count);

/* One rehearsal. The steps name the caller's nodes and their residents. */
struct schedule dealing_rehearse(struct dealing *dealing);
