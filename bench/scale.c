/* What each node costs as a pool grows, in the simulator: messages, peers and memory.
 *
 *     build/bench/scale POLICY NODES...
 *
 * Four tenants submit as many tasks as there are nodes, all at once, under the rules `deals`. The
 * pool plays until it is in equilibrium, settles, and is then watched at rest. A message counts at
 * both ends. A node's memory is its role's heap, with a charter of its own. */
#include <malloc.h>

#include "base/clock.h"
#include "base/numbers.h"
#include "core/history.h"
#include "sim/protocol/pool.h"
#include "sim/protocol/sample.h"

#define LONGEST_PLAY_US (3600 * SECOND_US)
#define SETTLING_US (300 * SECOND_US)
#define REST_US (300 * SECOND_US)

/* Sums over the nodes. */
struct traffic {
    const struct world *world;
    uint64_t messages, bytes, peers;
    struct id_index pairs;
};

static bool count_message(void *context, const struct process *from, const struct send *send)
{
    struct traffic *traffic = context;
    const struct process *to = world_find(traffic->world, send->to.id);
    if (!to)
        return true;
    const uint64_t ends = (from->kind == WIRE__ROLE__NODE) + (to->kind == WIRE__ROLE__NODE);
    traffic->messages += ends;
    traffic->bytes += ends * send->payload.len;

    const uint64_t pair =
        mix_pair(MIN(from->identity.id, to->identity.id), MAX(from->identity.id, to->identity.id));
    if (id_index_get(&traffic->pairs, pair) == INDEX_NONE) {
        id_index_put(&traffic->pairs, pair, 0);
        traffic->peers += ends;
    }
    return true;
}

static void watch(struct pool *pool, struct traffic *traffic)
{
    *traffic = (struct traffic){pool->world};
    pool->world->tap = (struct tap){count_message, traffic};
}

static bool play_to_equilibrium(struct pool *pool, struct error *error)
{
    while (pool->world->now_us < LONGEST_PLAY_US && !checker_violation(pool->checker)) {
        world_run_for(pool->world, SECOND_US);
        const wire_pool *reading = pool_ask_coordinator(pool);
        if (reading && reading->equilibrium != EQUILIBRIUM_NONE)
            return true;
    }
    const char *violation = checker_violation(pool->checker);
    return error_set(error, ERROR_RUNTIME, "%s", violation ? violation : "it did not come to rest");
}

static double heap_kib(void)
{
    const struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd) / 1024;
}

static double charter_kib(const struct pool *pool)
{
    const double before_kib = heap_kib();
    struct charter *own = charter_open(pool_charter(pool)->bytes, &(struct error){0});
    const double taken_kib = heap_kib() - before_kib;
    charter_destroy(&own);
    return taken_kib;
}

/* By ending them, and seeing what comes free. */
static double mean_node_kib(struct pool *pool)
{
    const double before_kib = heap_kib();
    for (size_t i = 0; i < pool->cast.node_count; i++)
        world_kill(pool->world, pool->nodes[i]);
    return (before_kib - heap_kib()) / (double)pool->cast.node_count;
}

static bool measure(struct pool *pool, struct error *error)
{
    const double start_seconds = clock_now_seconds(), nodes = (double)pool->cast.node_count;
    struct traffic play, rest;
    watch(pool, &play);
    pool_start(pool);
    const bool is_at_rest = play_to_equilibrium(pool, error);
    const double play_seconds = (double)pool->world->now_us / SECOND_US;
    pool->world->tap = (struct tap){0};
    id_index_free(&play.pairs);
    if (!is_at_rest)
        return false;

    world_run_for(pool->world, SETTLING_US);
    watch(pool, &rest);
    world_run_for(pool->world, REST_US);
    pool->world->tap = (struct tap){0};
    id_index_free(&rest.pairs);

    const double node_seconds = nodes * REST_US / SECOND_US;
    const double shared_kib = charter_kib(pool), own_kib = mean_node_kib(pool);
    printf("%6.0f %7.0f %9.0f %8.0f %6.1f %11.2f %8.0f %6.1f %11.0f %11.0f %9.0f %7.0f\n", nodes,
           play_seconds, (double)play.messages / nodes, (double)play.bytes / nodes / 1024,
           (double)play.peers / nodes, (double)rest.messages / node_seconds,
           (double)rest.bytes / node_seconds, (double)rest.peers / nodes,
           (double)pool_charter(pool)->bytes.len / 1024, shared_kib, shared_kib + own_kib,
           clock_now_seconds() - start_seconds);
    fflush(stdout);
    return true;
}

static bool run(const struct policy *policy, size_t node_count, struct error *error)
{
    struct pool_terms terms = {
        rules_named("deals"), {.lost_after_ms = DEFAULT_LOST_AFTER_MS}, .policy = policy};
    solver_named("dp", &terms.agent.solver);
    struct inventory inventory = {0};
    sample_inventory(&inventory, node_count, node_count, 1);
    cluster_weigh(&inventory.cluster, terms.rules->weight);

    struct pool pool;
    const bool done = pool_open(&pool, &inventory, &terms, error) && measure(&pool, error);
    pool_close(&pool);
    inventory_free(&inventory);
    return done;
}

int main(int argc, char **argv)
{
    const struct policy *policy = argc > 2 ? policy_named(argv[1]) : NULL;
    bool is_sound = policy != NULL;
    for (int i = 2; i < argc; i++)
        is_sound = is_sound && strtoul(argv[i], NULL, 10) - 1 < MAX_NODES;
    if (!is_sound) {
        fputs("usage: scale POLICY NODES...\n", stderr);
        return ERROR_INPUT;
    }
    puts("       ------- until equilibrium ------- ---------- at rest ---------\n"
         " nodes seconds  messages      KiB  peers  messages/s  bytes/s  peers charter_KiB "
         "decoded_KiB  heap_KiB  real_s");
    for (int i = 2; i < argc; i++) {
        struct error error;
        if (!run(policy, strtoul(argv[i], NULL, 10), &error)) {
            fprintf(stderr, "%s\n", error.message);
            return error.kind;
        }
    }
    return ERROR_NONE;
}
