/* A CSV file as people really save it, row by row: any common encoding, separator and line end,
 * a title above the header, blank rows, and stray spaces. */
#pragma once

#include <csv.h>

#include "base/arena.h"
#include "base/index.h"
#include "base/vec.h"
#include "formats/encoding.h"

#define NO_COLUMN SIZE_MAX

struct sheet {
    const char *path;
    struct decoded content;
    char separator;
    VEC(const char *) columns; /* their headings in lower case; a blank one is "" */
    size_t header_line;

    /* The current row. Spaces around a cell are gone, and no-break spaces are plain ones. */
    VEC(char *) cells;
    size_t line;
    struct arena row_arena;

    /* For the cells' readers. */
    unsigned decimal_marks; /* enum decimal_marks */
    const char *currency;   /* the first sign that was seen */

    struct sheet_position {
        const char *text;
        size_t line;
    } body, next;
    struct csv_parser parser;
    bool row_is_complete;
    struct arena header_arena;
};

/* The header is the first row that has `key_column`. The sheet is to be closed either way. */
bool sheet_open(struct sheet *sheet, const char *path, const char *key_column, struct error *error);
/* The same with any of several, which end with NULL. An error names the first. */
bool sheet_open_any(struct sheet *sheet, const char *path, const char *const *keys,
                    struct error *error);
/* The same for a file that has been read already. It takes over the content. */
bool sheet_open_text(struct sheet *sheet, const char *path, struct decoded content,
                     const char *const *keys, struct error *error);
void sheet_close(struct sheet *sheet);

/* Calls `visit` on each row that is not blank, from the first, until it fails. */
typedef bool row_visitor(struct sheet *sheet, void *context, struct error *error);
bool sheet_each_row(struct sheet *sheet, row_visitor *visit, void *context, struct error *error);

/* Letter case aside, and with a space or a hyphen as good as an underscore. */
bool heading_matches(const char *heading, const char *name);
size_t sheet_column(const struct sheet *sheet, const char *name);

/* Of the current row: "" if the column is NO_COLUMN, or the row ends before it. */
const char *sheet_cell(const struct sheet *sheet, size_t column);
