/* What differs between the drivers, as a supervisor sees it. */
#pragma once

#include "host/workload/vigil.h"

/* As a shell has them, but for the last. */
enum {
    STATUS_CANNOT_START = 126,
    STATUS_NOT_FOUND = 127,
    STATUS_SIGNALLED = 128,
    STATUS_LOST = 255
};

/* One run of a workload. */
struct run {
    struct vigil *vigil;
    const wire_assignment *assignment;
    bool is_inherited; /* from a supervisor that died */
    wire_run_end *end; /* NULL unless it has ended by itself */
    struct arena arena;
};

struct runner {
    /* Sets `end` if it fails. */
    void (*start)(struct run *run);
    /* Until `end` is set, or the vigil must stop. */
    void (*watch)(struct run *run);
    /* After every start, even a failed one. It returns only once nothing of the run is alive. */
    void (*finish)(struct run *run);
    bool can_watch_inherited;
};

extern const struct runner exec_runner, hook_runner;

/* The reason is made safe to print, and short. */
void run_end(struct run *run, wire_run_end end);
#define RUN_END(run, why, ...)                                                                     \
    run_end(run, *WIRE(run_end, .cause = WIRE__END_CAUSE__##why, __VA_ARGS__))

void run_end_out_of_memory(struct run *run);
