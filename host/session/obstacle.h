/* Why a node of a live pool cannot be emptied, in the words that `plan` uses. */
#pragma once

#include "proto/excerpt.h"

/* The node is the excerpt's first, and its snapshot should spell its tags. */
const char *obstacle_to_drain(const struct excerpt *excerpt, const struct charter *charter,
                              struct arena *arena);

/* A name that came from a node, fit to be shown and to go into JSON. */
const char *obstacle_task_name(const wire_resident *resident, struct arena *arena);
