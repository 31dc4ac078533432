/* What `plan`, `sim` and `swarm` share: their options, their start and their end.
 *
 *     struct run run = {0};
 *     run_add_options(line, &run);   // and then the command's own
 *     bool done = options_parse(line, error) && run_prepare(&run, error) &&
 *                 run_mend(&run, error) && play(&run.mending.start, &history, error) &&
 * run_finish(&run, &history, error); run_free(&run);
 */
#pragma once

#include <jansson.h>

#include "cli/mend.h"
#include "cli/options.h"
#include "core/game.h"
#include "core/history.h"
#include "formats/game_terms.h"
#include "formats/result.h"
#include "proto/gentleness.h"

struct run {
    /* From the options. */
    struct inventory_source source;
    bool json;
    const char *out; /* or NULL */
    uint64_t seed;
    double time_limit_seconds; /* 0 for none */
    uint64_t quiet_trials;     /* N of --stop quiet:N; 0 plays to equilibrium */
    uint64_t tenant_count;     /* 0 leaves tasks unassigned; a command may set its own default */
    uint64_t
        live_failures; /* that the charter of `swarm` or the protocol engine keeps a reserve for */
    struct gentleness gentleness; /* of that charter */
    struct {
        unsigned rules, solver, weight, arrivals;
        uint32_t p_milli;
        uint64_t degree, max_depth;
        int64_t min_gain_ppb;
    } chosen; /* for run_prepare alone */

    /* From run_prepare. */
    struct inventory inventory; /* checked and weighed, with its tasks dealt out to tenants */
    struct rules rules;
    struct solver solver;
    struct policy policy;
    json_t *options;     /* for result.json; a command adds its own with document_set */
    size_t breach_count; /* rules that the start breaks */

    struct mending mending; /* from run_mend */

    /* Optional: adds a command's own fields to the document, before run_finish writes it. */
    void (*amend)(void *context, const struct result *result, json_t *document);
    void *amend_context;
};

/* Those of every run, and those together with the game's. */
void run_add_shared_options(struct command_line *line, struct run *run, const struct rules *usual);
void run_add_options(struct command_line *line, struct run *run);

/* Finds every fault of the input, and of --out, before anything starts. */
bool run_prepare(struct run *run, struct error *error);

/* For a game, which is played on mending.start. run_finish puts the mending first.
 * Arrivals are part of it, unless the policy spreads them, as every engine does by itself. */
bool run_mend(struct run *run, struct error *error);

/* The same for live nodes, which place arrivals themselves, and play only for uniform jobs. */
bool run_mend_live(struct run *run, struct error *error);

/* Refuses a task that only the limit on one task keeps off some node, as live nodes have none. */
bool run_check_live(const struct inventory *inventory, struct error *error);

/* The path of this program, for a swarm to start its daemons from. */
bool run_find_program(struct arena *arena, const char **path, struct error *error);

/* How many cores this process may use. */
size_t run_core_count(void);

/* Shows the cost falling, on a terminal. Cheap enough to call often. */
void run_show_progress(const struct history_point *now);

/* For a game's result, on a tenth of a second's work. */
int128 run_lower_bound(const struct run *run, const uint32_t *placement);

/* Finds the lower bound, writes --out, and prints the table or the JSON. Then the answer is no if
 * a task has no node or the game was cut short. */
bool run_finish(const struct run *run, struct history *history, struct error *error);

/* The answer is no if a task has no node. */
bool run_check_placed(const struct result *result, const json_t *document, struct error *error);

void run_free(struct run *run);
