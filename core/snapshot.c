#include "core/snapshot.h"

#include <assert.h>

struct snapshot snapshot_empty(const struct machine *machine, uint32_t id, size_t resource_count)
{
    struct snapshot node = {.machine = machine, .id = id, .resource_count = resource_count};
    memcpy(node.free_milli, machine->capacity_milli, sizeof node.free_milli);
    return node;
}

static task_list list_copy(const task_list *list)
{
    task_list copy = {0};
    VEC_EACH(task, list)
        vec_push(&copy, *task);
    return copy;
}

struct snapshot snapshot_copy(const struct snapshot *node)
{
    struct snapshot copy = *node;
    copy.residents = list_copy(&node->residents);
    copy.reserved = list_copy(&node->reserved);
    return copy;
}

void snapshot_free(struct snapshot *node)
{
    vec_free(&node->residents);
    vec_free(&node->reserved);
}

static bool list_holds_group(const task_list *list, struct tags groups)
{
    VEC_EACH(task, list)
        if (tags_overlap((*task)->apart, groups))
            return true;
    return false;
}

static struct refusal check_size(const struct snapshot *node, const struct task *task)
{
    const int64_t *limit_milli = node->machine->task_limit_milli;
    const int64_t *size_milli = task->largest_milli ? task->largest_milli : task->demand_milli;
    for (uint32_t r = 0; limit_milli && r < node->resource_count; r++)
        if (size_milli[r] > limit_milli[r])
            return (struct refusal){REFUSAL_SIZE, r, size_milli[r] - limit_milli[r]};
    return (struct refusal){.kind = REFUSAL_NONE};
}

struct refusal snapshot_admit(const struct snapshot *node, const struct task *task)
{
    if (node->machine->state != NODE_ON)
        return (struct refusal){.kind = REFUSAL_STATE};
    if (task->needs.count && !tags_cover(node->machine->labels, task->needs))
        return (struct refusal){.kind = REFUSAL_NEEDS};
    const struct refusal size = check_size(node, task);
    if (size.kind != REFUSAL_NONE)
        return size;
    if (task->apart.count && (list_holds_group(&node->residents, task->apart) ||
                              list_holds_group(&node->reserved, task->apart)))
        return (struct refusal){.kind = REFUSAL_APART};
    for (uint32_t r = 0; r < node->resource_count; r++)
        if (task->demand_milli[r] > node->free_milli[r])
            return (struct refusal){REFUSAL_ROOM, r, task->demand_milli[r] - node->free_milli[r]};
    return (struct refusal){.kind = REFUSAL_NONE};
}

struct refusal snapshot_breach(const struct snapshot *node, const struct task *resident)
{
    if (node_must_empty(node->machine->state))
        return (struct refusal){.kind = REFUSAL_STATE};
    if (!tags_cover(node->machine->labels, resident->needs))
        return (struct refusal){.kind = REFUSAL_NEEDS};
    const struct refusal size = check_size(node, resident);
    if (size.kind != REFUSAL_NONE)
        return size;
    if (snapshot_rival(node, resident))
        return (struct refusal){.kind = REFUSAL_APART};
    for (uint32_t r = 0; r < node->resource_count; r++)
        if (node->free_milli[r] < 0 && resident->demand_milli[r] > 0)
            return (struct refusal){REFUSAL_ROOM, r, -node->free_milli[r]};
    return (struct refusal){.kind = REFUSAL_NONE};
}

const struct task *snapshot_rival(const struct snapshot *node, const struct task *task)
{
    for (size_t i = 0; task->apart.count && i < node->residents.count; i++) {
        const struct task *other = node->residents.items[i];
        if (other != task && tags_overlap(other->apart, task->apart))
            return other;
    }
    return NULL;
}

static void take_room(struct snapshot *node, const struct task *task)
{
    for (size_t r = 0; r < node->resource_count; r++)
        node->free_milli[r] -= task->demand_milli[r];
}

void snapshot_add(struct snapshot *node, const struct task *task)
{
    vec_push(&node->residents, task);
    node->weight += task->weight;
    take_room(node, task);
}

void snapshot_reserve(struct snapshot *node, const struct task *task)
{
    vec_push(&node->reserved, task);
    take_room(node, task);
}

static const struct task **find_resident(const struct snapshot *node, const struct task *task)
{
    VEC_EACH(resident, &node->residents)
        if (*resident == task)
            return resident;
    return NULL;
}

bool snapshot_hosts(const struct snapshot *node, const struct task *task)
{
    return find_resident(node, task) != NULL;
}

void snapshot_remove(struct snapshot *node, const struct task *task)
{
    const struct task **resident = find_resident(node, task);
    assert(resident);
    vec_remove(&node->residents, resident);
    node->weight -= task->weight;
    for (size_t r = 0; r < node->resource_count; r++)
        node->free_milli[r] += task->demand_milli[r];
}

struct snapshot *snapshots_new(const struct cluster *cluster)
{
    return snapshots_placed(cluster, cluster->homes);
}

struct snapshot *snapshots_placed(const struct cluster *cluster, const uint32_t *placement)
{
    struct snapshot *nodes = alloc_zeroed(cluster->machine_count, sizeof *nodes);
    for (uint32_t n = 0; n < cluster->machine_count; n++)
        nodes[n] = snapshot_empty(&cluster->machines[n], n, cluster->resource_count);
    for (size_t t = 0; t < cluster->task_count; t++)
        if (placement[t] != NO_NODE)
            snapshot_add(&nodes[placement[t]], &cluster->tasks[t]);
    return nodes;
}

void snapshots_destroy(struct snapshot **nodes, size_t count)
{
    for (size_t n = 0; *nodes && n < count; n++)
        snapshot_free(&(*nodes)[n]);
    free(*nodes);
    *nodes = NULL;
}
