/* Groups of tasks that stay together. Two that share a task are one, since a task has one node. */
#pragma once

#include "base/index.h"
#include "base/vec.h"

/* A zeroed one is empty. Names are borrowed. */
struct groups {
    struct name_index names;
    VEC(uint32_t) parents; /* beside the names: an earlier one that it was merged with, or itself */
};

void groups_merge(struct groups *groups, const char *first, const char *second);

/* The one name of all the groups that this was merged with. */
const char *groups_name(struct groups *groups, const char *name);

void groups_free(struct groups *groups);
