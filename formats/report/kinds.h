/* The kinds of result that have a page. A new one is a file here and a row in report.c, and a file
 * in web/pages/ and a row in web/report.js. */
#pragma once

#include "formats/report/report.h"

/* Adds what its page needs to a report that has `result` already. */
typedef bool report_filler(json_t *report, const char *folder, struct error *error);

report_filler report_fill_plan, report_fill_game, report_fill_runs, report_fill_sweep,
    report_fill_arrivals;

/* A column of a CSV file. Lists of them end with one that has no name. */
struct report_column {
    const char *name;
    bool is_text; /* else a number */
};

/* Sets `key` to the rows of a file in the folder, each an object of these columns. Of more than
 * `most_rows`, it keeps so many, evenly spaced, with the first and the last. */
struct report_rows {
    const char *key, *file;
    const struct report_column *columns;
    size_t most_rows; /* zero for all */
    bool may_be_empty;
};
bool report_add_rows(json_t *report, const char *folder, struct report_rows rows,
                     struct error *error);
