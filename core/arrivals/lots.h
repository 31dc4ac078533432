/* The index of configurations. Nodes with the same configuration and the same room form a lot, and
 * are judged once for all. Lots stand on shelves by how much room they have. Only lots and
 * configurations that some node is in are stored.
 *
 * Both are known by 64-bit keys. A collision could make a choice worse, but not unsafe. */
#pragma once

#include <stdalign.h>

#include "base/huge.h"
#include "base/index.h"
#include "core/arrivals/sizes.h"
#include "core/arrivals/tally.h"

enum { EMPTY_SHELF = GRADE_COUNT }; /* for the lots of empty nodes */

/* With up to three resources, all that is read lies in one cache line. */
struct lot {
    alignas(CACHE_LINE_BYTES) uint64_t key;
    uint64_t configuration;
    int64_t price_micro;
    int64_t room; /* as a weight */
    uint32_t first_node;
    uint32_t shelf : 8, position : 24;
    int64_t room_milli[MAX_RESOURCES]; /* less what tokens hold */
};

struct shelved {
    uint32_t lot;
    uint32_t
        founder; /* in a large pool most lots have only this node, so it is worth prefetching */
};

struct shelf {
    VEC(sketch) rooms;
    VEC(struct shelved) lots; /* beside each room */
};

/* A node's place in the ring of its lot. */
struct lot_link {
    uint32_t lot, next, previous;
};

/* Zeroed, it is empty. */
struct lots {
    VEC(struct lot) all;
    VEC(uint32_t) unused;
    struct id_index by_key;
    struct id_index stocks; /* from a configuration to the number of nodes in it */
    struct shelf shelves[EMPTY_SHELF + 1];
    VEC(struct lot_link) links; /* by node */
};

/* A configuration's key is a sum, so the next one's is an addition away. */
static inline uint64_t configuration_with(uint64_t configuration, uint32_t type, uint64_t count)
{
    return configuration + count * mix64(type + 1);
}

static inline uint32_t lots_stock(const struct lots *lots, uint64_t configuration)
{
    const uint32_t count = id_index_get(&lots->stocks, configuration);
    return count == INDEX_NONE ? 0 : count;
}

/* NULL if the node is in none. */
const struct lot *lots_find(const struct lots *lots, uint32_t node);

/* The node joins its lot last, or else first. `room_milli` is what `room` was made from. */
void lots_add(struct lots *lots, uint32_t node, const struct look *look, const int64_t *room_milli,
              const struct bulk *room, bool goes_first);
/* Starts to load what lots_remove will touch. */
void lots_prefetch(const struct lots *lots, uint32_t node);
/* And what lots_add will, once a node of this lot, if there is one, has taken a task. */
void lots_prefetch_joined(const struct lots *lots, const struct lot *lot, uint32_t type,
                          const int64_t *demand_milli, size_t resource_count);
void lots_remove(struct lots *lots, uint32_t node);
void lots_free(struct lots *lots);
