/* One file that the user named. Like an output's, it appears whole or not at all. */
#pragma once

#include <stdio.h>

#include "base/error.h"

/* Could it be written, without replacing any of `inputs`, which ends with NULL? */
bool output_file_check(const char *path, const char *const *inputs, struct error *error);

typedef void file_printer(FILE *file, const void *content);

bool output_file_write(const char *path, file_printer *print, const void *content,
                       struct error *error);
