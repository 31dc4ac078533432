/* Work is counted, never timed, so that a verdict is the same on every machine. */
#pragma once

#include "base/numbers.h"
#include "core/snapshot.h"

/* What these count for: a call of snapshot_admit, with the loop around it; adding a task to a node
 * and taking it off again; and one element of a sort. */
enum { ADMIT_WORK = 20, PLACE_WORK = 50, SORT_WORK = 150 };

enum { WORK_BETWEEN_POLLS = 1000000 };

struct failover_budget {
    uint64_t spent, limit;
    bool (*is_cut_short)(void *context, uint64_t work); /* the question's */
    void *context;
    uint64_t next_poll;
    bool is_cut;
};

/* Asks the caller now. A cut is for good. */
static inline bool budget_poll(struct failover_budget *budget)
{
    budget->next_poll = budget->spent + WORK_BETWEEN_POLLS;
    if (budget->is_cut_short && !budget->is_cut)
        budget->is_cut = budget->is_cut_short(budget->context, budget->spent);
    return budget->is_cut;
}

static inline uint64_t budget_left(struct failover_budget *budget)
{
    if (budget->spent >= budget->next_poll)
        budget_poll(budget);
    return budget->is_cut ? 0 : budget->limit - MIN(budget->spent, budget->limit);
}

/* Lets one step spend no more than this. Returns the limit that the caller then puts back. */
static inline uint64_t budget_narrow(struct failover_budget *budget, uint64_t most)
{
    const uint64_t limit = budget->limit;
    if (most < budget_left(budget))
        budget->limit = budget->spent + most;
    return limit;
}

/* Asks snapshot_admit, which reads every resident for a task that has an `apart` group. */
static inline bool budget_admits(struct failover_budget *budget, const struct snapshot *node,
                                 const struct task *task)
{
    const size_t read = task->apart.count ? node->residents.count + node->reserved.count : 0;
    budget->spent += ADMIT_WORK + read * ADMIT_WORK / 2;
    return snapshot_admit(node, task).kind == REFUSAL_NONE;
}
