/* Every way to fill a node so that no other task fits. Where they are few, choosing among them is a
 * much tighter programme than placing tasks one by one. */
#pragma once

#include "base/vec.h"
#include "core/model.h"

struct load {
    uint32_t node;       /* that it was made for */
    size_t first, count; /* in `tasks` */
};

/* A zeroed one is empty. */
struct loads {
    VEC(struct load) all;
    VEC(uint32_t) tasks;
    uint64_t work;
};

/* Adds those of one node, knowing nothing of `together`. False once there are too many in all. */
bool loads_add(struct loads *loads, const struct cluster *cluster, uint32_t node);
void loads_free(struct loads *loads);
