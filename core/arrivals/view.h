/* The inside of a chooser: what it knows of each node, and the indexes over that. */
#pragma once

#include "core/arrivals/chooser.h"
#include "core/arrivals/lots.h"
#include "core/arrivals/room_tree.h"

/* A node's place among the holders of one type of token. */
struct holding {
    uint32_t type, position;
};

struct seen {
    const struct snapshot *snapshot; /* NULL if the node is unknown */
    uint64_t task_count;
    int64_t cost_micro; /* its price, if it has a task */
    VEC(struct holding) holdings;
};

typedef VEC(uint32_t) holder_list;

struct chooser {
    struct policy policy;
    struct unit_weights units;
    size_t resource_count;
    struct rng rng;

    VEC(struct seen) nodes;
    uint64_t task_count;
    int128 cost_micro;
    struct lots lots;         /* of the nodes that are on */
    struct room_tree in_use;  /* unless the tightest is preferred */
    VEC(holder_list) holders; /* by type */

    struct {
        uint64_t task_count;
        int64_t nodes; /* task_count^p, as power_of gives it */
    } safety_stock;
    VEC(int64_t) powers;                  /* STOCK_POWER's weights so far */
    VEC(const struct snapshot *) offered; /* scratch */
    VEC(uint32_t) offered_nodes;

    struct {
        const struct snapshot *nodes;
        const struct tally *tallies;
    } hosts; /* by node, if they are in this memory; only for prefetching */
};

/* In a large pool each record of a node is a cache miss. The first of these asks for them all at
 * once. The second also waits for them, and asks for what they point to. */
void chooser_prefetch_records(const struct chooser *chooser, uint32_t node);
void chooser_prefetch(const struct chooser *chooser, uint32_t node);
