/* What the reader described becomes an inventory, with names that are safe and unique. */
#include "base/text.h"
#include "formats/import/steps.h"
#include "formats/import/word.h"

struct claim {
    size_t count, last_number;
};

/* The names that one file has taken, and the next number for each that is shared. */
struct naming {
    const struct name_index *taken;
    struct name_index wanted;
    VEC(struct claim) claims;
};

static struct claim *claim_of(struct naming *naming, const char *name)
{
    const uint32_t position = name_index_add(&naming->wanted, name);
    if (position == naming->claims.count)
        vec_push(&naming->claims, (struct claim){0, 1});
    return &naming->claims.items[position];
}

static void naming_free(struct naming *naming)
{
    name_index_free(&naming->wanted);
    vec_free(&naming->claims);
}

/* A name that was made up never takes one that the export uses. */
static const char *unique_name(struct import *import, struct naming *naming, const char *original,
                               const char *qualifier)
{
    struct arena *arena = &import->arena;
    struct claim *claim = claim_of(naming, original);
    const char *stem = qualifier && claim->count > 1
                           ? arena_format(arena, "%s (%s)", original, qualifier)
                           : original;
    const char *name = name_from(arena, stem);
    while (name_index_get(naming->taken, name) != INDEX_NONE ||
           (strcmp(name, original) != 0 && name_index_get(&naming->wanted, name) != INDEX_NONE))
        name = name_from(arena, arena_format(arena, "%s (%zu)", stem, ++claim->last_number));
    if (strcmp(name, original) != 0)
        import_note(import, name, "renamed, since the name %s",
                    claim->count > 1 ? "is not unique" : "cannot stand in a CSV file as it is");
    return name;
}

static struct tags tags_from(struct inventory *inventory, const tag_list *list)
{
    return (struct tags){
        arena_copy(&inventory->arena, list->items, list->count * sizeof *list->items), list->count};
}

static bool check_amounts(const struct import *import, const char *name, const int64_t *milli,
                          struct error *error)
{
    for (size_t r = 0; r < import->inventory.cluster.resource_count; r++)
        if (milli[r] < 0 || milli[r] > MAX_QUANTITY_MILLI)
            return error_set(error, ERROR_INPUT, "%s: its %s is out of the range from 0 to 1Pi",
                             text_quoted(name).text, import->inventory.resource_names[r]);
    return true;
}

static bool add_node(struct import *import, struct naming *naming, const struct import_node *node,
                     struct error *error)
{
    struct inventory *inventory = &import->inventory;
    if (node->labels.count > MAX_TAGS_PER_CELL)
        return error_set(error, ERROR_INPUT, "node %s: passes the limit of %d labels",
                         text_quoted(node->name).text, MAX_TAGS_PER_CELL);
    struct machine machine = {node->price_micro, node->state, tags_from(inventory, &node->labels)};
    memcpy(machine.capacity_milli, node->capacity_milli, sizeof machine.capacity_milli);
    return check_amounts(import, node->name, node->capacity_milli, error) &&
           inventory_add_node(inventory, unique_name(import, naming, node->name, NULL), &machine,
                              (struct node_details){node->zone});
}

static bool add_task(struct import *import, struct naming *naming, struct import_task *found,
                     struct error *error)
{
    struct inventory *inventory = &import->inventory;
    if (found->needs.count > MAX_TAGS_PER_CELL || found->apart.count > MAX_TAGS_PER_CELL)
        return error_set(error, ERROR_INPUT, "task %s: passes the limit of %d needs or groups",
                         text_quoted(found->name).text, MAX_TAGS_PER_CELL);
    if (found->ref && strlen(found->ref) > MAX_REF_BYTES)
        return error_set(error, ERROR_INPUT, "task %s: its id passes the limit of %d bytes",
                         text_quoted(found->name).text, MAX_REF_BYTES);
    const char *name = unique_name(import, naming, found->name, found->qualifier);
    VEC_EACH(reason, &found->pin_reasons)
        remarks_add(&import->pinned, name, *reason);

    struct task task = {.pinned = found->pin_reasons.count > 0,
                        .apart = tags_from(inventory, &found->apart),
                        .needs = tags_from(inventory, &found->needs)};
    memcpy(task.demand_milli, found->demand_milli, sizeof task.demand_milli);
    const struct task_details details = {
        .tenant = inventory_tenant(inventory, found->tenant ? found->tenant : UNASSIGNED_TENANT),
        .move_cost_micro = NO_MOVE_COST,
        .together = found->together ? groups_name(&import->together, found->together) : NULL,
        .ref = found->ref};
    return check_amounts(import, found->name, found->demand_milli, error) &&
           inventory_add_task(inventory, name, &task, found->node ? found->node->position : NO_NODE,
                              details);
}

bool import_assemble(struct import *import, struct error *error)
{
    struct inventory *inventory = &import->inventory;
    struct naming of_nodes = {&inventory->node_names}, of_tasks = {&inventory->task_names};
    VEC_EACH(node, &import->nodes)
        claim_of(&of_nodes, (*node)->name)->count++;
    VEC_EACH(task, &import->tasks)
        claim_of(&of_tasks, (*task)->name)->count++;

    inventory_reserve(inventory, import->nodes.count, import->tasks.count);
    bool done = true;
    VEC_EACH(node, &import->nodes)
        done = done && add_node(import, &of_nodes, *node, error);
    VEC_EACH(task, &import->tasks)
        done = done && add_task(import, &of_tasks, *task, error);
    naming_free(&of_nodes);
    naming_free(&of_tasks);
    return done;
}
