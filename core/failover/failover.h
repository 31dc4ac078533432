/* Can the tasks of any k failed nodes, or zones, restart on the survivors, with nothing else moved?
 * docs/failover.md gives the proofs.
 *
 * Every snapshot may fail, and those that are `on` give room, empty or not: leave out the nodes
 * that are not kept. Pinned tasks are lost with their node, and need no room. A reservation takes
 * room, but is not restarted, since its source still owns the task. */
#pragma once

#include "core/snapshot.h"

enum failover_verdict {
    FAILOVER_UNKNOWN, /* the budget ran out */
    FAILOVER_SAFE,    /* proved */
    FAILOVER_UNSAFE,  /* proved: the worst failure has no restart plan */
};

enum failover_proof {
    FAILOVER_UNPROVED,
    /* Of safety: */
    FAILOVER_BY_BOUND,  /* no task can be crowded out */
    FAILOVER_BY_SPARES, /* those that could be have whole nodes to go to */
    FAILOVER_BY_PLANS,  /* those that could be have a restart plan for every failure */
    /* That the worst failure has no plan: */
    FAILOVER_BY_ROOM,    /* its tasks demand more than the room that they can use */
    FAILOVER_BY_REFUSAL, /* every survivor refuses one of them */
    FAILOVER_BY_SEARCH,  /* every plan was ruled out */
    FAILOVER_BY_LP,      /* the refuter's: not even fractions of loads cover its tasks */
};

/* True only if one failure has no restart plan. The planner has one, which needs GLPK. */
struct restart;
struct failover_budget;
typedef bool restart_refuter(const struct restart *restart, struct failover_budget *budget);

struct failover_question {
    const struct snapshot *nodes; /* ids, weights and prices are not used */
    size_t node_count;
    /* For each node, a number below node_count that it shares with the nodes that fail with it.
     * NULL if each fails alone. */
    const uint32_t *domains;
    /* By task id: the members of a group that share a node restart as one. NULL if there are no
     * groups, or if the residents are bundles already. */
    const struct membership *together;
    uint32_t failures;        /* of domains; more than there are means all */
    uint64_t work_budget;     /* a unit takes about a nanosecond */
    restart_refuter *refuter; /* optional: for the failures that a short search cannot settle */
    bool skips_stranded;      /* for large domains, listing them takes longer than the verdict */
    /* Optional; asked about once a millisecond, with the work so far. True ends the budget. */
    bool (*is_cut_short)(void *context, uint64_t work);
    void *context;
};

struct failover_answer {
    enum failover_verdict verdict;
    enum failover_proof proof;
    /* The worst failure, as rising positions in `nodes`. Unsafe: one that has no restart plan.
     * Safe: the one that leaves least room. Unknown: one that was not settled. */
    VEC(uint32_t) failed;
    /* If unsafe, the residents that the best plan found leaves without a node; at least one. */
    task_list stranded;
    /* The survivors' free room, less what the failed nodes' tasks demand. It may be negative. */
    int64_t room_left_milli[MAX_RESOURCES];
    uint64_t work, plan_count;
};

/* The verdict does not depend on the order of the nodes or of their residents. */
struct failover_answer failover_check(const struct failover_question *question);
void failover_answer_free(struct failover_answer *answer);

/* "safe", "unsafe" or "unknown". */
const char *failover_verdict_name(enum failover_verdict verdict);
const char *failover_proof_name(enum failover_proof proof);

struct failover_level {
    uint32_t failures;           /* the most that are proved safe; 0 if not even one is */
    struct failover_answer held; /* for that many */
    /* For one more: unsafe, or unknown. Zeroed if `failures` is all that were asked for, or all the
     * domains that there are. */
    struct failover_answer beyond;
};

/* The largest number of failures, up to the question's, that is proved safe within its budget. */
struct failover_level failover_level(const struct failover_question *question);
void failover_level_free(struct failover_level *level);
