/* The knapsack inside a replacement, turned round: rather than choose who stays, choose residents
 * to evict who free enough room and weigh little. Few go and many stay, so this is the smaller
 * search. */
#pragma once

#include "core/game.h"

struct eviction {
    task_list candidates; /* heaviest first */
    size_t resource_count;
    int64_t lack_milli[MAX_RESOURCES]; /* the evicted must free this much, */
    const int64_t *room_milli;         /* fit this, unless it is NULL, */
    int64_t max_weight;                /* and weigh at most this */
    const struct unit_weights *units;
    int64_t rounding; /* how far rounding can put the evicted below weight_at_least */
};

static inline int64_t eviction_worth(const struct eviction *problem,
                                     const struct unit_weights *units, const int64_t *amounts_milli)
{
    int64_t worth = 0;
    for (size_t r = 0; r < problem->resource_count; r++)
        worth += weight_at_least(units, r, amounts_milli[r]);
    return worth;
}

/* The least that tasks can weigh which free this much. */
static inline int64_t eviction_min_weight(const struct eviction *problem, const int64_t *lack_milli)
{
    const int64_t weight = eviction_worth(problem, problem->units, lack_milli) - problem->rounding;
    return MAX(weight, 0);
}

typedef VEC(int64_t) number_list;

/* Values for the resources that make a strong Lagrangian bound. */
struct unit_weights eviction_values(const struct eviction *problem, number_list *scratch);

/* A set of candidates is a chain of links, which it shares with the sets that it grew from. */
struct link {
    uint32_t candidate, previous;
};

#define NO_LINK UINT32_MAX

/* What a solver works with. The memory is kept from one trial to the next. */
struct search {
    struct solver solver;
    struct rng rng;
    int64_t work_left;
    VEC(struct link) links;
    number_list scratch[4];
    task_list evicted; /* the answer */
};

void search_free(struct search *search);

uint32_t search_link(struct search *search, size_t candidate, uint32_t previous);
/* Makes the chain that ends in `last` the answer. */
void search_answer(struct search *search, const struct eviction *problem, uint32_t last);

/* A solver's file defines one as solver_kind_NAME, and the table in solver.c lists it. */
struct solver_kind {
    const char *name;
    enum trial (*solve)(struct search *search, const struct eviction *problem);
};
