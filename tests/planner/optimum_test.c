#include <criterion/criterion.h>
#include <inttypes.h>

#include "base/clock.h"
#include "planner/exact/solve.h"
#include "tests/support/optimum.h"
#include "tests/support/seeds.h"

TestSuite(optimum, .timeout = 120);

static void draw(struct small_pool *pool, uint64_t seed)
{
    struct rng rng = rng_from_seed(seed);
    small_pool_draw(pool, &rng, 5, 10);
    if (seed % 3 == 0)
        small_pool_magnify(pool);
    /* Some tasks grow and start nowhere, so that some pools cannot hold them all. */
    for (size_t t = 0; t < pool->cluster.task_count && seed % 4 == 0; t++) {
        pool->tasks[t].pinned = false;
        pool->tasks[t].demand_milli[0] += pool->tasks[t].demand_milli[0] / 2;
        pool->homes[t] = NO_NODE;
    }
    cluster_weigh(&pool->cluster, WEIGHT_SUM);
}

static void expect_brute_force(const struct cluster *cluster, struct exact_optimum found,
                               uint64_t seed)
{
    const int64_t cost_micro =
        found.placement ? (int64_t)placement_cost(cluster, found.placement) : INT64_MAX;
    cr_assert_eq(cost_micro, brute_force_optimum_micro(cluster), "COLLOC_SEED=%" PRIu64, seed);
    cr_assert(!found.placement || found.cost_micro == cost_micro);
    free(found.placement);
}

static void expect_programme_to_agree(uint64_t seed)
{
    struct small_pool pool;
    draw(&pool, seed);
    /* Groups of one change nothing, but have tasks placed one by one. */
    struct membership alone[SMALL_TASKS];
    for (uint32_t t = 0; t < SMALL_TASKS; t++)
        alone[t] = (struct membership){t, NO_TASK};
    pool.cluster.together = seed % 5 < 2 ? alone : NULL;
    struct optimum_search search = {&pool.cluster, clock_now_seconds() + 100};
    cr_assert(optimum_mip_solve(&search), "COLLOC_SEED=%" PRIu64, seed);
    expect_brute_force(&pool.cluster, search.best, seed);
}

Test(optimum, the_integer_programme_alone_agrees_with_brute_force)
{
    const struct seeds seeds = test_seeds(600);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++)
        expect_programme_to_agree(seed);
}

Test(optimum, prices_of_very_different_size_do_not_stall_it)
{
    expect_programme_to_agree(33);
    expect_programme_to_agree(15831);
}

Test(optimum, agrees_with_brute_force)
{
    const struct seeds seeds = test_seeds(60);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct small_pool pool;
        draw(&pool, seed);
        const struct exact_optimum found =
            optimum_find(&pool.cluster, &(struct optimum_options){.time_limit_seconds = 100});
        cr_assert_eq(found.status, found.placement ? OPTIMUM_PROVED : OPTIMUM_INFEASIBLE);
        expect_brute_force(&pool.cluster, found, seed);
    }
}

/* Two nodes, and two tasks that start nowhere. */
static void pair_up(struct small_pool *pool, int64_t capacity, int64_t first, int64_t second)
{
    small_pool_begin(pool);
    small_pool_add_node(pool, capacity, 3);
    small_pool_add_node(pool, capacity, 4);
    small_pool_add_task(pool, first, NO_NODE);
    small_pool_add_task(pool, second, NO_NODE);
    cluster_weigh(&pool->cluster, WEIGHT_SUM);
}

static int64_t programme_cost_micro(const struct cluster *cluster)
{
    struct optimum_search search = {cluster, clock_now_seconds() + 100};
    cr_assert(optimum_mip_solve(&search));
    free(search.best.placement);
    return (int64_t)search.best.cost_micro;
}

Test(optimum, an_overload_too_small_for_doubles_is_seen)
{
    struct small_pool pool;
    pair_up(&pool, MAX_QUANTITY_MILLI, MAX_QUANTITY_MILLI / 2, MAX_QUANTITY_MILLI / 2);
    pool.cluster.together = (struct membership[]){{0, NO_TASK}, {1, NO_TASK}};
    cr_assert_eq(programme_cost_micro(&pool.cluster), 3);
    pool.tasks[1].demand_milli[0]++;
    cr_assert_eq(programme_cost_micro(&pool.cluster), 7);
}

Test(optimum, a_together_group_takes_one_node)
{
    struct small_pool pool;
    pair_up(&pool, 10, 6, 6);
    small_pool_add_node(&pool, 12, 9);
    cr_assert_eq(programme_cost_micro(&pool.cluster), 7);
    pool.cluster.together = (struct membership[]){{0, 1}, {0, NO_TASK}};
    cr_assert_eq(programme_cost_micro(&pool.cluster), 9);
}

static bool give_up(const struct history_point *now)
{
    (void)now;
    return false;
}

Test(optimum, a_search_that_is_cut_short_claims_nothing)
{
    struct small_pool pool;
    pair_up(&pool, 10, 4, 4);
    const struct optimum_options options = {(const uint32_t[]){0, 1}, .progress = give_up};
    const struct exact_optimum found = optimum_find(&pool.cluster, &options);
    cr_assert_eq(found.status, OPTIMUM_UNPROVED);
    cr_assert(found.cost_micro == 7 && found.bound_micro <= 3);
    free(found.placement);
}
