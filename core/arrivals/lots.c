#include "core/arrivals/lots.h"

#include "base/huge.h"

static uint64_t mix_amounts(uint64_t key, const int64_t *amount_milli, size_t count)
{
    for (size_t r = 0; amount_milli && r < count; r++)
        key = mix64(key + (uint64_t)amount_milli[r]);
    return key;
}

static uint64_t configuration_of(const struct look *look)
{
    const struct machine *machine = look->snapshot->machine;
    uint64_t key = mix64((uint64_t)machine->price_micro + 1);
    for (size_t i = 0; i < machine->labels.count; i++)
        key += mix_pair(machine->labels.items[i], 0);
    key = mix_amounts(key, machine->capacity_milli, look->snapshot->resource_count);
    key = mix_amounts(key, machine->task_limit_milli, look->snapshot->resource_count);
    for (size_t i = 0; i < look->type_count; i++) {
        const struct type_count *count = &look->types[i];
        key = configuration_with(key, count->type, (uint64_t)count->tasks + count->tokens);
    }
    return key;
}

const struct lot *lots_find(const struct lots *lots, uint32_t node)
{
    const uint32_t lot = node < lots->links.count ? lots->links.items[node].lot : INDEX_NONE;
    return lot == INDEX_NONE ? NULL : &lots->all.items[lot];
}

static uint32_t open_lot(struct lots *lots, const struct lot *lot, sketch room)
{
    if (lots->unused.count == 0) {
        vec_push(&lots->unused, (uint32_t)lots->all.count);
        huge_push(&lots->all, *lot);
    }
    const uint32_t id = lots->unused.items[--lots->unused.count];
    struct shelf *shelf = &lots->shelves[lot->shelf];
    lots->all.items[id] = *lot;
    lots->all.items[id].position = (uint32_t)shelf->lots.count;
    huge_push(&shelf->lots, (struct shelved){id, lot->first_node});
    huge_push(&shelf->rooms, room);
    id_index_put(&lots->by_key, lot->key, id);
    return id;
}

static void close_lot(struct lots *lots, uint32_t id)
{
    const struct lot *lot = &lots->all.items[id];
    struct shelf *shelf = &lots->shelves[lot->shelf];
    const struct shelved last = shelf->lots.items[--shelf->lots.count];
    shelf->lots.items[lot->position] = last;
    shelf->rooms.items[lot->position] = shelf->rooms.items[--shelf->rooms.count];
    lots->all.items[last.lot].position = lot->position;
    id_index_remove(&lots->by_key, lot->key);
    vec_push(&lots->unused, id);
}

void lots_add(struct lots *lots, uint32_t node, const struct look *look, const int64_t *room_milli,
              const struct bulk *room, bool goes_first)
{
    while (lots->links.count <= node)
        huge_push(&lots->links, (struct lot_link){.lot = INDEX_NONE});
    struct lot_link *links = lots->links.items;
    const uint64_t configuration = configuration_of(look);
    const uint64_t key = mix_amounts(configuration, room_milli, look->snapshot->resource_count);
    id_index_prefetch(&lots->by_key, key);
    id_index_put(&lots->stocks, configuration, lots_stock(lots, configuration) + 1);
    const uint32_t id = id_index_get(&lots->by_key, key);
    if (id == INDEX_NONE) {
        struct lot lot = {.key = key,
                          .configuration = configuration,
                          .price_micro = look->snapshot->machine->price_micro,
                          .room = room->weight,
                          .first_node = node,
                          .shelf = look->type_count ? room->grade : EMPTY_SHELF};
        memcpy(lot.room_milli, room_milli, look->snapshot->resource_count * sizeof *room_milli);
        links[node] = (struct lot_link){open_lot(lots, &lot, room->sketch), node, node};
        return;
    }
    const uint32_t first = lots->all.items[id].first_node, last = links[first].previous;
    links[node] = (struct lot_link){id, first, last};
    links[first].previous = links[last].next = node;
    if (goes_first)
        lots->all.items[id].first_node = node;
}

void lots_prefetch(const struct lots *lots, uint32_t node)
{
    const struct lot *lot = lots_find(lots, node);
    if (!lot)
        return;
    const struct lot_link *links = lots->links.items;
    __builtin_prefetch(&links[links[node].next]);
    __builtin_prefetch(&links[links[node].previous]);
    id_index_prefetch(&lots->by_key, lot->key);
    id_index_prefetch(&lots->stocks, lot->configuration);
}

void lots_prefetch_joined(const struct lots *lots, const struct lot *lot, uint32_t type,
                          const int64_t *demand_milli, size_t resource_count)
{
    if (!lot)
        return;
    int64_t room_milli[MAX_RESOURCES];
    for (size_t r = 0; r < resource_count; r++)
        room_milli[r] = lot->room_milli[r] - demand_milli[r];
    const uint64_t configuration = configuration_with(lot->configuration, type, 1);
    id_index_prefetch(&lots->stocks, configuration);
    id_index_prefetch(&lots->by_key, mix_amounts(configuration, room_milli, resource_count));
}

void lots_remove(struct lots *lots, uint32_t node)
{
    if (!lots_find(lots, node))
        return;
    struct lot_link *links = lots->links.items;
    const struct lot_link link = links[node];
    struct lot *lot = &lots->all.items[link.lot];
    const uint32_t stock = lots_stock(lots, lot->configuration);
    if (stock > 1)
        id_index_put(&lots->stocks, lot->configuration, stock - 1);
    else
        id_index_remove(&lots->stocks, lot->configuration);

    links[node].lot = INDEX_NONE;
    links[link.next].previous = link.previous;
    links[link.previous].next = link.next;
    if (link.next == node)
        close_lot(lots, link.lot);
    else if (lot->first_node == node)
        lot->first_node = link.next;
}

void lots_free(struct lots *lots)
{
    for (size_t s = 0; s < COUNT_OF(lots->shelves); s++) {
        vec_free(&lots->shelves[s].rooms);
        vec_free(&lots->shelves[s].lots);
    }
    vec_free(&lots->all);
    vec_free(&lots->unused);
    vec_free(&lots->links);
    id_index_free(&lots->by_key);
    id_index_free(&lots->stocks);
}
