/* The heuristics for one resource that are compared in "High Availability for VM Placement and a
 * Stochastic Model for Multiple Knapsack" (Shen et al.). Each places as many tasks as it can on
 * given hosts. They are yardsticks: plans come from rehearsals. */
#pragma once

#include "core/model.h"

enum fit {
    FIT_WATER_FILLING, /* largest task first, each on the least loaded host with room */
    FIT_FIRST,         /* these three take the tasks as they come */
    FIT_BEST,
    FIT_WORST,
    FIT_MTHM,
    FIT_MTHM_GREEDY, /* only its first step */
    FIT_COUNT,
};

const char *fit_name(enum fit fit);

/* Whether later tasks make no difference to where earlier ones go. */
static inline bool fit_is_online(enum fit fit)
{
    return fit == FIT_FIRST || fit == FIT_BEST || fit == FIT_WORST;
}

struct fit_problem {
    const int64_t *sizes; /* positive */
    size_t task_count;
    const int64_t *capacities; /* smallest first */
    size_t host_count;
};

/* Sets each task's host, or NO_NODE, and returns how many have one. */
size_t fit_tasks(enum fit fit, const struct fit_problem *problem, uint32_t *hosts);
