/* Plays the game over an inventory with a real process for each node and each tenant. */
#pragma once

#include "core/arrivals/policy.h"
#include "core/game.h"
#include "core/history.h"
#include "formats/inventory.h"
#include "host/workload/settings.h"
#include "proto/gentleness.h"

struct keep;

enum swarm_moment { SWARM_SET, SWARM_PLAYED };

struct swarm_options {
    const char *program; /* the path of colloc */
    const struct rules *rules;
    const struct policy *policy;
    struct solver solver;
    uint32_t failures; /* that the pool keeps a reserve for */
    struct gentleness gentleness;
    double time_limit_seconds; /* 0 for none */
    uint64_t quiet_trials;     /* stop after this many with no move; 0 plays to equilibrium */
    /* Called often. False interrupts the run. */
    bool (*progress)(const struct history_point *now);
    void (*note)(const char *message);  /* hears of each process that dies */
    struct keep *keep;                  /* an empty one to found the pool in, or NULL */
    const struct driver_config *driver; /* for the nodes of a kept pool */
    /* For the coordinator to serve on, or NULL. Then `show` is called before the agents start and
     * when the game is over, and the time that it takes does not count. */
    const char *dashboard_address;
    void (*show)(enum swarm_moment moment, const struct swarm_options *options);
};

/* It leaves no process behind, and no file but in the keep. The history is to be freed either
 * way. */
bool swarm_play(const struct inventory *inventory, const struct swarm_options *options,
                struct history *history, struct error *error);
