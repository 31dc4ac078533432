/* `--failures` of a live pool, and what it adds to the results of `swarm` and `sim`. */
#pragma once

#include "cli/options.h"
#include "formats/result.h"

void reserve_add_option(struct command_line *line, uint64_t *failures);

/* Keeps the spares that the result's placement needs, and releases the other empty nodes. Returns
 * the result's `failover`. */
json_t *reserve_keep_spares(struct result *result, uint32_t failures);

/* The answer is no if the document has a `failover` that is not safe. */
bool reserve_check(const json_t *document, struct error *error);
