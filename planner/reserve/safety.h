/* What the parts of a plan for failures share: the question, and a budget for asking it. */
#pragma once

#include "core/failover/failover.h"
#include "core/weight.h"
#include "planner/kinds.h"
#include "planner/merge.h"
#include "planner/plan.h"

struct safety {
    const struct cluster *cluster;
    const struct merge *merge;
    const struct plan_options *options;
    double started_seconds;
    struct history_point shown; /* to the caller's progress function */
    bool is_interrupted, is_out_of_time;

    struct kinds kinds;
    int64_t *sizes;          /* for each node, the weight of its capacity */
    uint32_t *whole_of_task; /* NO_TASK for one that is left without a node */
    uint64_t work;           /* so far; a unit takes about a nanosecond */
};

struct safety safety_open(const struct cluster *cluster, const struct merge *merge,
                          const struct plan_options *options, double started_seconds);
void safety_close(struct safety *safety);

static inline uint32_t safety_domain(const struct safety *safety, uint32_t node)
{
    return safety->options->domains ? safety->options->domains[node] : node;
}

/* The verdict on the nodes that host a task or are `kept`; NULL keeps them all. `homes` has a node
 * for each task of the cluster. The answer's `failed` are the cluster's own numbers. */
struct failover_answer safety_ask(struct safety *safety, const uint32_t *homes, const bool *kept);
bool safety_holds(struct safety *safety, const uint32_t *homes, const bool *kept);

enum depth {
    DEPTH_VERDICT,   /* no stranded tasks */
    DEPTH_USUAL,     /* nor these, for the zones of a large cluster */
    DEPTH_FULL,      /* with more work, and with GLPK */
    DEPTH_UNHURRIED, /* a verdict on the plan's start or end, which is never cut short */
};

/* The same, of a snapshot for each node. After Ctrl-C or the time limit, only quick proofs end. */
struct failover_answer safety_judge(struct safety *safety, const struct snapshot *nodes,
                                    const bool *kept, enum depth depth);
bool safety_holds_for(struct safety *safety, const struct snapshot *nodes, const bool *kept);

/* A value of `work` that leaves room for about this many easy questions, and for many more if the
 * cluster is small. */
uint64_t safety_allow(const struct safety *safety, uint64_t question_count);

/* Whether a plan that is good enough may be improved: not after Ctrl-C or the time limit. */
bool safety_goes_on(struct safety *safety);

/* Between a node for each whole and a node for each task; to be freed. */
uint32_t *safety_homes_of(const struct safety *safety, const uint32_t *placement);
uint32_t *safety_placement_of(const struct safety *safety, const uint32_t *homes);

void totals_sort_largest_first(int128 *totals, size_t count);
