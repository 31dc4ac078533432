/* CSV that a person will open in a spreadsheet, and not feed to a program. */
#pragma once

#include "formats/csv_writer.h"

/* Writes the headings after a byte order mark, without which Excel does not read UTF-8. */
struct csv_writer spreadsheet_begin(FILE *file, const char *headings);

/* A user's text, or NULL for none. It gets an apostrophe in front if it would be taken for a
 * formula or changed as a number or a date, or if it starts with one. */
void spreadsheet_name(struct csv_writer *writer, const char *name);
