/* Replays of one timeline under several policies, and the result that sets them side by side. */
#pragma once

#include "formats/document.h"
#include "sim/arrivals/engine.h"

/* What `rules` says when no task migrates. */
#define NO_RULES_NAME "none"

struct compared {
    struct replay_terms terms;
    struct meter_counts counts;
    struct gauge cost_micro, nodes_micro, waiting_micro;
    struct moving_bound bound; /* for the tasks that ran */
    double seconds;
};

/* It starts as {timeline, engine, most_spans}. */
struct comparison {
    const struct timeline *timeline;
    replay_engine *engine;
    size_t most_spans; /* of a bound */
    VEC(struct compared) rows;
    struct moving_bound common_bound; /* of every replay in which no task waits */
    bool has_common_bound;
};

/* Adds a row. It fails as the engine does. */
bool comparison_add(struct comparison *comparison, const struct replay_terms *terms,
                    struct error *error);
void comparison_free(struct comparison *comparison);

/* result.json, of at least one row. The options are borrowed. */
json_t *comparison_document(const struct comparison *comparison, json_t *options);

/* To ask before a run: could its folder be written, and would the inputs survive that? */
bool comparison_check_folder(const char *folder, const struct inventory_source *inputs,
                             struct error *error);

/* result.json and series.csv. */
bool comparison_write(const struct comparison *comparison, const json_t *document,
                      const char *folder, struct error *error);
