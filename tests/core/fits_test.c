#include <criterion/criterion.h>

#include "base/alloc.h"
#include "base/rng.h"
#include "core/fits/fits.h"
#include "tests/support/seeds.h"

enum { MOST_TASKS = 400, MOST_HOSTS = 4 };

TestSuite(fits, .timeout = 60);

/* Also checks that no host overflows, and that the count is true. */
static size_t count_placed(enum fit fit, const struct fit_problem *problem, uint32_t *hosts)
{
    const size_t count = fit_tasks(fit, problem, hosts);
    int64_t loads[MOST_HOSTS] = {0};
    size_t seen = 0;
    for (size_t t = 0; t < problem->task_count; t++) {
        if (hosts[t] == NO_NODE)
            continue;
        seen++;
        loads[hosts[t]] += problem->sizes[t];
        cr_assert_leq(loads[hosts[t]], problem->capacities[hosts[t]], "%s", fit_name(fit));
    }
    cr_assert_eq(seen, count);
    return count;
}

/* NOLINTNEXTLINE(misc-no-recursion): as deep as the tasks are many */
static bool can_pack(const int64_t *sizes, size_t count, int64_t *room, size_t host_count)
{
    bool can = count == 0;
    for (size_t h = 0; h < host_count && !can; h++) {
        room[h] -= *sizes;
        can = room[h] >= 0 && can_pack(sizes + 1, count - 1, room, host_count);
        room[h] += *sizes;
    }
    return can;
}

Test(fits, seven_tasks_that_fit_defeat_mthm)
{
    const int64_t sizes[] = {11, 12, 13, 14, 27, 44, 71}, capacities[] = {100, 100};
    const struct fit_problem problem = {sizes, 7, capacities, 2};
    uint32_t hosts[7];
    cr_assert_eq(count_placed(FIT_MTHM_GREEDY, &problem, hosts), 6);
    cr_assert_arr_eq(hosts, ((uint32_t[]){0, 0, 0, 0, 0, 1, NO_NODE}), sizeof hosts);
    cr_assert_eq(count_placed(FIT_MTHM, &problem, hosts), 6);
    cr_assert_arr_eq(hosts, ((uint32_t[]){1, 0, 1, 0, 1, 0, NO_NODE}), sizeof hosts);
    cr_assert_eq(count_placed(FIT_WATER_FILLING, &problem, hosts), 7);
}

Test(fits, mthm_swaps_to_fit_one_more)
{
    /* Dealt out, they are 5 2 and 3 1, and 6 fits once 5 and 1 have changed places. */
    const int64_t sizes[] = {1, 2, 3, 5, 6}, capacities[] = {9, 9};
    uint32_t hosts[5];
    cr_assert_eq(count_placed(FIT_MTHM, &(struct fit_problem){sizes, 5, capacities, 2}, hosts), 5);
    cr_assert_arr_eq(hosts, ((uint32_t[]){0, 0, 1, 1, 0}), sizeof hosts);
}

Test(fits, each_chooses_its_own_host)
{
    const int64_t sizes[] = {7, 1}, capacities[] = {5, 8, 20};
    const uint32_t expected[][2] = {[FIT_WATER_FILLING] = {1, 0},
                                    [FIT_FIRST] = {1, 0},
                                    [FIT_BEST] = {1, 1},
                                    [FIT_WORST] = {2, 2}};
    for (enum fit fit = 0; fit < COUNT_OF(expected); fit++) {
        uint32_t hosts[2];
        count_placed(fit, &(struct fit_problem){sizes, 2, capacities, 3}, hosts);
        cr_assert_arr_eq(hosts, expected[fit], sizeof hosts, "%s", fit_name(fit));
    }
}

Test(fits, water_filling_is_exact_in_a_doubling_world)
{
    const struct seeds seeds = test_seeds(2000);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct rng rng = rng_from_seed(seed);
        int64_t sizes[8], capacities[3];
        uint32_t hosts[8];
        for (size_t t = 0; t < 8; t++)
            sizes[t] = INT64_C(1) << rng_below(&rng, 5);
        for (size_t h = 0; h < 3; h++)
            capacities[h] = (h ? capacities[h - 1] : 8) + rng_between(&rng, 0, 10);
        const struct fit_problem problem = {sizes, 8, capacities, 3};
        cr_assert_eq(count_placed(FIT_WATER_FILLING, &problem, hosts) == 8,
                     can_pack(sizes, 8, capacities, 3), "they differ" REPLAY, seed);
    }
}

/* The paper's Theorem 4, on hosts that were cut into the tasks so that all could be placed. */
Test(fits, gold_dust_leaves_over_fewer_tasks_than_there_are_hosts)
{
    const struct seeds seeds = test_seeds(500);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct rng rng = rng_from_seed(seed);
        int64_t sizes[MOST_TASKS], capacities[MOST_HOSTS] = {0};
        uint32_t hosts[MOST_TASKS];
        size_t count = 0;
        for (size_t h = 0; h < MOST_HOSTS; h++)
            while (capacities[h] < 100 + 20 * (int64_t)h)
                capacities[h] += sizes[count++] = rng_between(&rng, 3, 12);
        const struct fit_problem problem = {sizes, count, capacities, MOST_HOSTS};
        for (enum fit fit = 0; fit < FIT_COUNT; fit++)
            cr_assert_gt(count_placed(fit, &problem, hosts) + MOST_HOSTS, count, "%s" REPLAY,
                         fit_name(fit), seed);
    }
}
