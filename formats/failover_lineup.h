/* An inventory's nodes, ready for a failover question. Nodes, residents, labels and groups are put
 * in the order of their names, so that nothing in the answer depends on the order of the rows. */
#pragma once

#include "core/failover/failover.h"
#include "formats/inventory.h"

struct lineup {
    struct snapshot *nodes; /* their ids and their tasks' are the inventory's */
    size_t node_count;
    uint32_t *zones; /* for each of those, its domain; a node with no zone has one of its own */
    size_t zoneless_count;
    struct arena arena;
};

struct lineup lineup_of(const struct inventory *inventory);
void lineup_free(struct lineup *lineup);
