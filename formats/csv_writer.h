/* Writes the plainest CSV: UTF-8, commas, LF, and quotes only where a cell needs them. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "base/error.h"

struct csv_writer {
    FILE *file;
    char *path;
    bool in_row;
};

bool csv_writer_open(struct csv_writer *writer, const char *folder, const char *name,
                     struct error *error);

/* These add to the current row. A failure to write shows when the file is closed. */
void csv_writer_text(struct csv_writer *writer, const char *text);
void csv_writer_count(struct csv_writer *writer, uint64_t count);
void csv_writer_end_row(struct csv_writer *writer);
/* These texts, and the end of the row. */
void csv_writer_row(struct csv_writer *writer, const char *const *texts, size_t count);

/* The file is on the disk when this returns true. */
bool csv_writer_close(struct csv_writer *writer, struct error *error);
