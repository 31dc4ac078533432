#include <criterion/criterion.h>
#include <math.h>

#include "core/arrivals/hosts.h"
#include "core/arrivals/power.h"
#include "core/arrivals/sizes.h"
#include "tests/support/seeds.h"
#include "tests/support/small_pool.h"

TestSuite(chooser, .timeout = 60);

static uint32_t choose(struct hosts *hosts, const struct task *task)
{
    return chooser_choose(hosts->chooser, task, (struct excluded){0});
}

static size_t count_of_type(const struct hosts *hosts, const struct snapshot *node,
                            const struct task *like)
{
    size_t count = 0;
    VEC_EACH(task, &node->residents)
        count += chooser_type(hosts->chooser, *task) == chooser_type(hosts->chooser, like);
    return count;
}

/* The paper's X, by comparing this node with every other. */
static double stock_of(const struct hosts *hosts, const struct snapshot *node)
{
    double stock = 0;
    for (size_t n = 0; n < hosts->node_count && node->residents.count; n++) {
        const struct snapshot *other = &hosts->nodes[n];
        bool same = other->machine->state == NODE_ON &&
                    other->machine->price_micro == node->machine->price_micro &&
                    machine_covers(other->machine, node->machine, node->resource_count) &&
                    machine_covers(node->machine, other->machine, node->resource_count) &&
                    other->residents.count == node->residents.count;
        VEC_EACH(task, &node->residents)
            same = same && count_of_type(hosts, node, *task) == count_of_type(hosts, other, *task);
        stock += same;
    }
    return stock;
}

static double weight_in_paper(const struct policy *policy, double stock, double task_count)
{
    if (policy->weight == STOCK_IGNORED || stock == 0)
        return 0;
    return policy->weight == STOCK_POWER ? pow(stock, 0.1) : fmin(1, stock / pow(task_count, 0.6));
}

static double rise_in_paper(const struct hosts *hosts, const struct policy *policy,
                            const struct snapshot *node, const struct task *task)
{
    double task_count = 0;
    for (size_t n = 0; n < hosts->node_count; n++)
        task_count += (double)hosts->nodes[n].residents.count;
    struct snapshot next = snapshot_copy(node);
    snapshot_add(&next, task);
    const double rise = weight_in_paper(policy, stock_of(hosts, &next), task_count) -
                        weight_in_paper(policy, stock_of(hosts, node), task_count);
    snapshot_free(&next);
    return rise * (double)node->machine->price_micro;
}

static void check_choice(const struct hosts *hosts, const struct policy *policy,
                         const struct scales *scales, const struct task *task, uint32_t excluded,
                         uint32_t choice, uint64_t seed)
{
    cr_assert_neq(choice, excluded, "%s" REPLAY, policy->name, seed);
    const struct snapshot *chosen = choice == NO_NODE ? NULL : &hosts->nodes[choice];
    cr_assert(!chosen || snapshot_admit(chosen, task).kind == REFUSAL_NONE, REPLAY, seed);
    for (uint32_t n = 0; n < hosts->node_count; n++) {
        const struct snapshot *other = &hosts->nodes[n];
        if (n == excluded || snapshot_admit(other, task).kind != REFUSAL_NONE)
            continue;
        cr_assert(chosen, "%s passed over node %u" REPLAY, policy->name, n, seed);
        if (policy->keeps_tokens)
            continue;
        const double gap =
            rise_in_paper(hosts, policy, other, task) - rise_in_paper(hosts, policy, chosen, task);
        cr_assert_gt(gap, -1e-5, "%s: node %u is better" REPLAY, policy->name, n, seed);
        if (gap != 0)
            continue;
        bool is_right = true;
        if (snapshot_is_empty(other) != snapshot_is_empty(chosen))
            is_right = snapshot_is_empty(chosen) == policy->spreads;
        else if (!snapshot_is_empty(other) && policy->preference == PREFER_FIRST)
            is_right = choice <= n;
        else if (!snapshot_is_empty(other) && policy->preference == PREFER_TIGHTEST)
            is_right = weight_of(scales, chosen->free_milli) <=
                       weight_of(scales, other->free_milli) + MAX_RESOURCES;
        cr_assert(is_right, "%s: node %u wins the tie" REPLAY, policy->name, n, seed);
    }
}

static void come_and_go(const struct policy *policy, uint64_t seed)
{
    struct rng rng = rng_from_seed(seed);
    struct small_pool pool;
    small_pool_draw(&pool, &rng, SMALL_NODES, SMALL_TASKS);
    /* Few sizes and kinds, so that nodes come to share configurations. */
    for (size_t t = 3; seed % 2 && t < pool.cluster.task_count; t++)
        memcpy(pool.tasks[t].demand_milli, pool.tasks[t % 3].demand_milli,
               sizeof pool.tasks[t].demand_milli);
    const struct scales scales = scales_of(&pool.cluster, WEIGHT_SUM);
    struct policy brief = *policy;
    brief.token_timeout_ms = 10;
    for (size_t t = 0; t < pool.cluster.task_count; t++)
        pool.homes[t] = NO_NODE;
    struct hosts hosts = hosts_new(&pool.cluster, &brief, 1);
    for (uint64_t now_ms = 0; now_ms < 80 && pool.cluster.task_count; now_ms++) {
        const struct task *task = &pool.tasks[rng_below(&rng, pool.cluster.task_count)];
        uint32_t *home = &pool.homes[task->id];
        const uint32_t node = (uint32_t)rng_below(&rng, hosts.node_count);
        hosts_expire_tokens(&hosts, now_ms);
        if (*home != NO_NODE) {
            hosts_end(&hosts, task, *home, now_ms);
            *home = NO_NODE;
            continue;
        }
        *home = chooser_choose(hosts.chooser, task, (struct excluded){&node, 1});
        check_choice(&hosts, policy, &scales, task, node, *home, seed);
        if (*home != NO_NODE)
            hosts_add(&hosts, task, *home);
    }
    for (uint32_t n = 0; n < hosts.node_count; n++)
        chooser_forget(hosts.chooser, n);
    cr_assert_eq(chooser_configuration_count(hosts.chooser), 0, REPLAY, seed);
    hosts_free(&hosts);
}

Test(chooser, chooses_as_the_formulas_do_on_mixed_pools_with_rules)
{
    const struct seeds seeds = test_seeds(100);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++)
        for (size_t p = 0; policy_at(p); p++)
            come_and_go(policy_at(p), seed);
}

Test(chooser, a_token_draws_its_type_keeps_others_off_and_never_makes_a_task_wait)
{
    struct small_pool pool;
    small_pool_begin(&pool);
    small_pool_add_node(&pool, 10, 1);
    small_pool_add_node(&pool, 10, 1);
    const struct task *six = small_pool_add_task(&pool, 6, 0);
    const struct task *four = small_pool_add_task(&pool, 4, 0);
    const struct task *three = small_pool_add_task(&pool, 3, 0);
    struct hosts hosts = hosts_new(&pool.cluster, policy_named("gss-m"), 1);
    hosts_add(&hosts, six, 0);
    hosts_add(&hosts, four, 0);
    hosts_end(&hosts, four, 0, 50);
    cr_assert_eq(hosts.tallies[0].tokens.count, 1);
    cr_assert_eq(choose(&hosts, four), 0);
    cr_assert_eq(choose(&hosts, three), 1);
    cr_assert_eq(chooser_choose(hosts.chooser, three, (struct excluded){&(uint32_t){1}, 1}), 0);

    hosts_expire_tokens(&hosts, 49 + USUAL_TOKEN_TIMEOUT_MS);
    cr_assert_eq(choose(&hosts, three), 1);
    hosts_expire_tokens(&hosts, 50 + USUAL_TOKEN_TIMEOUT_MS);
    cr_assert_eq(choose(&hosts, three), 0);

    hosts_add(&hosts, four, 0);
    hosts_end(&hosts, four, 0, 100 + USUAL_TOKEN_TIMEOUT_MS);
    hosts_add(&hosts, three, 0);
    cr_assert_eq(hosts.tallies[0].tokens.count, 0, "its room is gone");
    hosts_free(&hosts);
}

Test(chooser, a_node_that_is_cheaper_when_full_is_opened_only_once_the_pool_could_fill_it)
{
    struct machine machines[11] = {{.price_micro = 80, .capacity_milli = {100}}};
    for (size_t n = 1; n < COUNT_OF(machines); n++)
        machines[n] = (struct machine){.price_micro = 20, .capacity_milli = {20}};
    const struct task task = {.demand_milli = {20}};
    struct hosts hosts =
        hosts_new(&(struct cluster){1, machines, COUNT_OF(machines)}, policy_named("best-fit"), 1);
    size_t small_count = 0;
    while (hosts_place(&hosts, &task) != 0)
        small_count++;
    cr_assert_eq(small_count, 5);
    hosts_free(&hosts);
}

Test(chooser, finds_the_one_node_with_room_among_too_many_to_search)
{
    enum { COUNT = 6000, SIDE = 1000000 };
    struct cluster cluster = {2, alloc_zeroed(COUNT, sizeof(struct machine)), COUNT};
    struct task *tasks = alloc_zeroed(COUNT, sizeof *tasks);
    for (int n = 0; n < COUNT; n++)
        cluster.machines[n] = (struct machine){1, .capacity_milli = {SIDE, SIDE}};
    struct hosts hosts = hosts_new(&cluster, policy_named("gss"), 1);
    for (uint32_t n = 0; n < COUNT; n++) {
        tasks[n] = (struct task){.demand_milli = {SIDE / 2 + 50 * n, SIDE / 2 - 50 * n}};
        hosts_add(&hosts, &tasks[n], n);
    }
    for (uint32_t n = 0; n < COUNT; n += 97) {
        const struct task match = {.demand_milli = {SIDE / 2 - 50 * n, SIDE / 2 + 50 * n}};
        cr_assert_eq(choose(&hosts, &match), n);
    }
    hosts_free(&hosts);
    free(tasks);
    free(cluster.machines);
}

Test(chooser, types_are_bounded_and_tell_the_telling_sizes_apart)
{
    struct scales scales = {WEIGHT_PRODUCT, MAX_RESOURCES};
    for (size_t r = 0; r < MAX_RESOURCES; r++)
        scales.scale_milli[r] = r % 2 ? MAX_QUANTITY_MILLI : 1000;
    const struct unit_weights units = sizes_units(&scales);
    struct rng rng = rng_from_seed(1);
    for (int i = 0; i < 2000; i++) {
        int64_t demand_milli[MAX_RESOURCES];
        for (size_t r = 0; r < MAX_RESOURCES; r++)
            demand_milli[r] = MAX_QUANTITY_MILLI >> rng_below(&rng, 62);
        cr_assert_lt(sizes_type(&units, 1 + i % MAX_RESOURCES, demand_milli), TYPE_COUNT);
    }
#define TYPE_OF(size) sizes_type(&units, 1, &(int64_t){size})
    cr_assert_eq(TYPE_OF(500), TYPE_OF(490));
    cr_assert_neq(TYPE_OF(500), TYPE_OF(501));
    cr_assert_neq(TYPE_OF(300), TYPE_OF(400));
}

Test(chooser, powers_agree_with_the_library)
{
    cr_assert_eq(power_of(0, 600), 0);
    cr_assert_eq(power_of(1, 600), 1 << POWER_BITS);
    for (uint64_t base = 2; base <= UINT32_MAX; base += base / 3 + 1)
        for (uint32_t exponent = 0; exponent <= 1000; exponent += 50) {
            const double power = ldexp((double)power_of((uint32_t)base, exponent), -POWER_BITS);
            cr_assert_float_eq(power / pow((double)base, exponent / 1000.0), 1, 2e-7);
        }
}
