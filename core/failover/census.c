#include "core/failover/census.h"

#include "base/index.h"
#include "core/bundle.h"

typedef VEC(struct unit) unit_list;

static uint64_t tags_likeness(struct tags tags)
{
    uint64_t sum = 0;
    for (size_t i = 0; i < tags.count; i++)
        sum += mix_pair(1, tags.items[i]);
    return sum;
}

static uint64_t mix_amounts(uint64_t hash, const int64_t *amount_milli, size_t resource_count)
{
    for (size_t r = 0; amount_milli && r < resource_count; r++)
        hash = mix_pair(hash, (uint64_t)amount_milli[r]);
    return hash;
}

static uint64_t task_likeness(const struct task *task, size_t resource_count)
{
    const uint64_t rules = tags_likeness(task->apart) + 3 * tags_likeness(task->needs);
    return mix_amounts(mix_amounts(rules, task->demand_milli, resource_count), task->largest_milli,
                       resource_count);
}

static uint64_t node_likeness(const struct snapshot *node)
{
    uint64_t hash = mix_pair(node->machine->state, tags_likeness(node->machine->labels));
    VEC_EACH(task, &node->residents)
        hash += tags_likeness((*task)->apart);
    VEC_EACH(task, &node->reserved)
        hash += tags_likeness((*task)->apart);
    hash = mix_amounts(hash, node->machine->task_limit_milli, node->resource_count);
    return mix_amounts(hash, node->free_milli, node->resource_count);
}

/* False for a node that is not on, or is overloaded. */
static bool gives_room(const struct snapshot *node)
{
    static const struct task nothing;
    return snapshot_admit(node, &nothing).kind == REFUSAL_NONE;
}

static bool has_companions(const struct membership *together, const struct task *task)
{
    return together && together[together[task->id].first].next != NO_TASK;
}

static void list_members(const struct membership *together, const struct snapshot *node,
                         const struct task *task, task_list *members)
{
    if (!has_companions(together, task)) {
        vec_push(members, task);
        return;
    }
    VEC_EACH(other, &node->residents)
        if (!(*other)->pinned && together[(*other)->id].first == together[task->id].first)
            vec_push(members, *other);
}

static void list_units(struct census *census, uint32_t position, unit_list *units)
{
    const struct membership *together = census->question->together;
    const struct snapshot *node = &census->question->nodes[position];
    struct id_index bundled = {0};
    task_list members = {0};
    VEC_EACH(resident, &node->residents) {
        const struct task *task = *resident;
        if (task->pinned)
            continue;
        if (has_companions(together, task)) {
            if (id_index_get(&bundled, together[task->id].first) != INDEX_NONE)
                continue;
            id_index_put(&bundled, together[task->id].first, 0);
            members.count = 0;
            list_members(together, node, task, &members);
            const struct task bundle = bundle_of(&members, &census->arena);
            task = arena_copy(&census->arena, &bundle, sizeof bundle);
        }
        vec_push(units, (struct unit){.task = task,
                                      .likeness = task_likeness(task, node->resource_count),
                                      .site = position,
                                      .resident = (uint32_t)(resident - node->residents.items)});
    }
    id_index_free(&bundled);
    vec_free(&members);
}

/* Any factors give sound proofs. These make the scarcest resource count most, and a little of the
 * demand in the divisor keeps the volumes small. */
static void choose_yardstick(struct census *census)
{
    enum { PRECISION = 16, DEMAND_PART = 64 };
    int128 room[MAX_RESOURCES] = {0}, most = 0;
    for (size_t r = 0; r < census->yardstick.resource_count; r++) {
        for (size_t u = 0; u < census->unit_count; u++) {
            const int64_t demand_milli = census->units[u].task->demand_milli[r];
            census->grain_milli[r] = common_divisor(demand_milli, census->grain_milli[r]);
            room[r] += demand_milli;
        }
        room[r] = 1 + room[r] / DEMAND_PART;
        for (size_t s = 0; s < census->site_count; s++)
            room[r] += census->sites[s].volume < 0 ? 0 : census->sites[s].node->free_milli[r];
        most = MAX(most, room[r]);
    }
    for (size_t r = 0; r < census->yardstick.resource_count; r++)
        if (census->grain_milli[r])
            census->yardstick.factor[r] = (int64_t)MIN(PRECISION * most / room[r], INT64_MAX);
}

static int site_order(const void *first, const void *second)
{
    const struct site *a = first, *b = second;
    if (a->volume != b->volume)
        return COMPARE(b->volume, a->volume);
    if (a->likeness != b->likeness)
        return COMPARE(a->likeness, b->likeness);
    if (a->domain_likeness != b->domain_likeness)
        return COMPARE(a->domain_likeness, b->domain_likeness);
    /* What is left to order is interchangeable. */
    return a->domain != b->domain ? COMPARE(a->domain, b->domain)
                                  : COMPARE(a->position, b->position);
}

static int unit_order(const void *first, const void *second)
{
    const struct unit *a = first, *b = second;
    if (a->volume != b->volume)
        return COMPARE(b->volume, a->volume);
    if (a->likeness != b->likeness)
        return COMPARE(a->likeness, b->likeness);
    return a->site != b->site ? COMPARE(a->site, b->site) : COMPARE(a->resident, b->resident);
}

static void order_sites(struct census *census)
{
    struct site *sites = census->sites;
    const size_t count = census->site_count;
    uint64_t *likenesses = arena_alloc(&census->arena, count, sizeof *likenesses);
    for (size_t u = 0; u < census->unit_count; u++)
        sites[census->units[u].site].likeness += mix64(census->units[u].likeness + 1);
    for (size_t s = 0; s < count; s++)
        likenesses[sites[s].domain] += mix64(sites[s].likeness);
    for (size_t s = 0; s < count; s++) {
        sites[s].domain_likeness = likenesses[sites[s].domain];
        if (sites[s].volume >= 0)
            sites[s].volume = volume_of(&census->yardstick, sites[s].node->free_milli);
    }
    qsort(sites, count, sizeof *sites, site_order);

    uint32_t *numbers = arena_alloc(&census->arena, count, sizeof *numbers); /* from one */
    for (size_t s = 0; s < count; s++) {
        if (!numbers[sites[s].domain])
            numbers[sites[s].domain] = (uint32_t)++census->domain_count;
        sites[s].domain = numbers[sites[s].domain] - 1;
    }
}

static void count_holders(struct id_index *holders, const task_list *tasks)
{
    VEC_EACH(task, tasks) {
        for (size_t i = 0; i < (*task)->apart.count; i++) {
            const uint32_t others = id_index_get(holders, (*task)->apart.items[i]);
            id_index_put(holders, (*task)->apart.items[i], others == INDEX_NONE ? 0 : others + 1);
        }
    }
}

static void order_units(struct census *census)
{
    uint32_t *site_at = arena_alloc(&census->arena, census->site_count, sizeof *site_at);
    struct id_index others = {0}; /* for each group, its members but one */
    for (uint32_t s = 0; s < census->site_count; s++) {
        site_at[census->sites[s].position] = s;
        count_holders(&others, &census->sites[s].node->residents);
        count_holders(&others, &census->sites[s].node->reserved);
    }
    for (size_t u = 0; u < census->unit_count; u++) {
        struct unit *unit = &census->units[u];
        unit->site = site_at[unit->site];
        unit->domain = census->sites[unit->site].domain;
        unit->volume = volume_of(&census->yardstick, unit->task->demand_milli);
        uint64_t rival_count = 0;
        for (size_t i = 0; i < unit->task->apart.count; i++)
            rival_count += id_index_get(&others, unit->task->apart.items[i]);
        unit->rival_count = (uint32_t)MIN(rival_count, census->site_count);
    }
    id_index_free(&others);
    qsort(census->units, census->unit_count, sizeof *census->units, unit_order);
}

void census_take(struct census *census, const struct failover_question *question)
{
    *census = (struct census){.question = question, .site_count = question->node_count};
    census->sites = arena_alloc(&census->arena, census->site_count, sizeof *census->sites);
    unit_list units = {0};
    vec_reserve(&units, census->site_count);
    for (uint32_t n = 0; n < census->site_count; n++) {
        const struct snapshot *node = &question->nodes[n];
        census->yardstick.resource_count = node->resource_count;
        census->sites[n] = (struct site){.volume = gives_room(node) ? 0 : -1,
                                         .node = node,
                                         .likeness = node_likeness(node),
                                         .position = n,
                                         .domain = question->domains ? question->domains[n] : n};
        list_units(census, n, &units);
    }
    census->units = units.items;
    census->unit_count = units.count;
    choose_yardstick(census);
    order_sites(census);
    order_units(census);
}

void census_free(struct census *census)
{
    free(census->units);
    arena_free(&census->arena);
}

size_t census_reach(const struct census *census, int128 volume)
{
    size_t low = 0, high = census->site_count;
    while (low < high) {
        const size_t middle = low + (high - low) / 2;
        if (census->sites[middle].volume >= volume)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void census_list_members(const struct census *census, const struct unit *unit, task_list *members)
{
    list_members(census->question->together, census->sites[unit->site].node, unit->task, members);
}

static void keep_rivals(struct snapshot *room, const task_list *tasks)
{
    VEC_EACH(task, tasks)
        if ((*task)->apart.count)
            vec_push(&room->reserved, *task);
}

struct snapshot site_room(const struct site *site)
{
    const struct snapshot *node = site->node;
    struct snapshot room = snapshot_empty(node->machine, node->id, node->resource_count);
    memcpy(room.free_milli, node->free_milli, sizeof room.free_milli);
    keep_rivals(&room, &node->residents);
    keep_rivals(&room, &node->reserved);
    return room;
}

bool task_covers(const struct task *first, const struct task *second, size_t resource_count)
{
    for (size_t r = 0; r < resource_count; r++)
        if (first->demand_milli[r] < second->demand_milli[r] ||
            task_largest_milli(first)[r] < task_largest_milli(second)[r])
            return false;
    return tags_cover(first->apart, second->apart) && tags_cover(first->needs, second->needs);
}

static int burden_order(const void *first, const void *second)
{
    const struct burden *a = first, *b = second;
    return a->amount != b->amount ? COMPARE(b->amount, a->amount) : COMPARE(a->domain, b->domain);
}

void burdens_sort(struct burden *burdens, size_t count)
{
    qsort(burdens, count, sizeof *burdens, burden_order);
}
