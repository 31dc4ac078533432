/* A sweep: the grids of a sweep file, and every run that they ask for. */
#pragma once

#include "base/index.h"
#include "sim/sweep/setting.h"
#include "sim/sweep/usage_trace.h"

enum { MAX_SWEEP_RUNS = 200000 };

/* A grid's keys are its axes, and then these. */
enum sweep_key {
    KEY_SAMPLES = AXIS_COUNT,
    KEY_REPEATS,
    KEY_SEED,
    KEY_TIME_LIMIT,
    KEY_RATIO,
    KEY_TRACE,
    KEY_TITLE,
    KEY_NOTE,
    KEY_COUNT
};

enum ratio_kind { RATIO_TO_OPTIMUM, RATIO_WORST_TO_BEST };
const char *ratio_name(size_t ratio);

struct axis_values {
    const int64_t *items;
    size_t count;
};

struct grid {
    const char *name, *title, *note; /* the last two may be NULL */
    struct axis_values axes[AXIS_COUNT];
    int64_t samples, repeats, seed, ratio;
    double time_limit_seconds;
    const char *trace_name; /* or NULL for generated instances */
    /* For messages: where its heading stands, and each key that was given. */
    const char *place, *places[KEY_COUNT];
    bool has_keys; /* of its own */

    /* From sweep_lay_out. */
    struct usage_trace trace;
    bool is_chosen;
    const char *absent_path; /* of its trace, if that is why it has no runs */
    size_t first_run, run_count;
};

struct sweep_run {
    const struct grid *grid;
    struct setting setting;
    uint32_t sample, repeat; /* from 1 */
    uint32_t instance_seed, seed;
    uint64_t key;    /* a digest of all that decides its outcome */
    json_t *outcome; /* see outcome.h; NULL until it has run */
};

struct sweep {
    const char *path, *title; /* the second may be NULL */
    VEC(struct grid) grids;
    /* By grid, setting, sample and repeat. */
    VEC(struct sweep_run) runs;
    struct id_index run_by_key;
    struct arena arena;
};

struct texts {
    const char *const *items;
    size_t count;
};

/* Reads the grids into a zeroed sweep, which is to be freed either way. Each of `overrides` is
 * KEY=VALUES, and holds for every grid. */
bool sweep_read(struct sweep *sweep, const char *path, struct texts overrides, struct error *error);

/* Checks the named grids, or all, and lists their runs. Traces are looked for in
 * `data_folder`, or if that is NULL, beside the sweep file. */
bool sweep_lay_out(struct sweep *sweep, struct texts names, const char *data_folder,
                   struct error *error);

/* NULL if there is none of that name. */
struct grid *sweep_grid_named(const struct sweep *sweep, const char *name);

/* Only the first run of a setting keeps one. */
static inline bool sweep_run_keeps_trajectory(const struct sweep_run *run)
{
    return run->sample == 1 && run->repeat == 1;
}

void sweep_free(struct sweep *sweep);
