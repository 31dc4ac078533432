/* A text file of any size, as UTF-8, a piece at a time. */
#pragma once

#include <iconv.h>
#include <stdio.h>

#include "base/error.h"

struct stream {
    const char *path;
    FILE *file;
    const char *encoding; /* NULL if it is UTF-8 already */
    iconv_t converter;
    char *raw, *converted;
    size_t raw_bytes;  /* read, and not yet handed out */
    bool is_malformed; /* it ended early, at what is no character of its encoding */
};

/* It is to be closed either way. */
bool stream_open(struct stream *stream, const char *path, struct error *error);
void stream_close(struct stream *stream);

/* The piece is followed by a NUL, and lasts until the next. It is empty at the end of the file. */
bool stream_next(struct stream *stream, const char **piece, size_t *size_bytes,
                 struct error *error);
