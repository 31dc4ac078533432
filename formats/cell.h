/* The cells of a sheet's current row, as values. An empty cell, or NO_COLUMN, leaves the value as
 * it was. Every error names the file, line, column and text. */
#pragma once

#include "formats/numeral.h"
#include "formats/sheet.h"

/* For `return cell_refuse(...)`: the format says what is wrong with the text. */
__attribute__((format(printf, 4, 5))) void cell_format_error(const struct sheet *sheet,
                                                             size_t column, struct error *error,
                                                             const char *format, ...);
#define cell_refuse(...) (cell_format_error(__VA_ARGS__), error_false())

/* Lasts as long as the row. */
bool cell_name(const struct sheet *sheet, size_t column, const char **name, struct error *error);

bool cell_quantity(struct sheet *sheet, size_t column, int64_t *milli, struct error *error);
bool cell_money(struct sheet *sheet, size_t column, int64_t *micro, struct error *error);
/* A number of seconds, with no unit. */
bool cell_seconds(struct sheet *sheet, size_t column, int64_t *ms, struct error *error);
bool cell_count(struct sheet *sheet, size_t column, size_t *count, struct error *error);
bool cell_flag(const struct sheet *sheet, size_t column, bool *flag, struct error *error);

/* Does it look like a number, be it a good one or not? If so, adds the decimal mark that it shows.
 */
bool cell_is_numeric(struct sheet *sheet, size_t column, unsigned *decimal_marks);
