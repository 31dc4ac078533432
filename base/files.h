/* Whole files and folders. */
#pragma once

#include <stddef.h>
#include <sys/types.h>

#include "base/error.h"

/* The contents followed by a NUL, to be freed; NULL on failure. Pipes work too. A file that
 * cannot be opened, or that is larger than `limit_bytes`, is bad input. */
char *file_read(const char *path, size_t limit_bytes, size_t *size_bytes, struct error *error);

/* All or nothing, and on the disk before it returns. */
bool file_replace(const char *path, const void *bytes, size_t size_bytes, mode_t mode,
                  struct error *error);

/* A file's contents, and its name in its folder, each survive a power cut only once flushed. On
 * failure, errno says why. */
bool file_flush(const char *path);
bool file_flush_name(const char *path);

/* Such as ".csv", in either case. */
bool file_has_extension(const char *path, const char *extension);

/* Makes the missing parents too. A folder that is there already is left as it is. */
bool folder_make(const char *path, mode_t mode, struct error *error);

/* A new private folder under TMPDIR, whose path is to be freed; NULL on failure. */
char *folder_make_temporary(const char *prefix, struct error *error);

/* Removes a folder and all in it, without following links. */
bool folder_remove(const char *path, struct error *error);
