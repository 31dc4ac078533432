/* The dashboard's own copy of what the coordinator sees. A zeroed one has seen nothing. */
#pragma once

#include "host/dashboard/feed.h"
#include "proto/sighting.h"

struct mirrored {
    member_id id;
    struct sighting *sighting; /* its last, even if it is silent; NULL until it has answered */
    uint64_t silent_since_ms;
    bool is_silent, is_unwell;
    bool is_new; /* the last parcel had its first answer */
};

struct mirror {
    struct charter *charter;
    VEC(struct mirrored) nodes; /* as in charter->nodes */
    struct parcel *last;
    uint64_t last_ms; /* when that came */
    uint64_t changes; /* rises whenever a node or the charter does */
};

/* It takes the parcel over. */
void mirror_take(struct mirror *mirror, struct parcel *parcel, uint64_t now_ms);
void mirror_free(struct mirror *mirror);

/* As in `status`, totals leave silent nodes out. */
static inline bool mirrored_counts(const struct mirrored *node)
{
    return node->sighting && !node->is_silent;
}

struct totals {
    size_t tasks, nodes_used, nodes_silent, nodes_unwell;
    size_t nodes_off;     /* of the silent ones, those that the charter drains */
    size_t nodes_awaited; /* that have not answered yet, nor had their chance */
    int128 cost_micro;
};

struct totals mirror_totals(const struct mirror *mirror);

/* The empty text if the roster has no such member. */
const char *mirror_name_of(const struct mirror *mirror, member_id member);
