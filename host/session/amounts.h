/* Amounts of resources as people type them (cpu=8,memory=32Gi), and as documents show them. */
#pragma once

#include <jansson.h>

#include "proto/charter.h"

/* The words of a list that commas or spaces separate. A NULL text has none. */
char **words_split(struct arena *arena, const char *text, size_t *count);

struct amounts {
    size_t count;
    struct amount {
        const char *name, *value;
    } items[MAX_RESOURCES + 1]; /* a quota also counts tasks */
};

/* In all of these, errors start with `option`. A NULL text is an empty list. */
bool amounts_split(struct arena *arena, const char *option, const char *text,
                   struct amounts *amounts, struct error *error);
bool amount_parse(const char *option, struct amount amount, int64_t *milli, struct error *error);

/* Sets the entries, one for each of the pool's resources, that the text names. */
bool amounts_read(const char *option, const char *text, const wire_charter *terms, int64_t *milli,
                  struct error *error);

/* `quota`, which may be NULL, with the limits that the text names: tasks=20,cpu=none, or none for
 * all. It comes out NULL if no limit is left. */
bool quota_read(struct arena *arena, const char *text, const wire_charter *terms,
                wire_quota **quota, struct error *error);
bool price_read(const char *text, int64_t *price_micro, struct error *error);

/* Objects from name to number. A quota has only its limits. */
json_t *amounts_document(const wire_charter *terms, const int64_t *milli);
json_t *quota_document(const wire_charter *terms, const wire_quota *quota);
