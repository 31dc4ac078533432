/* The document of an import: what was read, how full it is, and what to run next. */
#include "base/text.h"
#include "core/weight.h"
#include "formats/document.h"
#include "formats/import/steps.h"
#include "formats/import/word.h"
#include "formats/quantity.h"

enum { HUNDREDTH_MICRO = 10000 };

struct usage {
    int128 capacity_milli, demand_milli;
    int128 fullest_hundredths; /* rounded up, so that as --overcommit it is enough */
    uint32_t fullest_node;
};

static struct usage usage_of(const struct cluster *cluster, size_t resource)
{
    struct usage usage = {.fullest_node = NO_NODE};
    int128 *loads_milli = alloc_zeroed(cluster->machine_count, sizeof *loads_milli);
    for (size_t t = 0; t < cluster->task_count; t++) {
        usage.demand_milli += cluster->tasks[t].demand_milli[resource];
        if (cluster->homes[t] != NO_NODE)
            loads_milli[cluster->homes[t]] += cluster->tasks[t].demand_milli[resource];
    }
    for (uint32_t n = 0; n < cluster->machine_count; n++) {
        const int64_t capacity_milli = cluster->machines[n].capacity_milli[resource];
        if (cluster->machines[n].state == NODE_OFF || capacity_milli == 0)
            continue;
        usage.capacity_milli += capacity_milli;
        const int128 hundredths = (100 * loads_milli[n] + capacity_milli - 1) / capacity_milli;
        if (hundredths > usage.fullest_hundredths) {
            usage.fullest_hundredths = hundredths;
            usage.fullest_node = n;
        }
    }
    free(loads_milli);
    return usage;
}

/* Sums may pass what a 64-bit integer holds. */
static json_t *amount_of(int128 milli)
{
    return milli / 1000 > INT64_MAX ? json_real((double)milli / 1000)
                                    : document_money(milli * 1000);
}

/* Adds to the value of --overcommit, which starts as NULL. */
static json_t *describe_resource(struct import *import, size_t resource, const char **overcommit)
{
    const struct inventory *inventory = &import->inventory;
    const char *name = inventory->resource_names[resource];
    const struct usage usage = usage_of(&inventory->cluster, resource);
    const char *fullest =
        usage.fullest_node == NO_NODE ? NULL : inventory_node_name(inventory, usage.fullest_node);
    const int128 factor_micro = usage.fullest_hundredths * HUNDREDTH_MICRO;
    if (usage.fullest_hundredths > (int128)100 * MAX_OVERLOAD)
        import_note(import, fullest, "loaded past %d times its %s, which no command accepts",
                    MAX_OVERLOAD, name);
    else if (usage.fullest_hundredths > 100)
        *overcommit = arena_format(&import->arena, "%s%s%s=%s", *overcommit ? *overcommit : "",
                                   *overcommit ? "," : "", name, money_text(factor_micro).text);
    return json_pack("{ss so so so ss?}", "name", name, "capacity", amount_of(usage.capacity_milli),
                     "demand", amount_of(usage.demand_milli), "highest_load",
                     amount_of(factor_micro / 1000), "fullest_node", fullest);
}

static const char *next_command(struct import *import, const char *overcommit)
{
    struct arena *arena = &import->arena;
    const char *folder = import->request->folder;
    const char *stem = arena_format(arena, "%s%s%s", strncmp(folder, "--", 2) == 0 ? "./" : "",
                                    folder, folder[strlen(folder) - 1] == '/' ? "" : "/");
    return printable_from(
        arena, arena_format(arena, "colloc plan --nodes %s --tasks %s%s%s --out %s",
                            text_shell_word(arena, arena_format(arena, "%snodes.csv", stem)),
                            text_shell_word(arena, arena_format(arena, "%stasks.csv", stem)),
                            overcommit ? " --overcommit " : "", overcommit ? overcommit : "",
                            text_shell_word(arena, arena_format(arena, "%splan", stem))));
}

static void describe_counts(const struct inventory *inventory, json_t *document)
{
    const struct cluster *cluster = &inventory->cluster;
    size_t state_counts[NODE_OFF + 1] = {0}, pinned_count = 0, unplaced_count = 0;
    int128 price_micro = 0;
    for (size_t n = 0; n < cluster->machine_count; n++) {
        state_counts[cluster->machines[n].state]++;
        price_micro += cluster->machines[n].price_micro;
    }
    for (size_t t = 0; t < cluster->task_count; t++) {
        pinned_count += cluster->tasks[t].pinned;
        unplaced_count += cluster->homes[t] == NO_NODE;
    }
    json_t *states = alloc_require(json_object());
    for (enum node_state state = NODE_ON; state <= NODE_OFF; state++)
        document_set(states, node_state_name(state), document_count(state_counts[state]));
    document_set(document, "nodes", document_count(cluster->machine_count));
    document_set(document, "node_states", states);
    document_set(document, "price", document_money(price_micro));
    document_set(document, "tasks", document_count(cluster->task_count));
    document_set(document, "tasks_pinned", document_count(pinned_count));
    document_set(document, "tasks_unplaced", document_count(unplaced_count));
    document_set(document, "tenants", document_count(inventory_tenant_count(inventory)));
}

json_t *import_describe(struct import *import)
{
    json_t *document = document_new(), *resources = alloc_require(json_array());
    const char *overcommit = NULL;
    for (size_t r = 0; r < import->inventory.cluster.resource_count; r++)
        document_append(resources, describe_resource(import, r, &overcommit));
    document_set(document, "platform", json_string(import->request->format->name));
    document_set(document, "files", document_count(import->paths.count));
    describe_counts(&import->inventory, document);
    document_set(document, "resources", resources);
    document_set(document, "overcommit", overcommit ? json_string(overcommit) : json_null());
    document_set(document, "skipped", remarks_describe(&import->skipped));
    document_set(document, "pinned", remarks_describe(&import->pinned));
    document_set(document, "notes", remarks_describe(&import->notes));
    document_set(document, "next", json_string(next_command(import, overcommit)));
    return document;
}
