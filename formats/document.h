/* The JSON documents that commands produce. */
#pragma once

#include <jansson.h>

#include "base/numbers.h"

/* The value of `format`. It rises only when a field changes its meaning or goes away. */
enum { DOCUMENT_FORMAT = 1 };

/* An object that holds `format` and `version`. */
json_t *document_new(void);

/* These take over the value. Texts must be UTF-8. */
void document_set(json_t *object, const char *key, json_t *value);
void document_append(json_t *array, json_t *value);

json_t *document_count(uint64_t count);
/* Prints as the exact decimal, up to 15 significant digits. */
json_t *document_money(int128 micro);
/* To six places; null if the second is zero. */
json_t *document_ratio(int128 first, int128 second);
/* To the microsecond. */
json_t *document_seconds(double seconds);
/* In UTC, to the second: 2026-11-05T14:00:00Z. */
json_t *document_time(uint64_t unix_ms);

/* Indented, with a newline at the end; to be freed. */
char *document_text(const json_t *document);
