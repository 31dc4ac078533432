#include <criterion/criterion.h>

#include "core/weight.h"
#include "planner/plan.h"
#include "tests/support/failure_oracle.h"
#include "tests/support/seeds.h"

#ifdef COLLOC_SANITIZED
enum { SEED_COUNT = 25 };
#else
enum { SEED_COUNT = 150 };
#endif

TestSuite(reserve, .timeout = 120);

struct enumeration {
    struct failure_case *drawn;
    uint32_t starts[SMALL_TASKS];
    enum node_state states[SMALL_NODES];
    struct snapshot *nodes;
    int64_t least_micro;
};

static void try_every_set_of_spares(struct enumeration *all)
{
    struct small_pool *pool = &all->drawn->pool;
    const size_t count = pool->cluster.machine_count;
    for (uint32_t kept = 0; kept < 1U << count; kept++) {
        int64_t cost_micro = 0;
        bool holds_all = true;
        for (size_t n = 0; n < count; n++) {
            holds_all &= kept >> n & 1 || snapshot_is_empty(&all->nodes[n]);
            cost_micro += kept >> n & 1 ? pool->machines[n].price_micro : 0;
        }
        if (!holds_all || cost_micro >= all->least_micro)
            continue;
        for (size_t n = 0; n < count; n++)
            pool->machines[n].state = kept >> n & 1 ? all->states[n] : NODE_OFF;
        if (oracle_is_safe(all->drawn, all->drawn->question.failures, 0))
            all->least_micro = cost_micro;
        for (size_t n = 0; n < count; n++)
            pool->machines[n].state = all->states[n];
    }
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the tasks are many */
static void try_every_placement(struct enumeration *all, uint32_t next)
{
    struct small_pool *pool = &all->drawn->pool;
    if (next == pool->cluster.task_count)
        return try_every_set_of_spares(all);
    const struct task *task = &pool->tasks[next];
    for (uint32_t n = 0; n < pool->cluster.machine_count; n++) {
        if (n != all->starts[next] && (task->pinned || all->states[n] != NODE_ON))
            continue;
        snapshot_add(&all->nodes[n], task);
        pool->homes[next] = n;
        if (snapshot_breach(&all->nodes[n], task).kind == REFUSAL_NONE)
            try_every_placement(all, next + 1);
        snapshot_remove(&all->nodes[n], task);
    }
}

/* INT64_MAX if no placement is safe. It changes the homes. */
static int64_t least_safe_cost_micro(struct failure_case *drawn)
{
    struct cluster empty = drawn->pool.cluster;
    empty.task_count = 0;
    struct enumeration all = {drawn, .nodes = snapshots_new(&empty), .least_micro = INT64_MAX};
    memcpy(all.starts, drawn->pool.homes, sizeof all.starts);
    for (size_t n = 0; n < empty.machine_count; n++)
        all.states[n] = empty.machines[n].state;
    try_every_placement(&all, 0);
    snapshots_destroy(&all.nodes, empty.machine_count);
    return all.least_micro;
}

Test(reserve, brute_force_lies_between_the_bound_and_the_plan_and_is_nearly_always_met)
{
    const struct seeds seeds = test_seeds(SEED_COUNT);
    size_t possible_count = 0, missed_count = 0;
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct rng rng = rng_from_seed(seed);
        struct failure_case drawn = {0};
        small_pool_draw(&drawn.pool, &rng, 6, 7);
        cluster_weigh(&drawn.pool.cluster, WEIGHT_SUM);
        failure_case_ask(&drawn, 1 + rng_chance(&rng, 0.25));
        for (size_t n = 0; n < drawn.question.node_count; n++)
            drawn.zones[n] = (uint32_t)rng_below(&rng, drawn.question.node_count);
        drawn.question.domains = rng_chance(&rng, 0.3) ? drawn.zones : NULL;
        const struct plan_options options = {.seed = seed,
                                             .thread_count = 1,
                                             .max_migrations = NO_MIGRATION_LIMIT,
                                             .horizon_micro = HOUR_MICRO,
                                             .failures = drawn.question.failures,
                                             .domains = drawn.question.domains};
        struct plan plan = plan_new(&drawn.pool.cluster, &options);
        const int64_t least_micro = least_safe_cost_micro(&drawn);
        const int128 cost_micro = vec_last(&plan.history.trajectory)->cost_micro;
        const bool is_safe = plan.failover.answer.verdict == FAILOVER_SAFE;
        cr_assert(plan.bound_micro <= least_micro, "the bound is too high" REPLAY, seed);
        cr_assert(!is_safe || cost_micro >= least_micro, "it is not safe" REPLAY, seed);
        possible_count += least_micro < INT64_MAX;
        missed_count += least_micro < INT64_MAX && (!is_safe || cost_micro > least_micro);
        plan_free(&plan);
        failure_case_free(&drawn);
    }
    cr_log_info("%zu missed of %zu", missed_count, possible_count);
    cr_assert_leq(missed_count, (possible_count + 49) / 50);
}

/* Three nodes would hold the 20 that restart, were the pinned 5 lost whichever node fails. */
Test(reserve, the_bound_counts_the_pinned_tasks_of_the_survivors)
{
    struct small_pool pool;
    small_pool_begin(&pool);
    for (uint32_t n = 0; n < 5; n++) {
        small_pool_add_node(&pool, 10, 1);
        small_pool_add_task(&pool, 5, n)->pinned = n == 0;
    }
    cluster_weigh(&pool.cluster, WEIGHT_SUM);
    const struct plan_options options = {.thread_count = 1,
                                         .max_migrations = NO_MIGRATION_LIMIT,
                                         .horizon_micro = HOUR_MICRO,
                                         .failures = 1};
    struct plan plan = plan_new(&pool.cluster, &options);
    cr_assert(vec_last(&plan.history.trajectory)->cost_micro == 4 && plan.bound_micro == 4);
    plan_free(&plan);
}
