/* Tasks that wait for room, in the order in which they came. */
#pragma once

#include "base/index.h"
#include "core/arrivals/room_tree.h"
#include "core/snapshot.h"

/* It starts as {cluster, units}. */
struct waiting_queue {
    const struct cluster *cluster;
    struct unit_weights units;
    VEC(uint32_t) tasks; /* by place; NO_TASK where one has gone */
    struct id_index places;
    /* Sketches are inverted here, so that the search for enough room finds a small enough task. */
    struct room_tree demands;
};

void waiting_add(struct waiting_queue *queue, uint32_t task);
void waiting_remove(struct waiting_queue *queue, uint32_t task);

/* The first that the node admits, or NO_TASK. */
uint32_t waiting_first_for(const struct waiting_queue *queue, const struct snapshot *node);

void waiting_free(struct waiting_queue *queue);
