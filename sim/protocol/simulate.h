/* One run of the protocol engine: the game under faults, then without them until equilibrium. */
#pragma once

#include <stdio.h>

#include "core/arrivals/policy.h"
#include "core/game.h"
#include "core/history.h"
#include "formats/inventory.h"
#include "proto/counters.h"
#include "proto/gentleness.h"
#include "sim/protocol/faults.h"

struct simulation_options {
    const struct rules *rules;
    const struct policy *policy; /* NULL for `alone` */
    struct solver solver;
    uint64_t seed;
    enum fault_level faults;
    bool has_clientele; /* clientele.h: for a sample pool under faults; it leaves no history */
    bool is_hasty;      /* agents search for deals only briefly, as they do under harsh faults */
    uint32_t failures;  /* that the pool keeps a reserve for */
    struct gentleness gentleness;
    uint64_t quiet_trials;     /* stop after this many with no move; 0 plays to equilibrium */
    double time_limit_seconds; /* of real time; 0 for none */
    FILE *trace;               /* or NULL */
    /* Called often. False interrupts the run. May be NULL. */
    bool (*progress)(const struct history_point *now);
};

struct simulation {
    struct history history;  /* its seconds are simulated */
    char violation[1024];    /* the first broken promise; empty if all held */
    bool history_is_whole;   /* false if a task was lost and then found no room */
    bool history_is_tangled; /* restarts left its steps with no order that is safe */
    int128 spares_micro;     /* the price of the empty nodes that the reserve needs at the end */
    uint64_t events;
    uint64_t faults[FAULT_COUNT], counters[COUNTER_COUNT];
};

/* False only if the inventory is past a limit. Free the history either way. */
bool simulate_protocol(const struct inventory *inventory, const struct simulation_options *options,
                       struct simulation *simulation, struct error *error);
