/* Questions about one placement of an inventory, answered in words. */
#pragma once

#include "core/snapshot.h"
#include "formats/inventory.h"

/* Texts last until it is closed. */
struct inquiry {
    const struct inventory *inventory;
    uint32_t *homes;
    struct snapshot *nodes;
    uint64_t nodes_asked; /* finding why one task has no node asks them all */
    task_list members;
    struct arena arena;
};

struct inquiry inquiry_open(const struct inventory *inventory, const uint32_t *homes);
void inquiry_close(struct inquiry *inquiry);

/* Quoted, for messages. */
const char *inquiry_task(struct inquiry *inquiry, size_t task);
const char *inquiry_node(struct inquiry *inquiry, size_t node);

enum among { AMONG_ALL_NODES, AMONG_NODES_IN_USE };

/* Why no other node would take the task and its `together` group, naming the one that comes
 * nearest. NULL if one would, and then `found` says which. */
const char *inquiry_obstacle(struct inquiry *inquiry, uint32_t task, enum among among,
                             uint32_t *found);

/* Why this node would not take the task alone; NULL if it would. */
const char *inquiry_refusal(struct inquiry *inquiry, uint32_t task, uint32_t node);

/* Changes the placement, whether or not the node would take the task. */
void inquiry_move(struct inquiry *inquiry, uint32_t task, uint32_t node);

/* Why the node's tasks would not all fit on others, naming one that is left over; NULL if they
 * would. */
const char *inquiry_crowding(struct inquiry *inquiry, uint32_t node, enum among among);

/* A rule that is broken: one for each node at most, and one for each group that is split. */
struct breach {
    uint32_t task;
    const char *rule; /* follows the task's name: is on node "a", whose state is off */
};
typedef VEC(struct breach) breach_list;

breach_list inquiry_breaches(struct inquiry *inquiry);
