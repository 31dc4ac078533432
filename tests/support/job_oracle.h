/* The parallel and general games restated, in floating point, for trying every placement. */
#pragma once

#include "core/jobs/graphs.h"
#include "tests/support/small_pool.h"

/* A small pool whose tasks form jobs. Like the pool, it is never copied. */
struct small_game {
    struct small_pool pool;
    struct graphs graphs;
    uint64_t groups[SMALL_TASKS][3];
};

enum small_game_kind { GAME_UNIFORM, GAME_PARALLEL, GAME_GENERAL };

/* Weighed, and breaking no rule of nodes; a job's links may not be carried. Free its graphs. */
void small_game_draw(struct small_game *game, struct rng *rng, enum small_game_kind kind);

/* Whether the placement breaks no rule, given where the cluster's tasks start. */
bool oracle_is_valid(const struct cluster *cluster, const struct graphs *graphs,
                     const uint32_t *placement);

/* In millionths. Those of all jobs sum to the prices of the nodes and links in use. */
double oracle_job_cost(const struct cluster *cluster, const struct graphs *graphs,
                       const uint32_t *placement, uint32_t job);

/* The least that the job can pay while the others stay. */
double oracle_best_response(const struct cluster *cluster, const struct graphs *graphs,
                            const uint32_t *placement, uint32_t job);

/* Counts through all nodes for these tasks, or with NULL for the first `count`. They start on node
 * 0, and are there again when it returns false. */
bool oracle_next_placement(const struct cluster *cluster, const uint32_t *tasks, size_t count,
                           uint32_t *placement);
