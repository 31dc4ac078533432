/* The cheapest placement of a small cluster, with a proof: what the price of anarchy is measured
 * against. Every placement rule holds in it. Pinned tasks stay, and a cordoned node may keep what
 * it has; migrations are free, and need no safe order. */
#pragma once

#include "core/history.h"
#include "core/jobs/graphs.h"

enum { OPTIMUM_MAX_TASKS = 500, OPTIMUM_MAX_NODES = 2000, OPTIMUM_USUAL_SECONDS = 10 };

struct optimum_options {
    /* Optional: a placement to beat. It is passed over if it is not whole and valid. */
    const uint32_t *placement;
    double time_limit_seconds; /* zero for OPTIMUM_USUAL_SECONDS */
    /* Optional. Called now and then with the best cost so far; false ends the search. */
    bool (*progress)(const struct history_point *now);
    /* Optional: job links that must be carried, on hosting links whose prices count. */
    const struct graphs *graphs;
};

enum optimum_status {
    OPTIMUM_PROVED,
    OPTIMUM_UNPROVED,   /* the search was cut short */
    OPTIMUM_INFEASIBLE, /* proved: no placement holds every task */
    OPTIMUM_TOO_LARGE,  /* nothing was tried */
};

const char *optimum_status_name(enum optimum_status status);

struct exact_optimum {
    enum optimum_status status;
    uint32_t *placement; /* the best found, checked in integers, or NULL; release with free */
    int128 cost_micro;   /* of that placement */
    int128 bound_micro;  /* none costs less; once proved, it is the cost */
};

static inline bool optimum_is_within_reach(const struct cluster *cluster)
{
    return cluster->task_count <= OPTIMUM_MAX_TASKS && cluster->machine_count <= OPTIMUM_MAX_NODES;
}

/* The cluster was weighed, and its start may break rules. Threads may each call it at once. */
struct exact_optimum optimum_find(const struct cluster *cluster,
                                  const struct optimum_options *options);
