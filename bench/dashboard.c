/* What a dashboard costs its coordinator's loop, beside the work that is kept off that loop. The
 * pool is the real roles on the simulated network.
 *
 * Usage: bench/dashboard [NODES [TASKS_A_NODE [FILE]]], where FILE gets dashboard.json. */
#include <time.h>

#include "base/clock.h"
#include "base/rng.h"
#include "host/dashboard/wallboard.h"
#include "sim/protocol/pool.h"

enum { TENANTS = 30, SPARE_EVERY = 10, SETTLE_US = 3000000, REPEATS = 100 };

static void make_inventory(struct inventory *inventory, uint32_t node_count, uint32_t tasks_a_node)
{
    struct arena *arena = &inventory->arena;
    struct rng rng = rng_from_seed(1);
    inventory->cluster.resource_count = 2;
    inventory->resource_names[0] = "cpu";
    inventory->resource_names[1] = "memory";
    inventory_reserve(inventory, node_count, (size_t)node_count * tasks_a_node);
    for (uint32_t n = 0; n < node_count; n++) {
        const int64_t size = 1 + n % 2, most = 64000 * size / tasks_a_node;
        const struct machine machine = {1000000 * size,
                                        .capacity_milli = {64000 * size, 256000 * size}};
        inventory_add_node(inventory, arena_format(arena, "node-%u", n), &machine,
                           (struct node_details){0});
        const size_t count = n % SPARE_EVERY ? 1 + rng_below(&rng, tasks_a_node) : 0;
        for (size_t t = 0; t < count; t++) {
            const struct task task = {
                .demand_milli = {most / 2 + (int64_t)rng_below(&rng, (uint64_t)most / 2),
                                 most + (int64_t)rng_below(&rng, 3 * (uint64_t)most)}};
            const char *tenant =
                arena_format(arena, "team-%d", (int)rng_below(&rng, 1 + rng_below(&rng, TENANTS)));
            inventory_add_task(
                inventory, arena_format(arena, "task-%u-%zu", n, t), &task, n,
                (struct task_details){.tenant = inventory_tenant(inventory, tenant)});
        }
    }
    cluster_weigh(&inventory->cluster, WEIGHT_SUM);
}

/* The CPU time of all threads since the last call. */
static void lap(const char *what, int repeats)
{
    static double last_ms;
    struct timespec used;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &used);
    const double now_ms = (double)used.tv_sec * 1e3 + (double)used.tv_nsec / 1e6;
    if (what)
        printf("%-52s %9.3f ms\n", what, (now_ms - last_ms) / repeats);
    last_ms = now_ms;
}

static void inspect(const struct mirror *mirror, enum inspection_kind kind, const char *what)
{
    struct inspection_result result;
    lap(NULL, 0);
    struct inspection *inspection = inspection_begin(mirror, kind);
    while (!inspection_collect(&inspection, &result))
        clock_sleep_ms(10);
    lap(what, 1);
    json_decref(result.failover);
}

static void measure(struct role *coordinator, const char *path)
{
    static struct wallboard board;
    struct feed feed = {0};
    lap(NULL, 0);
    feed_send(&feed, coordinator);
    lap("On the loop: a parcel with every node", 1);
    wallboard_update(&board, feed_take(&feed));
    while (!board.has_bound || !board.failover) {
        clock_sleep_ms(10);
        wallboard_update(&board, NULL);
    }
    lap(NULL, 0);
    for (int i = 0; i < REPEATS; i++) {
        feed_send(&feed, coordinator);
        struct parcel *parcel = feed_take(&feed);
        parcel_destroy(&parcel);
    }
    lap("On the loop: a parcel with no change", REPEATS);
    inspect(&board.mirror, INSPECT_BOUND, "Off it: the bound");
    inspect(&board.mirror, INSPECT_FAILOVER, "Off it: the failover level");
    json_t *document = wallboard_document(&board);
    char *text = alloc_require(json_dumps(document, JSON_COMPACT));
    lap("Off it: dashboard.json", 1);
    printf("%zu nodes, %zu tasks, %zu bytes of JSON\n", board.mirror.nodes.count,
           board.totals.tasks, strlen(text));
    if (path)
        json_dump_file(document, path, JSON_COMPACT);
    free(text);
    json_decref(document);
    wallboard_free(&board);
    feed_free(&feed);
}

int main(int argc, char **argv)
{
    const long node_count = argc > 1 ? strtol(argv[1], NULL, 10) : 1000;
    const long tasks_a_node = argc > 2 ? strtol(argv[2], NULL, 10) : 40;
    if (node_count < 2 || node_count > 10000 || tasks_a_node < 1 || tasks_a_node > 4000) {
        fputs("Usage: dashboard [NODES [TASKS_A_NODE [FILE]]]\n", stderr);
        return ERROR_INPUT;
    }
    struct inventory inventory = {0};
    make_inventory(&inventory, (uint32_t)node_count, (uint32_t)tasks_a_node);
    struct pool_terms terms = {rules_named("deals"), .seed = 1, .failures = 1};
    solver_named("dp", &terms.agent.solver);
    struct pool pool;
    struct error error = {0};
    if (pool_open(&pool, &inventory, &terms, &error)) {
        for (size_t i = 0; i < pool.cast.node_count; i++)
            world_start_after(pool.world, pool.nodes[i], 0);
        world_start_after(pool.world, pool_coordinator(&pool), 0);
        for (const wire_pool *seen = NULL; !seen || seen->nodes_seen < seen->nodes;
             seen = pool_ask_coordinator(&pool))
            world_run_for(pool.world, SETTLE_US);
        measure(pool_coordinator(&pool)->role, argc > 3 ? argv[3] : NULL);
    } else {
        fprintf(stderr, "%s\n", error.message);
    }
    pool_close(&pool);
    inventory_free(&inventory);
    return (int)error.kind;
}
