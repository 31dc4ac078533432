#include "host/session/obstacle.h"

#include <inttypes.h>

#include "base/text.h"
#include "formats/inquiry.h"

/* An inventory's tags are positions among its texts, and the wire's are digests. */
struct translation {
    struct inventory inventory;
    struct id_index tags;
};

const char *obstacle_task_name(const wire_resident *resident, struct arena *arena)
{
    return text_is_name(resident->name) ? arena_text(arena, resident->name)
                                        : arena_format(arena, "%016" PRIx64, resident->copy);
}

/* Two tenants' groups may have one name, and must still be two tags. */
static uint32_t learn_tag(struct translation *translation, uint64_t tag, const char *text)
{
    struct inventory *inventory = &translation->inventory;
    if (id_index_get(&translation->tags, tag) == INDEX_NONE) {
        if (name_index_get(&inventory->tag_texts, text) != INDEX_NONE)
            text = arena_format(&inventory->arena, "%s (%016" PRIx64 ")", text, tag);
        id_index_put(&translation->tags, tag, (uint32_t)inventory_tag(inventory, text));
    }
    return id_index_get(&translation->tags, tag);
}

static struct tags translate(struct translation *translation, struct tags tags)
{
    uint64_t *items = arena_alloc(&translation->inventory.arena, tags.count, sizeof *items);
    for (size_t i = 0; i < tags.count; i++)
        items[i] = learn_tag(translation, tags.items[i], "unnamed");
    return (struct tags){items, tags.count};
}

static void add_task(struct translation *translation, const struct excerpt *excerpt,
                     const struct charter *charter, size_t position)
{
    struct inventory *inventory = &translation->inventory;
    const wire_resident *resident = excerpt->residents[position];
    const wire_member *tenant = charter_member(charter, resident->tenant);
    struct task task = excerpt->cluster.tasks[position];
    task.apart = translate(translation, task.apart);
    task.needs = translate(translation, task.needs);
    const char *name = arena_format(&inventory->arena, "%s/%s", tenant ? tenant->name : "",
                                    obstacle_task_name(resident, &inventory->arena));
    if (name_index_get(&inventory->task_names, name) != INDEX_NONE)
        name = arena_format(&inventory->arena, "%s (%zu)", name, position);
    inventory_add_task(inventory, name, &task, excerpt->cluster.homes[position],
                       (struct task_details){0});
}

const char *obstacle_to_drain(const struct excerpt *excerpt, const struct charter *charter,
                              struct arena *arena)
{
    const struct cluster *cluster = &excerpt->cluster;
    struct translation translation = {.inventory.cluster.resource_count = cluster->resource_count};
    struct inventory *inventory = &translation.inventory;
    for (size_t r = 0; r < cluster->resource_count; r++)
        inventory->resource_names[r] = charter->terms->resources[r]->name;
    const wire_snapshot *drained = excerpt->nodes.items[0].sighting->wire;
    for (size_t i = 0; i < MIN(drained->n_tags, drained->n_tag_texts); i++)
        learn_tag(&translation, drained->tags[i], drained->tag_texts[i]);

    inventory_reserve(inventory, cluster->machine_count, cluster->task_count);
    for (size_t n = 0; n < cluster->machine_count; n++) {
        struct machine machine = cluster->machines[n];
        machine.labels = translate(&translation, machine.labels);
        inventory_add_node(inventory, charter_member(charter, excerpt->nodes.items[n].id)->name,
                           &machine, (struct node_details){0});
    }
    for (size_t t = 0; t < cluster->task_count; t++)
        add_task(&translation, excerpt, charter, t);

    struct inquiry inquiry = inquiry_open(inventory, inventory->cluster.homes);
    const char *cause = inquiry_crowding(&inquiry, 0, AMONG_ALL_NODES);
    cause = arena_text(arena, cause ? cause : "no safe order of moves was found");
    inquiry_close(&inquiry);
    inventory_free(inventory);
    id_index_free(&translation.tags);
    return cause;
}
