/* What a pool did, pieced together from its nodes' own records. No I/O. */
#pragma once

#include "core/history.h"
#include "sim/cast.h"

/* A zeroed one with its cast is empty. */
struct chronicle {
    const struct cast *cast;
    VEC(struct chronicle_entry) entries;
    VEC(struct chronicle_copy) copies;
    VEC(struct chronicle_gift) gifts;
    uint64_t broken_deals;
    bool has_lost_nodes;   /* or tasks that were given up; then one may end on no node, */
    size_t homeless_count; /* which no history can say */
    bool is_in_order;      /* see restarts.h */
};

/* All of one node's records, its journal included. */
bool chronicle_add(struct chronicle *chronicle, uint32_t node, const record_list *records,
                   struct error *error);

/* Puts the journals into one order, as the history's steps. Fails unless replaying them leaves each
 * task on the very node whose records say that it owns it. */
bool chronicle_to_history(struct chronicle *chronicle, struct history *history,
                          struct error *error);

void chronicle_free(struct chronicle *chronicle);
