/* Plays runs side by side, each in a process of its own, so that one which crashes or hangs costs
 * only its row. */
#pragma once

#include "sim/sweep/engines.h"

typedef VEC(struct sweep_run *) run_queue;

struct runner_options {
    size_t job_count;
    struct engine_hooks hooks;
    /* Called as runs end, and a few times a second. False ends those under way, with no outcome. */
    bool (*progress)(void *context, size_t finished_count);
    /* The run has its outcome now. False is a failure, which ends the rest. */
    bool (*finished)(void *context, const struct sweep_run *run, struct error *error);
    void *context;
};

/* The process must have one thread, and a handler of SIGTERM that makes hooks.goes_on false. No
 * runner is left when this returns. */
bool runners_play(const run_queue *queue, const struct runner_options *options,
                  struct error *error);
