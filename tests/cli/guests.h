/* Reads back what `colloc import ... --json --out out` made of a hypervisor's export. */
#pragma once

#include "tests/support/program.h"

#define run_import(...) colloc("import", __VA_ARGS__, "--json", "--out", "out")

/* Of the row with that name; "" if its column is left out. */
void expect_node(const char *name, const char *column, const char *text);
void expect_task(const char *name, const char *column, const char *text);

/* The list is "skipped", "pinned" or "notes". The name may be NULL. */
void expect_listed(const json_t *document, const char *list, const char *name, const char *reason);

/* Exit status 2 with the message, and nothing written. */
void expect_refused(struct finished finished, const char *message);

/* Plans the import, and returns moves.csv without its header. */
const char *planned_moves(int status);
