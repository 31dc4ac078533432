#include "formats/inventory.h"

#include <stdio.h>

void inventory_free(struct inventory *inventory)
{
    free(inventory->cluster.machines);
    free(inventory->cluster.tasks);
    free(inventory->cluster.homes);
    free(inventory->cluster.together);
    free(inventory->listed);
    free(inventory->nodes);
    free(inventory->tasks);
    name_index_free(&inventory->node_names);
    name_index_free(&inventory->task_names);
    name_index_free(&inventory->tenant_names);
    name_index_free(&inventory->tag_texts);
    vec_free(&inventory->notes);
    arena_free(&inventory->arena);
    *inventory = (struct inventory){0};
}

void inventory_keep_listed(struct inventory *inventory)
{
    const struct cluster *cluster = &inventory->cluster;
    if (!inventory->listed)
        inventory->listed =
            alloc_copy(cluster->machines, cluster->machine_count * sizeof *cluster->machines);
}

void inventory_drain(struct inventory *inventory, uint32_t node)
{
    inventory_keep_listed(inventory);
    if (!node_must_empty(inventory->cluster.machines[node].state))
        inventory->cluster.machines[node].state = NODE_DRAINING;
}

void inventory_price_moves(struct inventory *inventory, int64_t usual_micro)
{
    for (size_t t = 0; t < inventory->cluster.task_count; t++) {
        const int64_t own_micro = inventory->tasks[t].move_cost_micro;
        inventory->cluster.tasks[t].move_cost_micro =
            own_micro == NO_MOVE_COST ? usual_micro : own_micro;
    }
}

void inventory_reserve(struct inventory *inventory, size_t node_count, size_t task_count)
{
    struct cluster *cluster = &inventory->cluster;
    cluster->machines = alloc_zeroed(node_count, sizeof *cluster->machines);
    cluster->tasks = alloc_zeroed(task_count, sizeof *cluster->tasks);
    cluster->homes = alloc_zeroed(task_count, sizeof *cluster->homes);
    inventory->nodes = alloc_zeroed(node_count, sizeof *inventory->nodes);
    inventory->tasks = alloc_zeroed(task_count, sizeof *inventory->tasks);
}

static uint32_t intern(struct inventory *inventory, struct name_index *index, const char *text)
{
    const uint32_t position = name_index_get(index, text);
    return position != INDEX_NONE ? position
                                  : name_index_add(index, arena_text(&inventory->arena, text));
}

static const char *copy_unless_null(struct inventory *inventory, const char *text)
{
    return text ? arena_text(&inventory->arena, text) : NULL;
}

bool inventory_add_node(struct inventory *inventory, const char *name,
                        const struct machine *machine, struct node_details details)
{
    struct cluster *cluster = &inventory->cluster;
    const uint32_t id = intern(inventory, &inventory->node_names, name);
    if (id < cluster->machine_count)
        return false;
    cluster->machine_count++;
    cluster->machines[id] = *machine;
    details.zone = copy_unless_null(inventory, details.zone);
    inventory->nodes[id] = details;
    return true;
}

bool inventory_add_task(struct inventory *inventory, const char *name, const struct task *task,
                        uint32_t home, struct task_details details)
{
    struct cluster *cluster = &inventory->cluster;
    const uint32_t id = intern(inventory, &inventory->task_names, name);
    if (id < cluster->task_count)
        return false;
    cluster->task_count++;
    cluster->tasks[id] = *task;
    cluster->tasks[id].id = id;
    cluster->homes[id] = home;
    details.together = copy_unless_null(inventory, details.together);
    details.ref = copy_unless_null(inventory, details.ref);
    inventory->tasks[id] = details;
    return true;
}

uint32_t inventory_tenant(struct inventory *inventory, const char *name)
{
    return intern(inventory, &inventory->tenant_names, name);
}

uint64_t inventory_tag(struct inventory *inventory, const char *text)
{
    return intern(inventory, &inventory->tag_texts, text);
}

/* For tasks in order: the first that was seen of this one's job, or itself. */
static uint32_t first_in_job(const struct inventory *inventory, uint32_t task,
                             struct id_index *seen)
{
    if (!inventory->tasks[task].job)
        return task;
    const struct tags apart = inventory->cluster.tasks[task].apart;
    const uint64_t group = apart.items[apart.count - 1];
    if (id_index_get(seen, group) == INDEX_NONE)
        id_index_put(seen, group, task);
    return id_index_get(seen, group);
}

void inventory_deal_tenants(struct inventory *inventory, size_t count)
{
    const uint32_t unassigned = name_index_get(&inventory->tenant_names, UNASSIGNED_TENANT);
    if (unassigned == INDEX_NONE || count == 0)
        return;
    struct name_index old = inventory->tenant_names;
    inventory->tenant_names = (struct name_index){0};
    size_t dealt = 0;
    struct id_index first_of_job = {0};
    for (size_t t = 0; t < inventory->cluster.task_count; t++) {
        uint32_t *tenant = &inventory->tasks[t].tenant;
        const uint32_t first = first_in_job(inventory, (uint32_t)t, &first_of_job);
        if (first != t) {
            *tenant = inventory->tasks[first].tenant;
            continue;
        }
        char name[48];
        if (*tenant == unassigned)
            snprintf(name, sizeof name, UNASSIGNED_TENANT "-%zu", dealt++ % count + 1);
        *tenant =
            inventory_tenant(inventory, *tenant == unassigned ? name : old.names.items[*tenant]);
    }
    id_index_free(&first_of_job);
    name_index_free(&old);
}
