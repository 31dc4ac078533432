/* A plan for a whole cluster: the search finds where tasks should end, the schedule finds the deals
 * that get them there, and the bounds say how good that is. */
#pragma once

#include "core/deals/schedule.h"
#include "core/failover/failover.h"
#include "planner/search.h"

struct plan_options {
    uint64_t seed;
    size_t thread_count;
    double time_limit_seconds; /* zero for none */
    uint64_t max_migrations;   /* in all; or NO_MIGRATION_LIMIT */
    size_t min_nodes;
    int64_t horizon_micro;
    uint32_t failures;       /* to survive; may be zero */
    const uint32_t *domains; /* as in failover_question */
    /* Only mends the start and places `together` groups, so that the game can be played on it. */
    bool only_mends;
    /* Optional. Called now and then, on the caller's thread; false ends with the best so far. */
    bool (*progress)(const struct history_point *now);
};

/* Of a plan for failures. The numbers of deals hold only if it ends safe. */
struct plan_failover {
    struct failover_answer answer; /* for the end, on the nodes that are kept */
    int128 plain_cost_micro;       /* of the best plan found that need survive none */
    size_t safe_after_deal;        /* from then on, if no node is released */
    size_t release_after_deal;     /* from then on, even if each is as soon as it is empty */
};

struct plan {
    struct history history;
    VEC(struct omitted) omitted;
    VEC(uint32_t) spare_nodes; /* empty, but kept on for failures or to make up min_nodes */
    struct plan_failover failover;
    uint64_t hops;
    int128 bound_micro; /* on the cost of the tasks that end with a node */
};

/* The start may break rules. Unless it is cut short, the plan depends on the seed, and on neither
 * threads nor timing. */
struct plan plan_new(const struct cluster *cluster, const struct plan_options *options);
void plan_free(struct plan *plan);

/* What these options ask of a search of the wholes, but for its time and its progress. */
struct search_options plan_search_options(const struct cluster *wholes,
                                          const struct plan_options *options);

/* Frees the rest. */
struct history plan_take_history(struct plan *plan);
