/* The cheaper sets of nodes that are near to those that a course keeps. */
#pragma once

#include "planner/reserve/course.h"
#include "planner/reserve/volume.h"

/* Gives up one or two nodes, and takes up to two others. Unused places are NO_NODE. */
struct trade {
    uint32_t given[2], taken[2];
    int128 saving_micro;
};

struct trades {
    struct safety *safety;
    struct volume volume;
    bool *kept; /* as the last trade has left them */
    VEC(struct trade) all;
    size_t tried_count;
};

/* None of them costs less than the floor. */
struct trades trades_open(struct safety *safety, const struct course *course, int128 floor_micro);
void trades_close(struct trades *trades);

/* Whether each node is kept, until the next call; NULL when there are no more, or the work is
 * spent. Sets that plainly lack the room are passed over. */
const bool *trades_next(struct trades *trades, uint64_t last_work);

/* A set that costs the same and needs fewer migrations: of nodes that are alike, those that have
 * most tasks at the start. To be freed. */
bool *trade_for_busiest(const struct safety *safety, const bool *kept);
