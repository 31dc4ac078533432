#include "sim/protocol/sample.h"

#include "base/rng.h"

enum { RESOURCE_COUNT = 2, TENANT_COUNT = 4, GROUP_COUNT = 3, USUAL_CAPACITY = 100 };

/* A set of the one tag, or an empty one. */
static struct tags tag_if(struct inventory *inventory, const char *text, bool is_present)
{
    const uint64_t tag = inventory_tag(inventory, text);
    return (struct tags){arena_copy(&inventory->arena, &tag, sizeof tag), is_present};
}

static void add_node(struct inventory *inventory, size_t position, struct rng *rng,
                     struct arena *arena)
{
    const int64_t size = rng_between(rng, 8, 12) * USUAL_CAPACITY / 10;
    struct machine machine = {.price_micro = size * rng_between(rng, 8000, 12000),
                              .labels = tag_if(inventory, "disk=ssd", position % 2 == 0)};
    for (size_t r = 0; r < RESOURCE_COUNT; r++)
        machine.capacity_milli[r] = size * 1000;
    inventory_add_node(inventory, arena_format(arena, "node-%zu", position + 1), &machine,
                       (struct node_details){0});
}

static void add_task(struct inventory *inventory, size_t position, int64_t mean_demand,
                     struct rng *rng, struct arena *arena)
{
    const char *group = arena_format(arena, "group-%zu", position % GROUP_COUNT);
    struct task task = {0};
    task.pinned = rng_chance(rng, 0.02);
    task.apart = tag_if(inventory, group, rng_chance(rng, 0.15));
    task.needs = tag_if(inventory, "disk=ssd", rng_chance(rng, 0.1));
    for (size_t r = 0; r < RESOURCE_COUNT; r++)
        task.demand_milli[r] = rng_between(rng, 1, MAX(2 * mean_demand - 1, 1)) * 1000;
    const struct task_details details = {
        .tenant =
            inventory_tenant(inventory, arena_format(arena, "tenant-%zu", position % TENANT_COUNT)),
        .move_cost_micro = NO_MOVE_COST};
    inventory_add_task(inventory, arena_format(arena, "task-%zu", position + 1), &task, NO_NODE,
                       details);
}

void sample_inventory(struct inventory *inventory, size_t node_count, size_t task_count,
                      uint64_t seed)
{
    struct rng rng = rng_from_seed(seed);
    struct arena arena = {0};
    inventory->cluster.resource_count = RESOURCE_COUNT;
    inventory->resource_names[0] = "cpu";
    inventory->resource_names[1] = "memory";
    inventory_reserve(inventory, node_count, task_count);
    for (size_t i = 0; i < node_count; i++)
        add_node(inventory, i, &rng, &arena);
    const int64_t mean_demand = MIN((int64_t)(node_count * USUAL_CAPACITY / 2 / task_count), 40);
    for (size_t i = 0; i < task_count; i++)
        add_task(inventory, i, mean_demand, &rng, &arena);
    arena_free(&arena);
}

const struct rules *sample_rules(uint64_t seed)
{
    return rules_named(seed % 3 ? "game" : "deals");
}

/* Each in turn, for every other pair of seeds. */
static const struct policy *sample_policy(uint64_t seed)
{
    size_t count = 1;
    while (policy_at(count))
        count++;
    return seed / 2 % 2 ? policy_at(seed / 4 % count) : NULL;
}

bool sample_has_clientele(uint64_t seed)
{
    return seed % 7 < 2;
}

struct gentleness sample_gentleness(uint64_t seed)
{
    return (struct gentleness){.min_stay_ms = seed % 11 < 2 ? 4000 : 0,
                               .moves_per_day = seed % 11 == 1 || seed % 11 == 2 ? 3 : 0,
                               .replica_gap_ms = 500};
}

struct simulation sample_simulate(uint64_t seed, enum fault_level faults, FILE *trace)
{
    struct simulation_options options = {.rules = sample_rules(seed),
                                         .policy = sample_policy(seed),
                                         .failures = seed % 5 < 3 ? 0 : seed % 5 - 2,
                                         .gentleness = sample_gentleness(seed),
                                         .seed = seed,
                                         .faults = faults,
                                         .has_clientele = faults && sample_has_clientele(seed),
                                         .is_hasty = true,
                                         .trace = trace};
    solver_named("dp", &options.solver);
    struct inventory inventory = {0};
    sample_inventory(&inventory, SAMPLE_NODES, SAMPLE_TASKS, seed);
    cluster_weigh(&inventory.cluster, options.rules->weight);

    struct simulation simulation;
    struct error error;
    if (!simulate_protocol(&inventory, &options, &simulation, &error))
        snprintf(simulation.violation, sizeof simulation.violation, "%s", error.message);
    inventory_free(&inventory);
    return simulation;
}
