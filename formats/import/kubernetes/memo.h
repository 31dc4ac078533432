/* Jansson's parser, with a memory of what it has parsed lately. Replicas come one after another in
 * an export, and most of their fields are the same to the byte. A zeroed one is empty. */
#pragma once

#include <jansson.h>

struct memo {
    struct memo_slot *slots;
};

/* A new reference to a value that others may share, so it must not be changed; or NULL. */
json_t *memo_parse(struct memo *memo, const char *text, size_t size_bytes, json_error_t *fault);

void memo_free(struct memo *memo);
