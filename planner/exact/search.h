/* The best placement so far. Whoever suggests one, it is checked and priced here, in integers. */
#pragma once

#include "planner/optimum.h"

struct optimum_search {
    const struct cluster *cluster;
    double deadline_seconds;
    bool (*progress)(const struct history_point *now);
    const struct graphs *graphs; /* or NULL */
    struct exact_optimum best;
};

/* Whether there is time left, and the caller wants more. */
bool optimum_search_goes_on(struct optimum_search *search);

/* Keeps the placement if it is whole, valid and cheaper than the best. */
void optimum_search_offer(struct optimum_search *search, const uint32_t *placement);

/* Whether the best placement meets the bound. */
static inline bool optimum_search_is_over(const struct optimum_search *search)
{
    return search->best.placement && search->best.cost_micro <= search->best.bound_micro;
}

/* The first task that its node does not take after those before it, or NO_TASK. */
uint32_t first_misfit(const struct cluster *cluster, const uint32_t *placement);
