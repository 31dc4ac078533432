/* Parts of the cluster to pack the tasks into, chosen so that the rest makes a cheap reserve. */
#pragma once

#include "planner/reserve/safety.h"

struct confine {
    bool *allowed;        /* for each node */
    int128 packing_micro; /* a lower bound on the tasks alone, there */
    int128 spares_micro;  /* what the reserve would add */
};

typedef VEC(struct confine) confine_list;

/* For each size of node: no node above that size, and for each failure one that is set aside and is
 * as large. Small nodes need small spares, so it may pay to do without the large ones. The most
 * promising come first. `homes` says which tasks count. */
confine_list confines_by_size(const struct safety *safety, const uint32_t *homes);
void confines_free(confine_list *confines);

/* An equal share of each domain, so large that the nodes in use under `homes` are matched even
 * without the domains that fail. To be freed. */
bool *confine_by_domain(const struct safety *safety, const uint32_t *homes);
