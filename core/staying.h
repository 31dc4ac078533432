/* For searches that take tasks off their nodes and place them afresh. */
#pragma once

#include "core/snapshot.h"

/* As snapshot_admit, for a task that came from `home`, which may be NO_NODE. It may go back there
 * even if the node is cordoned, and must if it is pinned. */
static inline bool task_may_end_on(const struct snapshot *node, const struct task *task,
                                   uint32_t home)
{
    if (node->id != home && home != NO_NODE && task->pinned)
        return false;
    if (node->id != home || node->machine->state != NODE_CORDONED)
        return snapshot_admit(node, task).kind == REFUSAL_NONE;
    struct machine opened = *node->machine;
    opened.state = NODE_ON;
    struct snapshot asked = *node;
    asked.machine = &opened;
    return snapshot_admit(&asked, task).kind == REFUSAL_NONE;
}
