/* A result folder, read back for the commands that start from one. */
#pragma once

#include "core/weight.h"
#include "formats/result.h"
#include "formats/sheet.h"

/* Ends a message about a file that is not as its command wrote it. */
#define RESULT_EDITED "the folder was edited or damaged, so run its command again"

/* What a run with --failures says of its end. */
struct saved_failover {
    uint32_t failures; /* zero if none were asked for */
    bool is_by_zone, is_safe;
};

/* Its parts point at each other, so it must stay where it was read. */
struct saved_result {
    json_t *document; /* result.json */
    /* before/, as the run saw it: weighed, under its margins, and with `--drain` applied. */
    struct inventory inventory;
    struct inventory_source source; /* how that was read, for reading another the same way */
    enum weight_kind weight;
    struct history history; /* the steps of moves.csv, and nothing else */
    struct result result;   /* their replay; `released` is NULL unless `plan` wrote the folder */
    struct saved_failover failover;
    struct arena arena;
};

/* Reads into a zeroed one, which is to be freed either way. The replay must agree with
 * placement.csv, and with the counts and costs in result.json. Other fields are not checked. */
bool saved_result_read(struct saved_result *saved, const char *folder, struct error *error);
/* The same, as a plan whoever wrote it: its nodes are released. */
bool saved_plan_read(struct saved_result *saved, const char *folder, struct error *error);
void saved_result_free(struct saved_result *saved);

/* For the files of other kinds of result. The first is NULL unless it is of our `format`. */
json_t *result_read_document(const char *path, struct error *error);
bool result_find_column(const struct sheet *sheet, const char *name, size_t *column,
                        struct error *error);
