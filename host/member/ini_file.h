/* INI files through inih, with line numbers, and with quoting so that any text fits.
 *
 * A key, a value or a word of a value may stand in double quotes. There, \xNN is any byte but
 * zero, and it is the way to write a quote, a backslash, ; and #, and in a key = and :. */
#pragma once

#include <stdint.h>

#include "base/arena.h"
#include "base/error.h"

enum { MAX_INI_LINE_BYTES = 8000 };

/* As they stand in the file, quotes included. */
struct ini_entry {
    const char *section, *key, *value;
    unsigned line;
};

/* The reader puts the file and the line before the error's message. */
typedef bool ini_visitor(void *context, const struct ini_entry *entry, struct error *error);

bool ini_read(const char *path, ini_visitor *visit, void *context, struct error *error);
/* The same, and each [heading] is an entry too, with no key or value, so that an empty section
 * shows. */
bool ini_read_with_headings(const char *path, ini_visitor *visit, void *context,
                            struct error *error);

/* A whole key or value, unquoted. NULL if its quoting is broken. */
char *ini_text(struct arena *arena, const char *written, struct error *error);

/* The same for the word at `*cursor`, which moves on to the next one or to the end. */
char *ini_word(struct arena *arena, const char **cursor, struct error *error);

/* How to write a key, and a value or a word of one, so that it reads back. */
const char *ini_quoted_key(struct arena *arena, const char *text);
const char *ini_quoted_value(struct arena *arena, const char *text);

/* Of 1ms or more. Returns NULL, or what is wrong with the value. */
const char *ini_time(const char *value, uint64_t *time_ms);
