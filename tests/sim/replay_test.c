#include <criterion/criterion.h>

#include "sim/arrivals/comparison.h"
#include "sim/arrivals/systems.h"
#include "tests/support/seeds.h"
#include "tests/support/small_pool.h"

TestSuite(replay, .timeout = 120);

/* With as many slices as milliseconds, a slice is a moment. */
static void expect_bound_holds(const struct compared *row, uint64_t seed)
{
    for (size_t ms = 0; ms < MAX_SLICES; ms++)
        cr_assert(
            gauge_slice_mean(&row->bound.cost_micro, ms) <= gauge_slice_mean(&row->cost_micro, ms),
            "%s costs less than the bound at %zu ms" REPLAY, row->terms.policy.name, ms, seed);
}

Test(replay, the_bound_holds_at_every_moment_however_few_its_spans)
{
    const struct seeds seeds = test_seeds(40);
    uint64_t refusals = 0, migrations = 0;
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct rng rng = rng_from_seed(seed);
        struct small_pool pool;
        small_pool_draw(&pool, &rng, 8, 20);
        for (size_t n = 0; n < pool.cluster.machine_count; n++)
            if (pool.machines[n].state == NODE_CORDONED)
                pool.machines[n].state = NODE_ON; /* each task needs a node that would take it */
        if (pool.cluster.task_count == 0)
            continue;
        struct timeline timeline = {0};
        struct error error = {0};
        cr_assert(timeline_open(&timeline, &(struct inventory){pool.cluster}, &error));
        system_generate(&(struct system){SYSTEM_OPEN, 60, MAX_SLICES, seed}, &timeline);

        struct comparison comparison = {&timeline, replay_directly, 1 + seed % 12};
        for (size_t p = 0; policy_at(p); p++) {
            const struct rules *rules = p == seed % 7 ? rules_named("deals") : NULL;
            cr_assert(comparison_add(
                &comparison, &(struct replay_terms){*policy_at(p), rules, 40, seed}, &error));
            expect_bound_holds(vec_last(&comparison.rows), seed);
            refusals += vec_last(&comparison.rows)->counts.refusals;
            migrations += vec_last(&comparison.rows)->counts.migrations;
        }
        comparison_free(&comparison);
        timeline_free(&timeline);
    }
    cr_assert(seeds.end - seeds.first == 1 || (refusals > 0 && migrations > 0));
}
