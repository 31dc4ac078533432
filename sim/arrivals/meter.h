/* The accounts of one replay. An engine reports what happens, in order of time, and the meter works
 * out every figure. A `together` group counts as all of its tasks. */
#pragma once

#include "sim/arrivals/gauge.h"

/* Of what happens within the window, its last moment included. */
struct meter_counts {
    uint64_t arrivals;
    uint64_t refusals; /* arrivals that no node had room for, when they came */
    uint64_t unplaced; /* those that never got a node */
    uint64_t moves, migrations;
    uint64_t longest_wait_ms;
};

struct meter {
    const struct timeline *timeline;
    struct gauge cost_micro, nodes_micro, waiting_micro; /* the last two count millionths */
    struct meter_counts counts;
    event_list running; /* when tasks truly began and ceased to run */
    bool has_waited;    /* so that differs from the timeline's events */

    struct metered_task {
        uint64_t came_ms;
        uint32_t node;
        bool is_waiting;
    } * tasks;
    uint32_t *task_counts; /* by node */
};

void meter_open(struct meter *meter, const struct timeline *timeline);

/* A task comes, and waits until it is placed or leaves. */
void meter_arrive(struct meter *meter, uint64_t now_ms, uint32_t task);
/* Once at most for each arrival. */
void meter_refuse(struct meter *meter, uint32_t task);
/* On its first node, or by a migration on another. */
void meter_place(struct meter *meter, uint64_t now_ms, uint32_t task, uint32_t node);
void meter_leave(struct meter *meter, uint64_t now_ms, uint32_t task);
/* A deal, whose migrations are reported one by one. */
void meter_count_move(struct meter *meter, uint64_t now_ms);

/* Ends the window. The gauges can then be read. */
void meter_close(struct meter *meter);
void meter_free(struct meter *meter);

/* NO_NODE while it waits, or is not there. */
static inline uint32_t meter_node_of(const struct meter *meter, uint32_t task)
{
    return meter->tasks[task].node;
}
