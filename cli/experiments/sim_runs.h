/* `sim --runs`: one inventory under many seeds, with a row for each. */
#pragma once

#include "cli/run.h"
#include "sim/protocol/simulate.h"

enum { MAX_RUNS = 1000000 };

struct series {
    uint64_t count;
    bool is_protocol; /* then it also says which faults and recoveries were reached */
    bool (*simulate)(void *context, uint64_t seed, struct simulation *simulation,
                     struct error *error);
    void (*amend)(void *context, json_t *document); /* adds its own fields */
    void *context;
};

/* The answer is no if any run broke a promise, cycled or was cut short. */
bool sim_runs(const struct run *run, const struct series *series, struct error *error);
