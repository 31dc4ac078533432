#include "formats/report/pool.h"

#include "formats/inquiry.h"

/* A game under the paper's rules can make millions. */
enum { MOST_MOVES = 200000, MICRO_PER_MILLI = 1000 };

static json_t *describe_amount(int128 milli)
{
    return document_money(milli * MICRO_PER_MILLI);
}

static json_t *describe_names(const char *const *names, size_t count)
{
    json_t *described = alloc_require(json_array());
    for (size_t i = 0; i < count; i++)
        document_append(described, json_string(names[i]));
    return described;
}

struct use {
    uint32_t tenant;
    int128 amount_milli[MAX_RESOURCES];
};

/* Room for summing one node's tasks by tenant, in time that does not grow with the tenants. */
struct tally {
    const struct inventory *inventory;
    VEC(struct use) uses;
    size_t *positions; /* for each tenant, in `uses`; stale unless that use is the tenant's */
};

static struct use *use_of(struct tally *tally, uint32_t tenant)
{
    size_t *position = &tally->positions[tenant];
    if (*position >= tally->uses.count || tally->uses.items[*position].tenant != tenant) {
        *position = tally->uses.count;
        vec_push(&tally->uses, (struct use){tenant});
    }
    return &tally->uses.items[*position];
}

static json_t *describe_load(struct tally *tally, const struct snapshot *node)
{
    tally->uses.count = 0;
    VEC_EACH(resident, &node->residents) {
        struct use *use = use_of(tally, tally->inventory->tasks[(*resident)->id].tenant);
        for (size_t r = 0; r < node->resource_count; r++)
            use->amount_milli[r] += (*resident)->demand_milli[r];
    }
    json_t *uses = alloc_require(json_array());
    VEC_EACH(use, &tally->uses) {
        json_t *row = alloc_require(json_array());
        document_append(row, document_count(use->tenant));
        for (size_t r = 0; r < node->resource_count; r++)
            document_append(row, describe_amount(use->amount_milli[r]));
        document_append(uses, row);
    }
    return json_pack("{so so}", "tasks", document_count(node->residents.count), "uses", uses);
}

static json_t *describe_machine(const struct inventory *inventory, size_t node)
{
    const struct machine *machine = &inventory->cluster.machines[node];
    json_t *capacity = alloc_require(json_array());
    for (size_t r = 0; r < inventory->cluster.resource_count; r++)
        document_append(capacity, describe_amount(machine->capacity_milli[r]));
    return json_pack("{ss so ss ss* so}", "name", inventory_node_name(inventory, node), "price",
                     document_money(machine->price_micro), "state", node_state_name(machine->state),
                     "zone", inventory->nodes[node].zone, "capacity", capacity);
}

static void add_loads(json_t *nodes, const char *key, const struct inventory *inventory,
                      const uint32_t *homes)
{
    struct inquiry inquiry = inquiry_open(inventory, homes);
    struct tally tally = {inventory, .positions = alloc_zeroed(inventory_tenant_count(inventory),
                                                               sizeof *tally.positions)};
    for (size_t n = 0; n < inventory->cluster.machine_count; n++)
        document_set(json_array_get(nodes, n), key, describe_load(&tally, &inquiry.nodes[n]));
    vec_free(&tally.uses);
    free(tally.positions);
    inquiry_close(&inquiry);
}

/* The last deal that takes a task off each node that ends empty. */
static void add_emptying_deals(json_t *nodes, const struct result *result)
{
    const struct cluster *cluster = &result->inventory->cluster;
    uint32_t *deals = alloc_zeroed(cluster->machine_count, sizeof *deals);
    VEC_EACH(step, &result->history->steps)
        if (step->from != NO_NODE)
            deals[step->from] = step->deal;
    for (size_t t = 0; t < cluster->task_count; t++)
        if (result->homes[t] != NO_NODE)
            deals[result->homes[t]] = 0;
    for (size_t n = 0; n < cluster->machine_count; n++)
        if (deals[n])
            document_set(json_array_get(nodes, n), "emptied_by", document_count(deals[n]));
    free(deals);
}

static json_t *describe_nodes(const struct result *result)
{
    const struct inventory *inventory = result->inventory;
    json_t *nodes = alloc_require(json_array());
    for (size_t n = 0; n < inventory->cluster.machine_count; n++)
        document_append(nodes, describe_machine(inventory, n));
    add_loads(nodes, "before", inventory, inventory->cluster.homes);
    add_loads(nodes, "after", inventory, result->homes);
    add_emptying_deals(nodes, result);
    return nodes;
}

static json_t *describe_move(const struct inventory *inventory, const struct history_step *step)
{
    return json_pack("[ossooo]", document_count(step->deal), step_kind_name(step->kind),
                     inventory_task_name(inventory, step->task),
                     document_count(inventory->tasks[step->task].tenant),
                     step->from == NO_NODE ? json_null() : document_count(step->from),
                     document_count(step->to));
}

void report_add_pool(json_t *report, const struct result *result)
{
    const struct inventory *inventory = result->inventory;
    document_set(report, "resources",
                 describe_names(inventory->resource_names, inventory->cluster.resource_count));
    document_set(
        report, "tenants",
        describe_names(inventory->tenant_names.names.items, inventory_tenant_count(inventory)));
    document_set(report, "nodes", describe_nodes(result));

    const size_t count = result->history->steps.count, listed = MIN(count, MOST_MOVES);
    json_t *moves = alloc_require(json_array());
    for (size_t i = 0; i < listed; i++)
        document_append(moves, describe_move(inventory, &result->history->steps.items[i]));
    document_set(report, "moves", moves);
    document_set(report, "moves_left_out", document_count(count - listed));
}
