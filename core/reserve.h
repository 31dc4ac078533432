/* A pool's reserve: the room that it keeps so that any k of its nodes may fail. Which changes keep
 * it, and which empty nodes it needs. Each verdict has the question's whole budget. */
#pragma once

#include "core/failover/failover.h"

enum { MAX_RESERVE_FAILURES = 16, PLACEMENT_WORK = 1000000000 };

enum failover_verdict reserve_verdict(const struct failover_question *question);

/* Stands for a node that is gone, so that the others keep their positions. Its id is NO_NODE. */
struct snapshot reserve_absent_node(size_t resource_count);

/* Do the same nodes, changed to `after`, hold the level that is asked for, or else the most that
 * they may have held before? Only a proof counts. If not, `exposed`, which may be NULL, gets the
 * answer for `after` at the level that would be lost, and is to be freed. */
bool reserve_is_kept(const struct failover_question *before, const struct snapshot *after,
                     struct failover_answer *exposed);

/* Lets go of as many of `count` things as can be spared, the first of them first. `does_without`
 * lets a run of them go if the rest will do, and else changes nothing. Runs grow while they
 * succeed, so many needless things take few questions. */
void reserve_thin_out(size_t count, bool (*does_without)(void *context, size_t first, size_t count),
                      void *context);

struct reserve {
    uint32_t failures_held;         /* proved with every node on; at most those asked for */
    struct failover_answer exposed; /* for one more, if that is fewer; else just the verdict safe */
    /* The empty nodes that are `on`, as rising positions. All the releasable ones may go at once,
     * and then no spare can be proved needless. A pool below its level releases none. */
    VEC(uint32_t) spares, releasable;
};

/* It lets the dearest nodes go first; of equals, the smallest, and then the last. */
struct reserve reserve_new(const struct failover_question *question);
/* The same for a placement that is not live, with PLACEMENT_WORK for each verdict. */
struct reserve reserve_of_placement(const struct cluster *cluster, uint32_t *homes,
                                    uint32_t failures);
void reserve_free(struct reserve *reserve);
