/* Any bytes, as a name or a word that nodes.csv and tasks.csv read back unchanged. What would pass
 * MAX_NAME_BYTES is cut, and ends in `~` and a hash of the whole. */
#pragma once

#include "base/arena.h"

/* For a label or a group. Spaces, commas, semicolons, `%` and whatever cannot be printed
 * become %XX, as in a URL, so different texts give different words. */
const char *word_from(struct arena *arena, const char *text);

/* For a `ref`: the same, but never cut, so that it can be decoded. */
const char *whole_word_from(struct arena *arena, const char *text);

/* For a node, task, tenant or zone. Only what a cell would lose becomes %XX. */
const char *name_from(struct arena *arena, const char *text);

/* For a message: the same, but never cut. */
const char *printable_from(struct arena *arena, const char *text);
