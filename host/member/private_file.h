/* New files that only their owner may read. */
#pragma once

#include <stddef.h>

#include "base/error.h"

/* Whoever makes a thousand files can flush them all at once, or not at all if they are scratch. */
enum flush { FLUSH_NOW, FLUSH_LATER };

/* Never replaces a file, and leaves none behind if it fails. */
bool private_file_create(const char *path, const void *bytes, size_t size_bytes, enum flush flush,
                         struct error *error);

/* Puts a file, and its name in its folder, on the disk. */
bool private_file_flush(const char *path, struct error *error);
