/* The parts of a summary that only jobs, links and --optimum bring. Each does nothing for a
 * document that lacks its fields. */
#pragma once

#include "cli/table.h"

/* Rows for a table of two columns. */
void summary_add_links(struct table *table, const json_t *document);
void summary_add_optimum(struct table *table, const json_t *document);

/* The cycle, and the deals that have no safe order. */
void summary_print_turns(const json_t *document);
