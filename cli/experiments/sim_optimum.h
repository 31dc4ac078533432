/* `sim --optimum`: the cheapest placement, and how far above it play ended. */
#pragma once

#include "cli/run.h"
#include "core/jobs/graphs.h"

struct sim_optimum {
    bool is_wanted;
    double time_limit_seconds;
};

void sim_optimum_add_options(struct command_line *line, struct sim_optimum *optimum);

/* After run_prepare, so that an input that is too large is refused before play. */
bool sim_optimum_check(const struct sim_optimum *optimum, const struct run *run,
                       struct error *error);

/* Searches, and adds `optimum` and `optimum_search`. `graphs` and `placement` may be NULL. */
void sim_optimum_describe(const struct sim_optimum *optimum, const struct inventory *inventory,
                          const struct graphs *graphs, const uint32_t *placement, json_t *document);

/* Sets one field to another over `optimum`; to null if either is missing. */
void sim_optimum_set_ratio(json_t *document, const char *key, const char *cost_key);
