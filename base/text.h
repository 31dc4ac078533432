/* Checks on users' text, and a safe way to show it. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include "base/arena.h"

enum { MAX_NAME_BYTES = 253 };

/* Reads one character of strict UTF-8, and returns its length in bytes; 0 if it is malformed. */
size_t text_decode(const char *text, size_t size_bytes, uint32_t *code_point);

bool text_is_utf8(const char *text, size_t size_bytes);

/* UTF-8 with no control characters. */
bool text_is_printable(const char *text);

/* UTF-8 of 1 to MAX_NAME_BYTES, with no control characters. */
bool text_is_name(const char *text);

/* For messages: in double quotes, cut short if long, with control and stray bytes escaped.
 * `text_quoted(name).text` lasts to the end of the full expression. */
struct quoted {
    char text[96];
};
struct quoted text_quoted(const char *text);

/* For a command that the user is told to type: one word to a POSIX shell, quoted if need be. */
const char *text_shell_word(struct arena *arena, const char *text);

/* Of the names that a function lists before it returns NULL: the position of one, in either case,
 * and all of them as "a, b or c". */
bool text_find_choice(const char *(*name_at)(size_t), const char *text, size_t *position);
const char *text_choices(struct arena *arena, const char *(*name_at)(size_t));
