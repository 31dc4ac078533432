/* Whole pools that keep a reserve, with real agents, on the simulated network. */
#include "core/reserve.h"

#include <criterion/criterion.h>

#include "sim/protocol/sample.h"
#include "tests/support/scene.h"
#include "tests/support/seeds.h"

TestSuite(reserve, .timeout = 600);

#ifdef COLLOC_SANITIZED
enum { SEEDS = 12 };
#else
enum { SEEDS = 60 };
#endif

enum { NODES = 7, TASKS = 24, LOST_AFTER_MS = 60000, WORK_PER_TASK = 1000 };

static uint32_t level_of(const struct cluster *cluster, uint32_t *homes, uint32_t failures)
{
    struct reserve reserve = reserve_of_placement(cluster, homes, failures);
    const uint32_t held = reserve.failures_held;
    reserve_free(&reserve);
    return held;
}

/* False if some task finds no node. A pinned task is lost with its node, so there are none. */
static bool scatter(struct cluster *cluster, struct rng *rng)
{
    struct snapshot *nodes = snapshots_new(cluster);
    bool is_whole = true;
    for (size_t t = 0; t < TASKS && is_whole; t++) {
        struct task *task = &cluster->tasks[t];
        task->pinned = false;
        for (int try = 0; try < 50 && cluster->homes[t] == NO_NODE; try++) {
            struct snapshot *node = &nodes[rng_below(rng, NODES)];
            if (snapshot_admit(node, task).kind == REFUSAL_NONE) {
                snapshot_add(node, task);
                cluster->homes[t] = node->id;
            }
        }
        is_whole = cluster->homes[t] != NO_NODE;
    }
    snapshots_destroy(&nodes, NODES);
    return is_whole;
}

/* A placement that survives one failure, on nodes that have shrunk until it only just does. */
static void draw_tight(struct inventory *inventory, uint64_t seed)
{
    struct rng rng = rng_from_seed(seed);
    struct cluster *cluster = &inventory->cluster;
    do {
        inventory_free(inventory);
        *inventory = (struct inventory){0};
        sample_inventory(inventory, NODES, TASKS, rng_next(&rng));
        for (size_t n = 0; n < NODES; n++)
            for (size_t r = 0; r < cluster->resource_count; r++)
                cluster->machines[n].capacity_milli[r] =
                    cluster->machines[n].capacity_milli[r] * 7 / 10;
        cluster_weigh(cluster, WEIGHT_SUM);
    } while (!scatter(cluster, &rng) || level_of(cluster, cluster->homes, 1) == 0);
}

static void open_pool(struct pool *pool, const struct inventory *inventory, uint64_t seed,
                      uint32_t failures)
{
    struct pool_terms terms = {sample_rules(seed),
                               {.lost_after_ms = LOST_AFTER_MS, .work_per_task = WORK_PER_TASK},
                               seed,
                               .failures = failures};
    solver_named("dp", &terms.agent.solver);
    struct error error;
    cr_assert(pool_open(pool, inventory, &terms, &error), "%s", error.message);
    pool_start(pool);
}

static void run_for(struct pool *pool, unsigned seconds)
{
    for (unsigned turn = 0; turn < 4 * seconds; turn++) {
        pool_nag(pool);
        world_run_for(pool->world, SECOND_US / 4);
    }
}

static void come_to_rest(struct pool *pool, uint64_t seed)
{
    const wire_pool *reading = NULL;
    for (unsigned seconds = 0; !reading || reading->equilibrium == EQUILIBRIUM_NONE; seconds++) {
        const char *violation = checker_violation(pool->checker);
        cr_assert_null(violation, "%s" REPLAY, violation, seed);
        cr_assert_lt(seconds, 300, "no equilibrium" REPLAY, seed);
        run_for(pool, 1);
        reading = pool_ask_coordinator(pool);
    }
}

static void close_pool(struct pool *pool, uint64_t seed)
{
    const char *violation = checker_violation(pool->checker);
    cr_assert_null(violation, "%s" REPLAY, violation, seed);
    pool_close(pool);
}

static uint32_t level_now(const struct pool *pool)
{
    uint32_t *homes = pool_homes(pool);
    const uint32_t level = level_of(&pool->cast.inventory->cluster, homes, 1);
    free(homes);
    return level;
}

static size_t fullest_node(const struct pool *pool)
{
    const struct cluster *cluster = &pool->cast.inventory->cluster;
    int64_t weights[NODES] = {0};
    size_t fullest = 0;
    for (size_t t = 0; t < cluster->task_count; t++)
        weights[pool_home(pool, t)] += cluster->tasks[t].weight;
    for (size_t n = 0; n < NODES; n++)
        fullest = weights[n] > weights[fullest] ? n : fullest;
    return fullest;
}

static void lose_for_good(struct pool *pool, size_t node)
{
    if (!pool->nodes[node]->is_gone)
        world_lose(pool->world, pool->nodes[node]);
    struct draft draft = draft_amend(pool_charter(pool));
    draft_member(&draft, pool->nodes[node]->identity.id)->removed = true;
    pool_sign(pool, &draft);
}

static void release_nodes(struct pool *pool)
{
    uint32_t *homes = pool_homes(pool);
    struct reserve reserve = reserve_of_placement(&pool->cast.inventory->cluster, homes,
                                                  pool_charter(pool)->terms->failures);
    VEC_EACH(node, &reserve.releasable)
        lose_for_good(pool, *node);
    reserve_free(&reserve);
    free(homes);
}

static size_t count_stranded(const struct pool *pool)
{
    size_t count = 0;
    for (size_t t = 0; t < pool->cast.inventory->cluster.task_count; t++)
        count += pool_home(pool, t) == NO_NODE;
    return count;
}

struct fate {
    uint32_t level;  /* at the first equilibrium */
    size_t stranded; /* after the loss */
    uint64_t held_back;
};

/* The pool packs itself, lets go of the nodes that it can, and loses its fullest. */
static struct fate fate_of(const struct inventory *inventory, uint64_t seed, uint32_t failures)
{
    struct pool pool;
    open_pool(&pool, inventory, seed, failures);
    come_to_rest(&pool, seed);
    struct fate fate = {level_now(&pool),
                        .held_back = world_count(pool.world, COUNTER_MOVES_HELD_BACK)};
    release_nodes(&pool);
    run_for(&pool, 20);
    come_to_rest(&pool, seed);

    const size_t victim = fullest_node(&pool);
    size_t lost = 0;
    for (size_t t = 0; t < TASKS; t++)
        lost += pool_home(&pool, t) == victim;
    world_lose(pool.world, pool.nodes[victim]);
    run_for(&pool, seed % 4 * 15);
    lose_for_good(&pool, victim);
    run_for(&pool, 20);
    come_to_rest(&pool, seed);
    fate.stranded = count_stranded(&pool);
    cr_assert_eq(world_count(pool.world, COUNTER_ARRIVALS), lost - fate.stranded,
                 "each restarts once" REPLAY, seed);
    if (!fate.stranded)
        checker_expect_rest(pool.checker);
    close_pool(&pool, seed);
    return fate;
}

Test(reserve, the_tasks_of_the_fullest_node_restart_and_without_a_reserve_they_do_not)
{
    const struct seeds seeds = test_seeds(SEEDS);
    size_t held_back = 0, weakened = 0, stranded = 0;
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct inventory inventory = {0};
        draw_tight(&inventory, seed);
        const struct fate kept = fate_of(&inventory, seed, 1), bare = fate_of(&inventory, seed, 0);
        cr_assert_eq(kept.level, 1, "the reserve is broken" REPLAY, seed);
        cr_assert_eq(kept.stranded, 0, "%zu stranded" REPLAY, kept.stranded, seed);
        held_back += kept.held_back > 0;
        weakened += bare.level == 0;
        stranded += bare.stranded > 0;
        inventory_free(&inventory);
    }
    cr_log_info("moves held back in %zu; with no reserve, %zu weakened and %zu stranded", held_back,
                weakened, stranded);
    cr_assert((held_back && weakened && stranded) || seeds.end - seeds.first == 1);
}

/* Only a deal that breaks off may cost the reserve. */
Test(reserve, it_is_kept_through_loss_delay_and_crashes)
{
    const struct seeds seeds = test_seeds(SEEDS);
    size_t whole = 0;
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct inventory inventory = {0};
        draw_tight(&inventory, seed);
        struct simulation_options options = {rules_named("game"), .seed = seed,
                                             .faults = FAULTS_MILD, .failures = 1};
        solver_named("dp", &options.solver);
        struct simulation simulation;
        struct error error;
        cr_assert(simulate_protocol(&inventory, &options, &simulation, &error));
        cr_assert_str_empty(simulation.violation, "%s" REPLAY, simulation.violation, seed);
        VEC_EACH(step, &simulation.history.steps)
            inventory.cluster.homes[step->task] = step->to;
        const bool is_whole = !simulation.history.traffic.broken_deals;
        cr_assert(!is_whole || level_of(&inventory.cluster, inventory.cluster.homes, 1),
                  "the reserve is broken" REPLAY, seed);
        whole += is_whole;
        history_free(&simulation.history);
        inventory_free(&inventory);
    }
    cr_assert(whole || seeds.end - seeds.first == 1);
}

/* Task 0 would gain on B, but D's tasks would then have no room. */
Test(reserve, an_agent_holds_a_move_back_until_a_change_elsewhere_frees_it)
{
    struct scene scene;
    scene_open(&scene, "A{5,1} B{2} C{5,3,1} D{4,6}", 1);
    scene_start_nodes(&scene);
    scene_keep_reserve(&scene, 1);
    world_start_after(scene.world, pool_agent(&scene.pool, 0), 0);
    world_start_after(scene.world, pool_agent(&scene.pool, 6), 0);
    scene_run_seconds(&scene, 10);
    const uint64_t trials = world_count(scene.world, COUNTER_TRIALS);
    const uint64_t proposals = world_count(scene.world, COUNTER_PROPOSALS);
    scene_run_seconds(&scene, 300);
    cr_assert_eq(world_count(scene.world, COUNTER_TRIALS), trials);
    cr_assert_gt(world_count(scene.world, COUNTER_MOVES_HELD_BACK), 0);
    cr_assert_eq(world_count(scene.world, COUNTER_PROPOSALS), proposals);
    cr_assert_eq(scene_home(&scene, 0), 'A');

    scene_cancel(&scene, 6);
    scene_run_seconds(&scene, 5);
    cr_assert_eq(scene_home(&scene, 0), 'B');
    scene_close(&scene);
}
