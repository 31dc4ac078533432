#include "sim/arrivals/queue.h"

struct vacancy {
    const struct waiting_queue *queue;
    const struct snapshot *node;
};

static sketch inverted(const struct waiting_queue *queue, const int64_t *amount_milli)
{
    return ~sizes_bulk(&queue->units, queue->cluster->resource_count, amount_milli).sketch;
}

void waiting_add(struct waiting_queue *queue, uint32_t task)
{
    const uint32_t place = (uint32_t)queue->tasks.count;
    vec_push(&queue->tasks, task);
    id_index_put(&queue->places, task, place);
    room_tree_set(&queue->demands, place,
                  inverted(queue, queue->cluster->tasks[task].demand_milli));
}

void waiting_remove(struct waiting_queue *queue, uint32_t task)
{
    const uint32_t place = id_index_get(&queue->places, task);
    id_index_remove(&queue->places, task);
    room_tree_set(&queue->demands, place, (sketch){0});
    queue->tasks.items[place] = NO_TASK;
    if (queue->places.count == 0)
        queue->tasks.count = 0;
}

static bool fills(const void *context, uint32_t place)
{
    const struct vacancy *vacancy = context;
    const struct waiting_queue *queue = vacancy->queue;
    return place < queue->tasks.count && queue->tasks.items[place] != NO_TASK &&
           snapshot_admit(vacancy->node, &queue->cluster->tasks[queue->tasks.items[place]]).kind ==
               REFUSAL_NONE;
}

uint32_t waiting_first_for(const struct waiting_queue *queue, const struct snapshot *node)
{
    if (queue->places.count == 0)
        return NO_TASK;
    const uint32_t place = room_tree_find(&queue->demands, inverted(queue, node->free_milli), NULL,
                                          fills, &(struct vacancy){queue, node});
    return place == NO_NODE ? NO_TASK : queue->tasks.items[place];
}

void waiting_free(struct waiting_queue *queue)
{
    vec_free(&queue->tasks);
    id_index_free(&queue->places);
    free(queue->demands.most);
}
