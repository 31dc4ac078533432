/* Small clusters for failover, and the question restated by brute force, with no snapshots. */
#pragma once

#include "core/failover/restart.h"
#include "tests/support/small_pool.h"

/* It points into itself, so it is never copied. */
struct failure_case {
    struct small_pool pool;
    struct membership together[SMALL_TASKS];
    int64_t limits_milli[SMALL_NODES][MAX_RESOURCES];
    uint32_t zones[SMALL_NODES];
    struct snapshot *nodes;
    struct failover_question question; /* with work to spare */
};

/* One to three resources and failures, of nodes or zones. Some have every kind of rule, overcommit,
 * nodes that are not on, and starts that break a rule. */
void failure_case_draw(struct failure_case *drawn, uint64_t seed);

/* For a pool written by hand. */
void failure_case_ask(struct failure_case *drawn, uint32_t failures);

void failure_case_free(struct failure_case *drawn);

/* Sets have a bit for each node or task. The tasks in `left_out` need not restart. */
bool oracle_restarts(const struct failure_case *drawn, uint32_t failed_nodes, uint64_t left_out);
bool oracle_is_safe(const struct failure_case *drawn, uint32_t failures, uint64_t left_out);

/* The loss of a case's first nodes, as many as it has failures. */
struct one_failure {
    struct restart restart;
    uint32_t failed_nodes;
    struct census census;
    const struct task *tasks[SMALL_TASKS];
    struct snapshot *survivors[SMALL_NODES];
};

void one_failure_open(struct one_failure *failure, const struct failure_case *drawn);
void one_failure_close(struct one_failure *failure);
