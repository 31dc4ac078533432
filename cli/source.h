/* The options of every command that reads an inventory. */
#pragma once

#include "cli/options.h"
#include "formats/document.h"
#include "formats/inventory.h"

/* Declares --nodes, --tasks, --resources, the margins and --json. */
void source_add_options(struct command_line *line, struct inventory_source *source, bool *json);

/* Reads the inventory, and prints the reader's notes. */
bool source_load(const struct inventory_source *source, struct inventory *inventory,
                 struct error *error);

/* The start of a document's `options`: the resources and the margins. */
json_t *source_describe(const struct inventory_source *source, const struct inventory *inventory);
