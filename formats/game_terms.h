/* The terms of a game as options and sweep files write them. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#include "formats/document.h"

enum { MAX_TREE_SIZE = 1000 }; /* of a solver's degree and depth */

/* How many agents share the tasks that name no tenant, where agents play. */
enum { USUAL_TENANT_COUNT = 8 };

/* By enum weight_kind; NULL past the last. */
const char *weight_name_at(size_t kind);

/* These return NULL if the text is good, and otherwise what would be right. */
const char *gain_parse(const char *text, int64_t *ppb);
const char *stop_parse(const char *text, uint64_t *quiet_trials);

json_t *document_gain(int64_t ppb);
json_t *document_stop(uint64_t quiet_trials);
