#include <criterion/criterion.h>

#include "base/rng.h"
#include "core/accrual.h"
#include "core/alone.h"
#include "tests/support/seeds.h"

TestSuite(accrual, .timeout = 60);

enum { TENANTS = 3, LINES = 12 };
static const char *const tenants[TENANTS] = {"a", "b", "c"};

/* Returns the total. Line i is of tenant i % TENANTS. */
static int64_t settle(const int128 *before, const int128 *accrued, unsigned decimals,
                      int64_t *amounts)
{
    static const char *const tasks[] = {"p", "q", "r", "s"};
    struct bill bill = {0};
    struct opening openings[LINES];
    vec_push(&bill.charges, (struct charge){CHARGE_NODE, "n1"});
    vec_push(&bill.charges, (struct charge){CHARGE_NODE, "n2"});
    for (size_t i = 0; i < LINES; i++) {
        struct charge *charge = &bill.charges.items[i % 2];
        openings[i] = (struct opening){tenants[i % TENANTS], before[i]};
        vec_push(&charge->lines, (struct bill_line){tenants[i % TENANTS], tasks[i / TENANTS],
                                                    charge->node, 1, .accrued = accrued[i]});
    }
    cr_assert_eq(bill_settle_accrued(&bill, openings, LINES, decimals), SETTLED);
    bill_sums sums = bill_roll_up(&bill, BILL_BY_TENANT);
    for (size_t t = 0; t < TENANTS; t++)
        amounts[t] = sums.items[t].amount;
    const int64_t total = bill.total;
    vec_free(&sums);
    bill_free(&bill);
    return total;
}

Test(accrual, adjacent_periods_sum_to_the_whole_and_tenants_to_the_total)
{
    const struct seeds seeds = test_seeds(500);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct rng rng = rng_from_seed(seed);
        const unsigned decimals = (unsigned)rng_below(&rng, MAX_BILL_DECIMALS + 1);
        const int64_t unit = HOUR_MS * power_of_ten(MAX_BILL_DECIMALS - decimals);
        int128 before[LINES], early[LINES], between[LINES], late[LINES], whole[LINES];
        int128 exact[TENANTS] = {0};
        for (size_t i = 0; i < LINES; i++) {
            before[i] = rng_between(&rng, 0, 100 * unit);
            early[i] = rng_between(&rng, 0, 2 * unit);
            late[i] = rng_between(&rng, 0, 2 * unit);
            between[i] = before[i] + early[i];
            whole[i] = early[i] + late[i];
            exact[i % TENANTS] += whole[i];
        }
        int64_t first[TENANTS], second[TENANTS], both[TENANTS];
        settle(before, early, decimals, first);
        settle(between, late, decimals, second);
        const int64_t total = settle(before, whole, decimals, both);
        cr_assert_eq(total, both[0] + both[1] + both[2], "the total" REPLAY, seed);
        for (size_t t = 0; t < TENANTS; t++) {
            cr_assert_eq(first[t] + second[t], both[t], "the periods" REPLAY, seed);
            cr_assert_lt(llabs((int64_t)(exact[t] - (int128)both[t] * unit)), unit, "exact" REPLAY,
                         seed);
        }
    }
}

#define TASK(from, until, ...) ((struct tenure){from, until, (int64_t[]){__VA_ARGS__}})
#define NODE(from, until, price, ...)                                                              \
    ((struct tenure){from, until, (int64_t[]){__VA_ARGS__}, price})
#define LIST(...)                                                                                  \
    (&(tenure_list){(struct tenure[]){__VA_ARGS__},                                                \
                    sizeof((struct tenure[]){__VA_ARGS__}) / sizeof(struct tenure)})

Test(accrual, alone_a_tenant_rents_whole_nodes_of_the_cheapest_kind_that_will_do)
{
    const tenure_list *nodes = LIST(NODE(0, 100, 3, 4, 0), NODE(0, 100, 5, 10, 0));
    cr_assert_eq(cost_alone(LIST(TASK(10, 20, 1, 0), TASK(10, 20, 0, 0)), nodes, 2),
                 (int128)10 * 3);
    cr_assert_eq(cost_alone(LIST(TASK(0, 10, 5, 0)), nodes, 2), (int128)10 * 5,
                 "too large for the small");
    cr_assert_eq(cost_alone(LIST(TASK(0, 30, 3, 0), TASK(10, 20, 3, 0)), nodes, 2),
                 20 * 3 + 10 * 5);
    cr_assert_eq(cost_alone(LIST(TASK(0, 10, 1, 0), TASK(50, 60, 1, 0)), nodes, 2), (int128)20 * 3);
}

Test(accrual, alone_follows_prices_and_rents_a_dear_kind_only_for_the_tasks_that_need_it)
{
    const tenure_list *repriced = LIST(NODE(0, 40, 3, 4, 0), NODE(40, 100, 7, 4, 0));
    cr_assert_eq(cost_alone(LIST(TASK(30, 50, 1, 0)), repriced, 2), 10 * 3 + 10 * 7);
    const tenure_list *with_gpu = LIST(NODE(0, 10, 1, 4, 0), NODE(0, 10, 50, 4, 1));
    const tenure_list *tasks = LIST(TASK(0, 10, 1, 1), TASK(0, 10, 4, 0), TASK(0, 10, 4, 0));
    cr_assert_eq(cost_alone(tasks, with_gpu, 2), (int128)10 * (50 + 2));
}
