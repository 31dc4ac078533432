/* One object of the array that /cluster/resources returns. */
#pragma once

#include <jansson.h>

#include "base/error.h"
#include "base/numbers.h"

/* Checks that each field that we read has its type, so that the two below cannot fail. */
bool entry_check(const json_t *entry, struct error *error);

/* "" if it is absent. */
const char *entry_text(const json_t *entry, const char *field);

/* In thousandths; 0 if it is absent. */
int64_t entry_milli(const json_t *entry, const char *field);

bool entry_is(const json_t *entry, const char *field, const char *text);
