/* One run of a sweep, from making its instance to its outcome. */
#pragma once

#include "core/history.h"
#include "sim/sweep/sweep.h"

struct engine_hooks {
    const char *program; /* the path of colloc, for swarms */
    /* Called often. False interrupts the run. */
    bool (*goes_on)(const struct history_point *now);
    void (*note)(const char *message);
};

json_t *sweep_run_play(const struct sweep_run *run, const struct engine_hooks *hooks);
