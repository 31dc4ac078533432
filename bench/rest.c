/* Messages that each node sends and receives once the pool is at rest, in the simulator, for pools
 * of several sizes with the same four tenants.
 *
 *     rest NODES...
 */
#include "core/history.h"
#include "sim/protocol/pool.h"
#include "sim/protocol/sample.h"

#define WARM_UP_US (300 * SECOND_US)
#define MEASURED_US (600 * SECOND_US)

struct traffic {
    const struct world *world;
    uint64_t messages, bytes;
};

static bool count_message(void *context, const struct process *from, const struct send *send)
{
    struct traffic *traffic = context;
    const struct process *to = world_find(traffic->world, send->to.id);
    const uint64_t ends = (from->kind == WIRE__ROLE__NODE) + (to && to->kind == WIRE__ROLE__NODE);
    traffic->messages += ends;
    traffic->bytes += ends * send->payload.len;
    return true;
}

static bool measure(struct pool *pool, struct error *error)
{
    pool_start(pool);
    world_run_for(pool->world, WARM_UP_US);
    const wire_pool *reading = pool_ask_coordinator(pool);
    if (!reading || reading->equilibrium == EQUILIBRIUM_NONE)
        return error_set(error, ERROR_RUNTIME, "the pool did not come to rest");

    struct traffic traffic = {pool->world};
    pool->world->tap = (struct tap){count_message, &traffic};
    world_run_for(pool->world, MEASURED_US);
    const double node_seconds = (double)pool->cast.node_count * MEASURED_US / SECOND_US;
    printf("%6zu nodes: %.3f messages and %.1f bytes a second for each\n", pool->cast.node_count,
           (double)traffic.messages / node_seconds, (double)traffic.bytes / node_seconds);
    return true;
}

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        const size_t node_count = strtoul(argv[i], NULL, 10);
        if (node_count == 0 || node_count > MAX_NODES)
            break;
        struct pool_terms terms = {rules_named("game"),
                                   {.lost_after_ms = DEFAULT_LOST_AFTER_MS},
                                   .policy = policy_named(USUAL_POLICY)};
        solver_named("dp", &terms.agent.solver);
        struct inventory inventory = {0};
        sample_inventory(&inventory, node_count, node_count, 1);
        cluster_weigh(&inventory.cluster, terms.rules->weight);

        struct pool pool;
        struct error error;
        const bool done = pool_open(&pool, &inventory, &terms, &error) && measure(&pool, &error);
        pool_close(&pool);
        inventory_free(&inventory);
        if (!done) {
            fprintf(stderr, "%s\n", error.message);
            return error.kind;
        }
        if (i + 1 == argc)
            return ERROR_NONE;
    }
    fputs("usage: rest NODES...\n", stderr);
    return ERROR_INPUT;
}
