#include "planner/proof/covering.h"

#include <assert.h>

#include "base/index.h"
#include "planner/kinds.h"

enum { GROUP_BITS = 64, SEEN_ONCE = GROUP_BITS };

/* Forgetting a group only allows more loads, so the bound stays valid. */
static struct id_index number_groups(const struct cluster *cluster)
{
    struct id_index bits = {0};
    uint32_t used = 0;
    for (size_t t = 0; t < cluster->task_count && used < GROUP_BITS; t++) {
        const struct tags groups = cluster->tasks[t].apart;
        for (size_t i = 0; i < groups.count && used < GROUP_BITS; i++) {
            const uint32_t known = id_index_get(&bits, groups.items[i]);
            if (known >= SEEN_ONCE)
                id_index_put(&bits, groups.items[i], known == SEEN_ONCE ? used++ : SEEN_ONCE);
        }
    }
    return bits;
}

static uint64_t group_mask(const struct id_index *bits, struct tags groups)
{
    uint64_t mask = 0;
    for (size_t i = 0; i < groups.count; i++) {
        const uint32_t bit = id_index_get(bits, groups.items[i]);
        if (bit < GROUP_BITS)
            mask |= UINT64_C(1) << bit;
    }
    return mask;
}

static uint64_t item_hash(const struct item *item, size_t resource_count)
{
    uint64_t hash = item->apart;
    for (size_t r = 0; r < resource_count; r++)
        hash = mix_pair(hash, (uint64_t)item->task->demand_milli[r]);
    for (size_t i = 0; i < item->task->needs.count; i++)
        hash += mix64(item->task->needs.items[i] + 1);
    return hash;
}

static bool items_alike(const struct item *a, const struct item *b, size_t resource_count)
{
    const struct task *first = a->task, *second = b->task;
    return a->apart == b->apart &&
           !memcmp(first->demand_milli, second->demand_milli, resource_count * sizeof(int64_t)) &&
           tags_cover(first->needs, second->needs) && tags_cover(second->needs, first->needs);
}

static uint32_t add_item(struct covering *covering, struct id_index *by_hash, struct item item)
{
    const size_t resource_count = covering->cluster->resource_count;
    const uint64_t hash = item_hash(&item, resource_count);
    uint32_t known = id_index_get(by_hash, hash);
    if (known >= covering->items.count ||
        !items_alike(&item, &covering->items.items[known], resource_count)) {
        known = (uint32_t)covering->items.count;
        id_index_put(by_hash, hash, known);
        vec_push(&covering->items, item);
    }
    covering->items.items[known].count++;
    for (size_t r = 0; r < resource_count; r++)
        covering->market.wanted[r] += item.task->demand_milli[r];
    return known;
}

/* What pinned tasks leave of a node. */
struct remainder {
    uint64_t apart;
    int64_t room_milli[];
};

static void hold_node(struct covering *covering, struct remainder **remainder, uint32_t node,
                      struct item pinned)
{
    const struct machine *machine = &covering->cluster->machines[node];
    const size_t resource_count = covering->cluster->resource_count;
    if (!*remainder) {
        const size_t room_bytes = resource_count * sizeof(int64_t);
        *remainder = arena_alloc(&covering->arena, 1, sizeof **remainder + room_bytes);
        memcpy((*remainder)->room_milli, machine->capacity_milli, room_bytes);
        covering->held_cost_micro += machine->price_micro;
    }
    (*remainder)->apart |= pinned.apart;
    int64_t *room_milli = (*remainder)->room_milli;
    for (size_t r = 0; r < resource_count; r++)
        room_milli[r] = MAX(room_milli[r] - pinned.task->demand_milli[r], 0);
}

static void gather_items(struct covering *covering, const uint32_t *placement,
                         struct remainder **remainders)
{
    const struct cluster *cluster = covering->cluster;
    struct id_index bits = number_groups(cluster), by_hash = {0};
    for (size_t t = 0; t < cluster->task_count; t++) {
        const struct item item = {&cluster->tasks[t], 0,
                                  group_mask(&bits, cluster->tasks[t].apart)};
        const uint32_t home = cluster->homes[t];
        covering->item_of_task[t] = NO_ITEM;
        if (placement && placement[t] == NO_NODE)
            continue;
        if (item.task->pinned && home != NO_NODE)
            hold_node(covering, &remainders[home], home, item);
        else
            covering->item_of_task[t] = add_item(covering, &by_hash, item);
    }
    id_index_free(&bits);
    id_index_free(&by_hash);
}

static uint32_t add_offer(struct covering *covering, uint32_t node,
                          const struct remainder *remainder)
{
    const struct machine *machine = &covering->cluster->machines[node];
    const struct offer offer = remainder
                                   ? (struct offer){remainder->room_milli, 0}
                                   : (struct offer){machine->capacity_milli, machine->price_micro};
    for (size_t r = 0; r < covering->cluster->resource_count; r++) {
        assert(offer.capacity_milli[r] >= 0);
        covering->largest_milli[r] = MAX(covering->largest_milli[r], offer.capacity_milli[r]);
    }
    vec_push(&covering->market.offers, offer);
    vec_push(&covering->terms, (struct terms){node, remainder ? remainder->apart : 0});
    return (uint32_t)covering->terms.count - 1;
}

static void gather_offers(struct covering *covering, struct remainder *const *remainders)
{
    const struct cluster *cluster = covering->cluster;
    const struct kinds kinds = kinds_of(cluster);
    uint32_t *offer_of_kind = alloc_resize(NULL, kinds.count, sizeof *offer_of_kind);
    memset(offer_of_kind, 0xff, kinds.count * sizeof *offer_of_kind);
    for (uint32_t n = 0; n < cluster->machine_count; n++) {
        const enum node_state state = cluster->machines[n].state;
        uint32_t own = NO_OFFER;
        uint32_t *offer =
            state == NODE_ON && !remainders[n] ? &offer_of_kind[kinds.of_machine[n]] : &own;
        if (state == NODE_ON || state == NODE_CORDONED) {
            if (*offer == NO_OFFER)
                *offer = add_offer(covering, n, remainders[n]);
            covering->market.offers.items[*offer].count++;
        }
        covering->offer_of_node[n] = *offer;
    }
    free(offer_of_kind);
    free(kinds.of_machine);
}

struct covering covering_of(const struct cluster *cluster, const uint32_t *placement)
{
    struct covering covering = {cluster, .market.resource_count = cluster->resource_count};
    covering.item_of_task = arena_alloc(&covering.arena, cluster->task_count, sizeof(uint32_t));
    covering.offer_of_node = arena_alloc(&covering.arena, cluster->machine_count, sizeof(uint32_t));
    struct remainder **remainders = alloc_zeroed(cluster->machine_count, sizeof *remainders);
    gather_items(&covering, placement, remainders);
    gather_offers(&covering, remainders);
    free(remainders);
    return covering;
}

void covering_free(struct covering *covering)
{
    vec_free(&covering->items);
    vec_free(&covering->market.offers);
    vec_free(&covering->terms);
    arena_free(&covering->arena);
}

struct supply {
    int64_t holds, price_micro, count;
};

static int best_value_first(const void *first, const void *second)
{
    const struct supply *a = first, *b = second;
    return COMPARE((int128)a->price_micro * b->holds, (int128)b->price_micro * a->holds);
}

int128 covering_cost_micro(const struct covering *covering, int128 worth, const int64_t *holds)
{
    struct supply *supplies = alloc_resize(NULL, covering->market.offers.count, sizeof *supplies);
    size_t count = 0;
    for (size_t k = 0; k < covering->market.offers.count; k++) {
        const struct offer *offer = &covering->market.offers.items[k];
        if (holds[k] > 0)
            supplies[count++] =
                (struct supply){holds[k], offer->price_micro, (int64_t)offer->count};
    }
    qsort(supplies, count, sizeof *supplies, best_value_first);
    int128 cost_micro = 0;
    for (const struct supply *supply = supplies; supply < supplies + count; supply++) {
        const int128 whole = MIN(worth / supply->holds, supply->count);
        cost_micro += whole * supply->price_micro;
        worth -= whole * supply->holds;
        if (whole < supply->count) {
            cost_micro += (worth * supply->price_micro + supply->holds - 1) / supply->holds;
            break;
        }
    }
    free(supplies);
    return cost_micro;
}
