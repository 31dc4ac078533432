/* A cluster as a covering problem, and the one argument behind every strong bound: give each task
 * any worth at all, and show that no node can hold more than so much of it. Then enough nodes must
 * be bought to hold the worth of all the tasks. */
#pragma once

#include "base/arena.h"
#include "planner/relaxation.h"

#define NO_ITEM UINT32_MAX
#define NO_OFFER UINT32_MAX

/* Equal tasks that may move. */
struct item {
    const struct task *task; /* one of them */
    int64_t count;
    uint64_t apart; /* a bit for each group, of the first 64 that have two members */
};

/* Which tasks an offer's nodes take. */
struct terms {
    uint32_t node;  /* one of them */
    uint64_t apart; /* the groups of its pinned tasks */
};

struct covering {
    const struct cluster *cluster;
    VEC(struct item) items;
    /* A node with pinned tasks is an offer of its own: the room that is left, for nothing. */
    struct relaxation market;
    VEC(struct terms) terms; /* beside market.offers */
    int128 held_cost_micro;  /* of the nodes with pinned tasks */
    int64_t largest_milli[MAX_RESOURCES];
    uint32_t *item_of_task, *offer_of_node;
    struct arena arena;
};

/* Leaves out the tasks that `placement`, if there is one, leaves unplaced. */
struct covering covering_of(const struct cluster *cluster, const uint32_t *placement);
void covering_free(struct covering *covering);

/* The least that fractions of nodes cost if they hold `worth` in all, and one node of each offer
 * holds at most `holds[offer]`. Exact, and then rounded up to a millionth. */
int128 covering_cost_micro(const struct covering *covering, int128 worth, const int64_t *holds);

/* So many of an item. A load is a list of these, in which no item comes twice. */
struct portion {
    uint32_t item;
    int64_t count;
};
typedef VEC(struct portion) portion_list;
