#include "core/arrivals/view.h"

#include "base/huge.h"

struct chooser *chooser_new(const struct policy *policy, const struct scales *scales, uint64_t seed)
{
    struct chooser *chooser = alloc_zeroed(1, sizeof *chooser);
    chooser->policy = *policy;
    chooser->units = sizes_units(scales);
    chooser->resource_count = scales->resource_count;
    chooser->rng = rng_from_seed(seed);
    return chooser;
}

static void chooser_free(struct chooser *chooser)
{
    VEC_EACH(seen, &chooser->nodes)
        vec_free(&seen->holdings);
    VEC_EACH(list, &chooser->holders)
        vec_free(list);
    vec_free(&chooser->nodes);
    vec_free(&chooser->holders);
    vec_free(&chooser->powers);
    vec_free(&chooser->offered);
    vec_free(&chooser->offered_nodes);
    lots_free(&chooser->lots);
    free(chooser->in_use.most);
}

void chooser_destroy(struct chooser **chooser)
{
    if (*chooser)
        chooser_free(*chooser);
    free(*chooser);
    *chooser = NULL;
}

uint32_t chooser_type(const struct chooser *chooser, const struct task *task)
{
    return sizes_type(&chooser->units, chooser->resource_count, task->demand_milli);
}

size_t chooser_configuration_count(const struct chooser *chooser)
{
    return chooser->lots.stocks.count;
}

void chooser_prefetch_records(const struct chooser *chooser, uint32_t node)
{
    __builtin_prefetch(&chooser->nodes.items[node]);
    if (node < chooser->lots.links.count)
        __builtin_prefetch(&chooser->lots.links.items[node]);
    if (chooser->hosts.nodes) {
        __builtin_prefetch(&chooser->hosts.nodes[node]);
        __builtin_prefetch(&chooser->hosts.nodes[node].free_milli[2]);
        __builtin_prefetch(&chooser->hosts.tallies[node]);
        __builtin_prefetch(&chooser->hosts.tallies[node].held_milli[2]);
    }
}

void chooser_prefetch(const struct chooser *chooser, uint32_t node)
{
    chooser_prefetch_records(chooser, node);
    if (chooser->hosts.nodes) {
        const task_list *residents = &chooser->hosts.nodes[node].residents;
        const struct tally *tally = &chooser->hosts.tallies[node];
        if (residents->count)
            __builtin_prefetch(vec_last(residents));
        __builtin_prefetch(residents->items);
        __builtin_prefetch(tally->types.items);
        __builtin_prefetch(tally->tokens.items);
    }
    lots_prefetch(&chooser->lots, node);
}

static void list_holder(struct chooser *chooser, uint32_t node, uint32_t type)
{
    while (chooser->holders.count <= type)
        vec_push(&chooser->holders, (holder_list){0});
    holder_list *list = &chooser->holders.items[type];
    vec_push(&chooser->nodes.items[node].holdings, (struct holding){type, (uint32_t)list->count});
    vec_push(list, node);
}

static void unlist_holder(struct chooser *chooser, struct holding holding)
{
    holder_list *list = &chooser->holders.items[holding.type];
    const uint32_t last = list->items[--list->count];
    list->items[holding.position] = last;
    VEC_EACH(moved, &chooser->nodes.items[last].holdings)
        if (moved->type == holding.type)
            moved->position = holding.position;
}

static void set_in_use(struct chooser *chooser, uint32_t node, sketch room)
{
    if (chooser->policy.preference != PREFER_TIGHTEST)
        room_tree_set(&chooser->in_use, node, room);
}

void chooser_forget(struct chooser *chooser, uint32_t node)
{
    if (node >= chooser->nodes.count || !chooser->nodes.items[node].snapshot)
        return;
    struct seen *seen = &chooser->nodes.items[node];
    VEC_EACH(holding, &seen->holdings)
        unlist_holder(chooser, *holding);
    seen->holdings.count = 0;
    chooser->task_count -= seen->task_count;
    chooser->cost_micro -= seen->cost_micro;
    seen->task_count = 0;
    seen->cost_micro = 0;
    seen->snapshot = NULL;
    lots_remove(&chooser->lots, node);
    set_in_use(chooser, node, (sketch){0});
}

void chooser_see(struct chooser *chooser, uint32_t node, const struct look *look)
{
    while (chooser->nodes.count <= node)
        huge_push(&chooser->nodes, (struct seen){0});
    struct seen *seen = &chooser->nodes.items[node];
    const bool was_in_use = seen->task_count > 0 || seen->holdings.count > 0;
    chooser_forget(chooser, node);
    seen->snapshot = look->snapshot;
    for (size_t i = 0; i < look->type_count; i++) {
        seen->task_count += look->types[i].tasks;
        if (look->types[i].tokens)
            list_holder(chooser, node, look->types[i].type);
    }
    seen->cost_micro = seen->task_count ? look->snapshot->machine->price_micro : 0;
    chooser->task_count += seen->task_count;
    chooser->cost_micro += seen->cost_micro;
    if (look->snapshot->machine->state != NODE_ON)
        return;

    int64_t room_milli[MAX_RESOURCES];
    for (size_t r = 0; r < chooser->resource_count; r++) {
        const int64_t held_milli = look->held_milli ? look->held_milli[r] : 0;
        room_milli[r] = look->snapshot->free_milli[r] - held_milli;
    }
    const struct bulk room = sizes_bulk(&chooser->units, chooser->resource_count, room_milli);
    /* The node that changed last is the next to be used, so that idle ones can stay off. */
    lots_add(&chooser->lots, node, look, room_milli, &room, was_in_use || look->type_count);
    if (look->type_count)
        set_in_use(chooser, node, room.sketch);
}
