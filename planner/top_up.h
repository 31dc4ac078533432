/* --min-nodes */
#pragma once

#include "base/numbers.h"
#include "core/model.h"

/* Marks more nodes as kept, the cheapest first, until there are `min_nodes`. Returns what the
 * cheapest so many of all would cost, which is a lower bound. */
int128 top_up_nodes(const struct cluster *cluster, bool *kept, size_t min_nodes);

/* Every node, the cheapest first; to be freed. */
uint32_t *nodes_by_price(const struct cluster *cluster);
