/* The result of a run: its document and its folder. Both come from replaying the history on the
 * inventory, so they cannot disagree with moves.csv. */
#pragma once

#include "core/history.h"
#include "formats/document.h"
#include "formats/inventory.h"

struct result {
    const struct inventory *inventory; /* borrowed, and weighed */
    const struct history *history;     /* borrowed */
    uint32_t *homes;                   /* where each task ends, or NO_NODE */
    size_t unplaced_count;
    uint64_t moves, migrations;
    bool *released; /* for each node, after a plan; else NULL */
};

/* Fails if a step takes a task from where it is not. The result is to be freed either way. */
bool result_replay(struct result *result, const struct inventory *inventory,
                   const struct history *history, struct error *error);
void result_free(struct result *result);

/* After a plan: every empty node but these spares can be released, and is off in after/. The
 * spares count towards the cost. */
void result_release_nodes(struct result *result, const uint32_t *spares, size_t spare_count);

/* Whether it is released, and was not off already. */
static inline bool result_frees_node(const struct result *result, size_t node)
{
    return result->released[node] && inventory_listed(result->inventory, node)->state != NODE_OFF;
}

/* result.json. The options are borrowed. */
json_t *result_document(const struct result *result, json_t *options, int128 lower_bound_micro);

/* The paths within a result folder. It ends with NULL. */
extern const char *const result_files[];

/* To ask before a run: could its folder be written, and would the inputs survive that? */
bool result_check_folder(const char *folder, const struct inventory_source *inputs,
                         struct error *error);

bool result_write(const struct result *result, const json_t *document, const char *folder,
                  struct error *error);

/* result.json alone, for an output_writer. */
bool result_write_document(const json_t *document, const char *draft, struct error *error);
