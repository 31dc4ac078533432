#include "formats/failover_lineup.h"

static int by_name(const void *first, const void *second, void *names)
{
    const char *const *texts = ((const struct name_index *)names)->names.items;
    return strcmp(texts[*(const uint32_t *)first], texts[*(const uint32_t *)second]);
}

static int task_by_name(const void *first, const void *second, void *names)
{
    return by_name(&(*(const struct task *const *)first)->id,
                   &(*(const struct task *const *)second)->id, names);
}

/* For each name, how many come before it. */
static uint32_t *ranks_of(const struct name_index *names, struct arena *arena)
{
    const size_t count = names->names.count;
    uint32_t *order = arena_alloc(arena, 2 * count, sizeof *order), *ranks = order + count;
    for (uint32_t i = 0; i < count; i++)
        order[i] = i;
    qsort_r(order, count, sizeof *order, by_name, (void *)names);
    for (uint32_t i = 0; i < count; i++)
        ranks[order[i]] = i;
    return ranks;
}

static struct tags renumbered(struct tags tags, const uint32_t *ranks, struct arena *arena)
{
    uint64_t *items = arena_alloc(arena, tags.count, sizeof *items);
    for (size_t i = 0; i < tags.count; i++)
        items[i] = ranks[tags.items[i]];
    return (struct tags){items, tags.count};
}

static const struct task *task_renumbered(const struct task *task, const uint32_t *ranks,
                                          struct arena *arena)
{
    if (!task->apart.count && !task->needs.count)
        return task;
    struct task *copy = arena_copy(arena, task, sizeof *task);
    copy->apart = renumbered(task->apart, ranks, arena);
    copy->needs = renumbered(task->needs, ranks, arena);
    return copy;
}

static void number_zones(struct lineup *lineup, const struct inventory *inventory)
{
    struct name_index names = {0};
    uint32_t *firsts = arena_alloc(&lineup->arena, lineup->node_count, sizeof *firsts);
    lineup->zones = arena_alloc(&lineup->arena, lineup->node_count, sizeof *lineup->zones);
    for (uint32_t n = 0; n < lineup->node_count; n++) {
        const char *zone = inventory->nodes[lineup->nodes[n].id].zone;
        firsts[names.names.count] = n;
        lineup->zones[n] = zone ? firsts[name_index_add(&names, zone)] : n;
        lineup->zoneless_count += !zone;
    }
    name_index_free(&names);
}

struct lineup lineup_of(const struct inventory *inventory)
{
    const struct cluster *cluster = &inventory->cluster;
    struct lineup lineup = {alloc_zeroed(cluster->machine_count, sizeof *lineup.nodes),
                            cluster->machine_count};
    struct arena *arena = &lineup.arena;
    const uint32_t *places = ranks_of(&inventory->node_names, arena);
    const uint32_t *tag_ranks = ranks_of(&inventory->tag_texts, arena);
    for (uint32_t n = 0; n < cluster->machine_count; n++) {
        struct machine *machine = arena_copy(arena, &cluster->machines[n], sizeof *machine);
        machine->labels = renumbered(machine->labels, tag_ranks, arena);
        lineup.nodes[places[n]] = snapshot_empty(machine, n, cluster->resource_count);
    }
    for (size_t t = 0; t < cluster->task_count; t++)
        if (cluster->homes[t] != NO_NODE)
            snapshot_add(&lineup.nodes[places[cluster->homes[t]]],
                         task_renumbered(&cluster->tasks[t], tag_ranks, arena));
    for (size_t n = 0; n < lineup.node_count; n++) {
        task_list *residents = &lineup.nodes[n].residents;
        if (residents->count)
            qsort_r((void *)residents->items, residents->count, sizeof *residents->items,
                    task_by_name, (void *)&inventory->task_names);
    }
    number_zones(&lineup, inventory);
    return lineup;
}

void lineup_free(struct lineup *lineup)
{
    snapshots_destroy(&lineup->nodes, lineup->node_count);
    arena_free(&lineup->arena);
}
