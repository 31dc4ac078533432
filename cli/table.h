/* Aligned text for people, and the choice between that and JSON. */
#pragma once

#include <jansson.h>
#include <stdbool.h>

#include "base/arena.h"
#include "base/vec.h"

enum { MAX_TABLE_COLUMNS = 8 };

struct table {
    const char *alignment; /* a letter for each column: l or r */
    bool has_heading;      /* the first row */
    VEC(const char *) cells;
    struct arena arena;
};

/* Adds the next cell; rows fill from left to right. */
__attribute__((format(printf, 2, 3))) void table_cell(struct table *table, const char *format, ...);

/* Adds a whole row: a text for each column. */
void table_headings(struct table *table, const char *const *headings);

/* Prints to standard output, and frees the cells. */
void table_print(struct table *table);

/* A document's number, as the JSON shows it but never with an exponent. `.text` lasts to the end
 * of the full expression. */
struct figure {
    char text[48];
};
struct figure figure_of(const json_t *object, const char *key);

/* Zero or empty if there is none. */
double number_of(const json_t *object, const char *key);
size_t count_of(const json_t *object, const char *key);
const char *text_of(const json_t *object, const char *key);

/* Prints a command's document: as JSON, or through `print_table`. */
void document_print(const json_t *document, bool as_json, void (*print_table)(const json_t *));
