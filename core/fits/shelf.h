/* A placement in the making, as the heuristics share it. */
#pragma once

#include "core/fits/fits.h"

struct shelf_task {
    int64_t size;
    uint32_t id, host;
};

struct shelf {
    struct shelf_task *tasks; /* in the order that the heuristic wants */
    int64_t *room;
    size_t task_count, host_count;
};

/* NO_NODE takes the task off. */
static inline void shelf_put(struct shelf *shelf, struct shelf_task *task, uint32_t host)
{
    if (task->host != NO_NODE)
        shelf->room[task->host] += task->size;
    if (host != NO_NODE)
        shelf->room[host] -= task->size;
    task->host = host;
}
