/* The direct engine for the parallel and general games, in which a job moves whole. Play may never
 * settle, so it stops when a placement comes round again. */
#pragma once

#include "core/jobs/graphs.h"
#include "core/jobs/turn.h"
#include "planner/play.h"

/* What a job's last turn showed. */
enum job_state {
    JOB_UNTRIED,
    JOB_NO_EMBEDDING,
    JOB_NO_EMBEDDING_FOUND, /* the search was cut short */
    JOB_EMBEDDED,
    JOB_EMBEDDED_UNPROVED, /* it found no gain, but the search was cut short */
};

static inline bool job_state_is_embedded(enum job_state state)
{
    return state == JOB_EMBEDDED || state == JOB_EMBEDDED_UNPROVED;
}

struct job_play {
    struct history history; /* its trajectory counts the links' prices too */
    job_turn_list turns;    /* one for each deal */
    /* After STOP_CYCLE, the turns from this one on lead back to where it began. */
    size_t cycle_start;
    enum job_state *states; /* for each job */
};

/* The start breaks no rule of nodes, but a job may lack nodes or links; then its first deal gives
 * it them. The options' solver and quiet_trials play no part. `work` is for one job's turn. */
struct job_play play_jobs(const struct cluster *cluster, const struct graphs *graphs,
                          const struct play_options *options, uint64_t work);
void job_play_free(struct job_play *play);
