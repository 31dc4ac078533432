/* Text files, in the encodings that editors and spreadsheets save. */
#pragma once

#include <stddef.h>

#include "base/error.h"

struct decoded {
    char *text;      /* UTF-8 with no byte order mark and no NUL inside; to be freed */
    bool is_guessed; /* it was not Unicode, and was read as Windows-1252 */
};

bool encoding_read_file(const char *path, struct decoded *decoded, struct error *error);

struct unicode_form {
    const char *name; /* for iconv */
    size_t mark_bytes;
};

/* For a file that is read in pieces: what its first bytes show, and UTF-8 if they show nothing.
 * Fails if it is an archive or a workbook. */
bool encoding_sniff(const char *path, const char *bytes, size_t size_bytes,
                    struct unicode_form *form, struct error *error);
