#include <criterion/criterion.h>
#include <math.h>

#include "base/rng.h"
#include "core/weight.h"
#include "formats/bill/charges.h"
#include "tests/support/seeds.h"

TestSuite(bill_sums, .timeout = 60);

enum { NODES = 6, TASKS = 24, TENANTS = 3 };

struct draw {
    struct machine machines[NODES];
    struct task tasks[TASKS];
    uint32_t homes[TASKS], tenants[TASKS];
    struct bill_terms terms;
    int64_t invoice_micro;
    unsigned decimals;
};

/* Prices, sizes and hours of every order of magnitude, and few kinds of task. */
static struct draw draw_of(struct rng *rng)
{
    struct draw draw = {.terms = {rng_between(rng, 1, power_of_ten(rng_below(rng, 11))),
                                  rng_below(rng, 2), rng_below(rng, 3)},
                        .decimals = (unsigned)rng_below(rng, MAX_BILL_DECIMALS + 1)};
    const int64_t size = power_of_ten(rng_below(rng, 16)), price = power_of_ten(rng_below(rng, 16));
    const int64_t unit_micro = power_of_ten(MAX_BILL_DECIMALS - draw.decimals);
    draw.invoice_micro = rng_chance(rng, 0.5)
                             ? NO_INVOICE
                             : rng_between(rng, 0, price - 1) / unit_micro * unit_micro;
    for (size_t n = 0; n < NODES; n++)
        draw.machines[n] = (struct machine){rng_between(rng, n == 0, price), rng_below(rng, 4),
                                            .capacity_milli = {7 * size, 9 * size}};
    for (size_t t = 0; t < TASKS; t++) {
        draw.tasks[t].demand_milli[0] = rng_between(rng, 0, 2) * size;
        draw.tasks[t].demand_milli[1] = rng_between(rng, 0, 1) * size;
        draw.homes[t] = t == 0 ? 0 : t == 1 ? NO_NODE : (uint32_t)rng_below(rng, NODES - 2);
        draw.tenants[t] = (uint32_t)rng_below(rng, TENANTS);
    }
    return draw;
}

/* With the rows in a random order. Task t is called by the t-th letter. */
static struct inventory inventory_of(const struct draw *draw, struct rng *rng)
{
    uint32_t nodes[NODES], tasks[TASKS], positions[NODES];
    for (uint32_t i = 0; i < TASKS; i++)
        tasks[i] = i, nodes[i % NODES] = i % NODES;
    rng_shuffle(rng, nodes, NODES, sizeof *nodes);
    rng_shuffle(rng, tasks, TASKS, sizeof *tasks);
    struct inventory inventory = {.cluster.resource_count = 2};
    inventory_reserve(&inventory, NODES, TASKS);
    for (uint32_t n = 0; n < NODES; n++) {
        positions[nodes[n]] = n;
        inventory_add_node(&inventory, (char[]){(char)('A' + nodes[n]), 0},
                           &draw->machines[nodes[n]], (struct node_details){0});
    }
    for (size_t i = 0; i < TASKS; i++) {
        const uint32_t t = tasks[i], home = draw->homes[t];
        const char tenant[] = {(char)('0' + draw->tenants[t]), 0};
        inventory_add_task(&inventory, (char[]){(char)('a' + t), 0}, &draw->tasks[t],
                           home == NO_NODE ? NO_NODE : positions[home],
                           (struct task_details){inventory_tenant(&inventory, tenant)});
    }
    cluster_weigh(&inventory.cluster, WEIGHT_SUM);
    return inventory;
}

struct amounts {
    int64_t total, tasks[TASKS];
};

static void expect_near(int64_t amount, long double exact, uint64_t seed)
{
    if (fabsl((long double)amount - exact) >= 1.001L)
        cr_assert_fail("%" PRId64 " for %Lf" REPLAY, amount, exact, seed);
}

/* Returns what no tenant pays. */
static int64_t check_charge(const struct charge *charge, uint64_t seed)
{
    int64_t amount = 0, ratio_pico = 0, hours_micro = 0, paid[TENANTS] = {0};
    long double weight = 0, weights[TENANTS] = {0};
    VEC_EACH(line, &charge->lines)
        weight += line->weight;
    VEC_EACH(line, &charge->lines) {
        expect_near(line->amount, charge->amount * (line->weight / weight), seed);
        amount += line->amount, ratio_pico += line->ratio_pico, hours_micro += line->hours_micro;
        paid[*line->tenant - '0'] += line->amount;
        weights[*line->tenant - '0'] += line->weight;
    }
    if (charge->lines.count == 0)
        return charge->amount;
    for (size_t i = 0; i < TENANTS; i++)
        expect_near(paid[i], charge->amount * (weights[i] / weight), seed);
    cr_assert(amount == charge->amount && hours_micro == charge->hours_micro &&
                  ratio_pico == power_of_ten(RATIO_DECIMALS),
              "the lines do not sum to their charge" REPLAY, seed);
    return 0;
}

static long double cost_pico_of(const struct draw *draw)
{
    long double cost_pico = 0;
    for (uint32_t n = 0; n < NODES; n++) {
        bool is_billed = draw->machines[n].state != NODE_OFF && draw->terms.idle != IDLE_OMIT;
        for (size_t t = 0; t < TASKS; t++)
            is_billed |= draw->homes[t] == n;
        if (is_billed)
            cost_pico += (long double)draw->machines[n].price_micro * draw->terms.hours_micro;
    }
    return cost_pico;
}

static struct amounts checked_amounts(const struct draw *draw, struct rng *rng, uint64_t seed)
{
    struct inventory inventory = inventory_of(draw, rng);
    struct bill bill = bill_of_inventory(&inventory, draw->terms);
    cr_assert_eq(bill_settle(&bill, draw->invoice_micro, draw->decimals), SETTLED, "" REPLAY, seed);
    const long double cost_pico = cost_pico_of(draw);
    const long double total =
        (draw->invoice_micro == NO_INVOICE ? cost_pico : draw->invoice_micro * 1e6L) /
        power_of_ten(12 - bill.decimals);
    cr_assert(fabsl(bill.total - total) <= 0.501L && bill.total < BILL_AMOUNT_END, "" REPLAY, seed);

    int64_t idle = 0;
    VEC_EACH(charge, &bill.charges) {
        expect_near(charge->amount, total * ((long double)charge->cost_pico / cost_pico), seed);
        idle += check_charge(charge, seed);
    }
    struct amounts amounts = {bill.total};
    for (enum bill_detail detail = BILL_BY_TENANT; detail <= BILL_BY_TASK; detail++) {
        bill_sums sums = bill_roll_up(&bill, detail);
        int64_t amount = idle;
        size_t task_count = 0;
        VEC_EACH(sum, &sums) {
            amount += sum->amount, task_count += sum->task_count;
            if (sum->task)
                amounts.tasks[*sum->task - 'a'] = sum->amount;
        }
        cr_assert(amount == bill.total && task_count == TASKS, "roll-up" REPLAY, seed);
        vec_free(&sums);
    }
    bill_free(&bill);
    inventory_free(&inventory);
    return amounts;
}

Test(bill_sums, are_exact_and_fair_in_any_order_of_rows)
{
    const struct seeds seeds = test_seeds(500);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct rng rng = rng_from_seed(seed);
        const struct draw draw = draw_of(&rng);
        const struct amounts first = checked_amounts(&draw, &rng, seed);
        const struct amounts second = checked_amounts(&draw, &rng, seed);
        cr_assert(memcmp(&first, &second, sizeof first) == 0, "order matters" REPLAY, seed);
        cr_assert_eq(first.tasks[1], 0, "a task with no node pays" REPLAY, seed);
        for (size_t a = 2; a < TASKS && draw.terms.split == SPLIT_POOL; a++)
            for (size_t b = 2; b < a; b++)
                if (memcmp(draw.tasks[a].demand_milli, draw.tasks[b].demand_milli,
                           sizeof draw.tasks[a].demand_milli) == 0 &&
                    llabs(first.tasks[a] - first.tasks[b]) > 1)
                    cr_assert_fail("equal tasks pay unequally" REPLAY, seed);
    }
}

Test(bill_sums, odd_cents_do_not_pile_up_on_one_tenant)
{
    static const char *const tenants[] = {"a", "b", "c"};
    struct arena arena = {0};
    struct bill bill = {0};
    for (int n = 0; n < 3000; n++) {
        struct charge charge = {CHARGE_NODE, arena_format(&arena, "%d", n), 1, power_of_ten(12)};
        for (size_t i = 0; i < COUNT_OF(tenants); i++)
            vec_push(&charge.lines, (struct bill_line){tenants[i], charge.node, charge.node, 1});
        vec_push(&bill.charges, charge);
    }
    cr_assert_eq(bill_settle(&bill, NO_INVOICE, 2), SETTLED);
    bill_sums sums = bill_roll_up(&bill, BILL_BY_TENANT);
    VEC_EACH(sum, &sums)
        cr_assert_leq(llabs(sum->amount - 100000), 15, "%s: %" PRId64, sum->tenant, sum->amount);
    vec_free(&sums);
    bill_free(&bill);
    arena_free(&arena);
}
