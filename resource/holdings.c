#include "proto/codec.h"
#include "resource/state.h"

/* A node only admits; it is leaders that weigh, from snapshots. */
static struct task unweighed_task(const struct node *node, const wire_copy *copy)
{
    const wire_resident resident = copy_resident(copy);
    struct task task = resident_task(&resident, node->role.charter);
    task.weight = 1;
    return task;
}

struct holding *holding_add(struct node *node, const wire_copy *copy)
{
    struct holding *holding = alloc_zeroed(1, sizeof *holding);
    holding->standing = HOLDING_OWNED;
    holding->copy = codec_copy(&holding->arena, &copy->base);
    holding->task = unweighed_task(node, holding->copy);
    vec_push(&node->holdings, holding);
    presence_add(node, &holding->task);
    return holding;
}

void holding_drop(struct node *node, struct holding *holding)
{
    struct holding **slot = node->holdings.items;
    while (*slot != holding)
        slot++;
    vec_remove(&node->holdings, slot);
    presence_remove(node, &holding->task);
    arena_free(&holding->run.arena);
    arena_free(&holding->arena);
    free(holding);
}

struct holding *holding_find(const struct node *node, uint64_t copy)
{
    VEC_EACH(holding, &node->holdings)
        if ((*holding)->copy->id == copy)
            return *holding;
    return NULL;
}

struct snapshot holdings_snapshot(const struct node *node)
{
    struct snapshot snapshot =
        snapshot_empty(&node->machine, 0, node->role.charter->scales.resource_count);
    VEC_EACH(holding, &node->holdings)
        snapshot_reserve(&snapshot, &(*holding)->task);
    return snapshot;
}

wire_refusal holdings_admit(struct node *node, const wire_copy *copy)
{
    if (door_is_shut_to(node, copy->tenant))
        return node->door.is_closed ? WIRE__REFUSAL__STATE : WIRE__REFUSAL__BUSY;
    if (node->holdings.count >= MAX_NODE_TASKS)
        return WIRE__REFUSAL__ROOM;
    struct snapshot snapshot = holdings_snapshot(node);
    const struct task task = unweighed_task(node, copy);
    const struct refusal refusal = snapshot_admit(&snapshot, &task);
    snapshot_free(&snapshot);
    return refusal_on_wire(refusal);
}

void holding_save(struct node *node, const struct holding *holding)
{
    const wire_held *held = WIRE(held, .copy = (wire_copy *)holding->copy,
                                 .is_ending = holding->standing == HOLDING_ENDING);
    role_save(&node->role, RECORD_HELD, holding->copy->id, &held->base);
}

void holding_start(struct node *node, struct holding *holding)
{
    runs_reset(node, holding);
    role_order(&node->role, (struct workload_order){WORKLOAD_START, holding->copy});
}

/* Nothing starts it while a stop is under way, so the answer always means that it is dead now. */
void holding_stop(struct node *node, struct holding *holding)
{
    if (!holding->is_stopping)
        role_order(&node->role, (struct workload_order){WORKLOAD_STOP, holding->copy});
    holding->is_stopping = true;
    if (holding->copy->spec->work)
        runs_changed(node, holding->copy->tenant);
}
