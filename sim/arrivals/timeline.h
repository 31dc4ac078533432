/* Who comes and goes when: what every engine replays, be it read from a trace or generated. */
#pragma once

#include "base/arena.h"
#include "base/vec.h"
#include "core/model.h"
#include "formats/inventory.h"

/* A task may come again after it has left. */
struct timeline_event {
    uint64_t at_ms;
    uint32_t task;
    bool arrives;
};

typedef VEC(struct timeline_event) event_list;

/* The time that is measured. What comes before it is a warm-up. It is never empty. */
struct window {
    uint64_t begin_ms, end_ms;
};

struct timeline {
    /* The inventory's machines, and weighed tasks that have no homes. A `together` group is one
     * task, with companions. */
    struct cluster cluster;
    VEC(struct task) tasks;
    VEC(uint32_t) rows;     /* for each task, the one in the inventory that it is a copy of */
    VEC(uint32_t) likeness; /* for each task, the first with the same demands and rules */
    event_list events;      /* in order of time, and none after the window */
    struct window window;
    uint64_t fleeting_count; /* tasks that end as they start, and so have no events */
    struct arena arena;
};

/* Gives a zeroed timeline the inventory's tasks, and no events yet. It refuses a task that no node
 * would take even when empty. The inventory is borrowed. The timeline is to be freed either way. */
bool timeline_open(struct timeline *timeline, const struct inventory *inventory,
                   struct error *error);

/* Adds a task like this one, and returns it. */
uint32_t timeline_copy_task(struct timeline *timeline, uint32_t task);

/* The events of a trace, from its first time to its last. A task is there from its start until
 * just before its end, so at any moment departures come first. Arrivals go in the file's order. */
void timeline_follow_trace(struct timeline *timeline, const struct inventory *inventory);

void timeline_free(struct timeline *timeline);
