#include "core/reserve.h"

#include <criterion/criterion.h>

#include "base/rng.h"
#include "tests/support/seeds.h"

TestSuite(reserve, .timeout = 60);

enum { NODES = 8, TASKS = 8, BUDGET = 1000000000 };

struct pool {
    struct machine machines[NODES];
    struct task tasks[TASKS];
    struct snapshot nodes[NODES];
};

/* Tasks go on the first three nodes. */
static void draw_pool(struct pool *pool, struct rng *rng)
{
    for (uint32_t n = 0; n < NODES; n++) {
        pool->machines[n] =
            (struct machine){rng_between(rng, 1, 3), rng_chance(rng, 0.1) ? NODE_OFF : NODE_ON,
                             .capacity_milli = {rng_between(rng, 4, 12)}};
        pool->nodes[n] = snapshot_empty(&pool->machines[n], n, 1);
    }
    for (uint32_t t = 0; t < TASKS; t++) {
        pool->tasks[t] = (struct task){1, t, .demand_milli = {rng_between(rng, 1, 7)}};
        struct snapshot *node = &pool->nodes[rng_below(rng, 3)];
        if (snapshot_admit(node, &pool->tasks[t]).kind == REFUSAL_NONE)
            snapshot_add(node, &pool->tasks[t]);
    }
}

Test(reserve, the_spares_are_enough_and_each_is_needed)
{
    const struct seeds seeds = test_seeds(500);
    size_t spares = 0, weak = 0;
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct rng rng = rng_from_seed(seed);
        struct pool pool;
        draw_pool(&pool, &rng);
        const struct failover_question question = {pool.nodes, NODES, .failures = seed % 3,
                                                   .work_budget = BUDGET};
        struct reserve reserve = reserve_new(&question);
        const bool is_held = reserve_verdict(&question) == FAILOVER_SAFE;
        cr_assert_eq(reserve.failures_held == question.failures, is_held, "level" REPLAY, seed);
        cr_assert(is_held || !reserve.releasable.count, "a weak pool releases" REPLAY, seed);

        VEC_EACH(node, &reserve.releasable)
            pool.machines[*node].state = NODE_OFF;
        cr_assert(!is_held || reserve_verdict(&question) == FAILOVER_SAFE, "too few" REPLAY, seed);
        VEC_EACH(node, &reserve.spares) {
            pool.machines[*node].state = NODE_OFF;
            cr_assert_eq(reserve_verdict(&question), FAILOVER_UNSAFE, "too many" REPLAY, seed);
            pool.machines[*node].state = NODE_ON;
        }
        spares += is_held && reserve.spares.count;
        weak += !is_held;
        reserve_free(&reserve);
        for (size_t n = 0; n < NODES; n++)
            snapshot_free(&pool.nodes[n]);
    }
    cr_assert((spares && weak) || seeds.end - seeds.first == 1);
}

Test(reserve, the_cheapest_node_that_will_do_is_the_spare)
{
    struct machine machines[] = {{5, .capacity_milli = {10}},
                                 {9, .capacity_milli = {10}},
                                 {1, .capacity_milli = {5}},
                                 {3, .capacity_milli = {8}}};
    const struct cluster cluster = {1, machines, 4, &(struct task){1, .demand_milli = {7}}, 1};
    struct reserve reserve = reserve_of_placement(&cluster, (uint32_t[]){0}, 1);
    cr_assert(reserve.spares.count == 1 && reserve.spares.items[0] == 3);
    cr_assert_eq(reserve.releasable.count, 2);
    reserve_free(&reserve);
}
