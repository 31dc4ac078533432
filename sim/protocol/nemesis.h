/* The faults that strike a whole process, machine or network, and the churn that gives them
 * something to strike. */
#pragma once

#include "sim/protocol/pool.h"

#define TURN_US (250 * MILLISECOND_US)
#define FAULTS_LAST_US (90 * SECOND_US)
/* A report that was long delayed can mislead the coordinator until the next one. */
#define ECHOES_LAST_US (45 * SECOND_US)

enum { HARSH_LOST_AFTER_MS = 15000 };

/* Under faults it is the protocol that is on trial, and not the search. */
enum { HARSH_WORK_PER_TASK = 1000 };

/* A zeroed one with its pool is ready. */
struct nemesis {
    struct pool *pool;
    uint64_t partition_ends_us;
    VEC(struct loss) losses;
    struct disk backup; /* of one node, from some time ago */
    const struct process *backed_up;
};

/* Draws what goes wrong in the next `duration_us`, at the world's rates. */
void nemesis_strike(struct nemesis *nemesis, uint64_t duration_us);

/* Ends every fault, and puts the prices and states back as the inventory has them. */
void nemesis_heal(struct nemesis *nemesis);

/* What the administrator does about lost nodes. True if nothing is left to do. */
bool nemesis_follow_up(struct nemesis *nemesis);

void nemesis_free(struct nemesis *nemesis);
