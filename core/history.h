/* What a run did, whichever engine ran it. With the start, it is all that a result needs. */
#pragma once

#include "base/numbers.h"
#include "core/deal.h"

/* A row of moves.csv. */
struct history_step {
    uint32_t deal; /* counts from 1; each arrival is a deal of its own */
    uint32_t task, from, to;
    enum step_kind kind;
};

/* A row of trajectory.csv. */
struct history_point {
    double seconds;
    uint64_t trials, moves, migrations;
    int128 cost_micro;
};

enum stop_reason {
    STOP_EQUILIBRIUM,
    STOP_QUIET,
    STOP_TIME_LIMIT,
    STOP_INTERRUPTED,
    STOP_BOUND,   /* no placement costs less */
    STOP_STALLED, /* the search for deals stopped finding any */
    STOP_CYCLE,   /* better responses led back to an earlier placement */
};

enum equilibrium {
    EQUILIBRIUM_NONE,
    EQUILIBRIUM_HEURISTIC, /* this solver finds no move */
    EQUILIBRIUM_EXACT,     /* no valid move is left */
};

/* What only a run of the protocol has. */
struct history_traffic {
    uint64_t processes; /* zero for any other run */
    uint64_t messages, conflicts, broken_deals;
};

struct history {
    VEC(struct history_step) steps;
    VEC(struct history_point) trajectory;
    uint64_t trials;
    double seconds;
    enum stop_reason stop_reason;
    enum equilibrium equilibrium;
    struct history_traffic traffic;
};

const char *stop_reason_name(enum stop_reason reason);
const char *equilibrium_name(enum equilibrium equilibrium);

/* For each node, whether it hosts a task; to be freed. */
bool *nodes_in_use(const struct cluster *cluster, const uint32_t *placement);

/* The prices of the nodes that host a task. */
int128 placement_cost(const struct cluster *cluster, const uint32_t *placement);

void history_free(struct history *history);
