#include <criterion/criterion.h>

#include "core/game.h"
#include "tests/support/seeds.h"
#include "tests/support/small_pool.h"

TestSuite(game, .timeout = 60);

/* A pool, ready for trials. */
struct table {
    struct small_pool pool;
    const struct rules *rules;
    struct snapshot *nodes;
    const struct snapshot *empty[SMALL_NODES];
    struct spares spares;
    struct player *player;
    struct deal deal;
};

static void table_set(struct table *table, const char *rules, const char *solver_wanted)
{
    struct solver solver;
    solver_named(solver_wanted, &solver);
    table->rules = rules_named(rules);
    cluster_weigh(&table->pool.cluster, table->rules->weight);
    table->nodes = snapshots_new(&table->pool.cluster);
    table->spares = (struct spares){table->empty, 0};
    for (size_t n = 0; n < table->pool.cluster.machine_count; n++)
        if (snapshot_is_empty(&table->nodes[n]))
            table->empty[table->spares.count++] = &table->nodes[n];
    table->player = player_new(table->rules, &solver, 1);
    table->deal = (struct deal){0};
}

static void table_clear(struct table *table)
{
    snapshots_destroy(&table->nodes, table->pool.cluster.machine_count);
    player_destroy(&table->player);
    vec_free(&table->deal.steps);
}

static enum trial trial_of(struct table *table, size_t task, size_t target)
{
    return game_trial(table->player, &table->pool.tasks[task],
                      &table->nodes[table->pool.homes[task]], &table->nodes[target], table->spares,
                      &table->deal);
}

static enum verdict verdict_on(const struct table *table, const struct deal *deal)
{
    const size_t count = table->pool.cluster.machine_count;
    struct snapshot *copies = alloc_zeroed(count, sizeof *copies);
    for (size_t n = 0; n < count; n++)
        copies[n] = snapshot_copy(&table->nodes[n]);
    const enum verdict verdict = table->rules->judge(table->rules, deal, copies);
    snapshots_destroy(&copies, count);
    return verdict;
}

static bool move_exists(const struct table *table, size_t task, size_t target)
{
    return brute_force_finds_move(table->rules, &table->pool.tasks[task],
                                  &table->nodes[table->pool.homes[task]], &table->nodes[target],
                                  table->nodes, table->pool.cluster.machine_count);
}

/* Tries every pair of many pools, and returns how many replacements it found. */
static size_t check_against_brute_force(const char *solver, bool may_give_up, struct seeds seeds)
{
    size_t replacements = 0;
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct rng rng = rng_from_seed(seed);
        struct table table;
        small_pool_draw(&table.pool, &rng, 8, 24);
        table_set(&table, seed % 3 ? "game" : "paper", solver);
        const struct scales scales = scales_of(&table.pool.cluster, table.rules->weight);
        if (seed % 2)
            player_set_scales(table.player, &scales);
        for (size_t t = 0; t < table.pool.cluster.task_count; t++) {
            for (size_t n = 0; n < table.pool.cluster.machine_count; n++) {
                const enum trial outcome = trial_of(&table, t, n);
                if (outcome == TRIAL_GAVE_UP ? !may_give_up
                                             : (outcome == TRIAL_MOVE) != move_exists(&table, t, n))
                    cr_assert_fail("task %zu on node %zu gave %d" REPLAY, t, n, outcome, seed);
                if (outcome == TRIAL_MOVE && verdict_on(&table, &table.deal) != VERDICT_ACCEPTED)
                    cr_assert_fail("task %zu on node %zu is refused" REPLAY, t, n, seed);
                replacements += table.deal.steps.count > 1;
            }
        }
        table_clear(&table);
    }
    return replacements;
}

Test(game, dp_finds_a_move_exactly_when_brute_force_does)
{
    const struct seeds seeds = test_seeds(6000);
    cr_assert_geq(check_against_brute_force("dp", false, seeds), (seeds.end - seeds.first) / 2);
}

Test(game, trees_find_only_valid_moves_and_prove_nothing_false)
{
    const struct seeds seeds = test_seeds(1000);
    cr_assert_geq(check_against_brute_force("bfs", true, seeds), (seeds.end - seeds.first) / 2);
    cr_assert_geq(check_against_brute_force("dfs", true, seeds), (seeds.end - seeds.first) / 2);
}

Test(game, judge_accepts_a_made_up_deal_only_if_there_is_such_a_move)
{
    const struct seeds seeds = test_seeds(500);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct rng rng = rng_from_seed(seed);
        struct table table;
        small_pool_draw(&table.pool, &rng, 4, 10);
        table_set(&table, "game", "dp");
        const struct cluster *cluster = &table.pool.cluster;
        for (int attempt = 0; attempt < 300 && cluster->task_count > 0; attempt++) {
            table.deal.steps.count = 0;
            for (uint64_t left = 1 + rng_below(&rng, 3); left > 0; left--) {
                const size_t task = rng_below(&rng, cluster->task_count);
                struct step step = {&cluster->tasks[task], cluster->homes[task],
                                    (uint32_t)rng_below(&rng, cluster->machine_count),
                                    left > 1                 ? STEP_EVICT
                                    : table.deal.steps.count ? STEP_REPLACE
                                                             : STEP_PLACE};
                if (rng_chance(&rng, 0.1)) /* from anywhere, NO_NODE included */
                    step.from = (uint32_t)rng_below(&rng, cluster->machine_count + 1) - 1;
                if (rng_chance(&rng, 0.1))
                    step.kind = (enum step_kind)rng_below(&rng, STEP_RESTART + 1);
                vec_push(&table.deal.steps, step);
            }
            const struct step *mover = vec_last(&table.deal.steps);
            if (verdict_on(&table, &table.deal) == VERDICT_ACCEPTED)
                cr_assert(move_exists(&table, mover->task->id, mover->to), "accepted" REPLAY, seed);
        }
        table_clear(&table);
    }
}

enum { A, B, C, D, E };
enum { SIX, FOUR, TWO, ONE, FIVE };

/* A{6} B{4,2,1} C{5} and two empty nodes, of 10 each. The 6 gains on B if the 2 and the 1 go. */
static void table_draw_example(struct table *table)
{
    small_pool_begin(&table->pool);
    for (int n = A; n <= E; n++)
        small_pool_add_node(&table->pool, 10, 5);
    small_pool_add_task(&table->pool, 6, A);
    small_pool_add_task(&table->pool, 4, B);
    small_pool_add_task(&table->pool, 2, B);
    small_pool_add_task(&table->pool, 1, B);
    small_pool_add_task(&table->pool, 5, C);
}

Test(game, judge_names_what_is_wrong_with_a_deal)
{
    struct table table;
    table_draw_example(&table);
    table_set(&table, "game", "dp");
    const struct task *t = table.pool.tasks;
    const struct step two = {&t[TWO], B, D, STEP_EVICT}, one = {&t[ONE], B, D, STEP_EVICT},
                      four = {&t[FOUR], B, D, STEP_EVICT}, six = {&t[SIX], A, B, STEP_REPLACE};
    struct {
        const char *name;
        enum verdict verdict;
        struct step steps[4];
    } cases[] = {
        {"a replacement", VERDICT_ACCEPTED, {two, one, six}},
        {"a placement", VERDICT_ACCEPTED, {{&t[FOUR], B, A, STEP_PLACE}}},
        {"nothing", VERDICT_MALFORMED, {{0}}},
        {"an arrival", VERDICT_MALFORMED, {{&t[SIX], NO_NODE, D, STEP_ARRIVE}}},
        {"a placement from nowhere", VERDICT_MALFORMED, {{&t[SIX], NO_NODE, D, STEP_PLACE}}},
        {"staying put", VERDICT_MALFORMED, {{&t[SIX], A, A, STEP_PLACE}}},
        {"evictions alone", VERDICT_MALFORMED, {two, one}},
        {"no evictions", VERDICT_MALFORMED, {six}},
        {"the wrong kind", VERDICT_MALFORMED, {two, one, {&t[SIX], A, B, STEP_PLACE}}},
        {"two spares", VERDICT_MALFORMED, {two, {&t[ONE], B, E, STEP_EVICT}, six}},
        {"a spare in use", VERDICT_MALFORMED, {{&t[FOUR], B, C, STEP_EVICT}, six}},
        {"a bystander", VERDICT_MALFORMED, {two, one, {&t[FIVE], C, D, STEP_EVICT}, six}},
        {"a bystander in disguise", VERDICT_UNSAFE, {two, one, {&t[FIVE], B, D, STEP_EVICT}, six}},
        {"a task twice", VERDICT_UNSAFE, {two, two, six}},
        {"too little room", VERDICT_UNSAFE, {two, six}},
        {"a false source", VERDICT_UNSAFE, {{&t[FOUR], C, A, STEP_PLACE}}},
        {"a tie for the mover", VERDICT_NO_GAIN, {{&t[TWO], B, C, STEP_PLACE}}},
        {"a tie for those who stay", VERDICT_NO_GAIN, {four, two, six}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        struct deal deal = {.steps.items = cases[i].steps};
        while (deal.steps.count < 4 && cases[i].steps[deal.steps.count].task)
            deal.steps.count++;
        cr_expect_eq(verdict_on(&table, &deal), cases[i].verdict, "%s", cases[i].name);
    }
    table_clear(&table);
}

Test(game, a_rival_in_apart_cannot_be_evicted)
{
    const uint64_t group = 1;
    struct table table;
    table_draw_example(&table);
    table_set(&table, "game", "dp");
    cr_assert_eq(trial_of(&table, SIX, B), TRIAL_MOVE);
    table.pool.tasks[SIX].apart = table.pool.tasks[TWO].apart = (struct tags){&group, 1};
    cr_assert_eq(verdict_on(&table, &table.deal), VERDICT_UNSAFE);
    cr_assert_eq(trial_of(&table, SIX, B), TRIAL_NO_MOVE);
    table_clear(&table);
}

Test(game, the_evicted_go_to_the_cheapest_spare_that_fits)
{
    struct table table;
    table_draw_example(&table);
    table.pool.machines[E] = (struct machine){.price_micro = 2, .capacity_milli = {3}};
    small_pool_add_node(&table.pool, 2, 1);
    table_set(&table, "game", "dp");
    cr_assert_eq(trial_of(&table, SIX, B), TRIAL_MOVE);
    cr_assert_eq(table.deal.steps.count, 3);
    cr_assert_eq(table.deal.steps.items[0].to, E);

    table.spares = (struct spares){&table.empty[2], 1};
    cr_assert_eq(trial_of(&table, SIX, B), TRIAL_NO_MOVE);
    cr_assert(player_lacked_spare(table.player));
    table_clear(&table);
}

Test(game, reserved_room_is_taken)
{
    const struct task coming = {.weight = 1, .demand_milli = {1}};
    struct table table;
    table_draw_example(&table);
    table_set(&table, "game", "dp");
    cr_assert_eq(trial_of(&table, FOUR, A), TRIAL_MOVE);
    snapshot_reserve(&table.nodes[A], &coming);
    cr_assert_eq(verdict_on(&table, &table.deal), VERDICT_UNSAFE);
    cr_assert_eq(trial_of(&table, FOUR, A), TRIAL_NO_MOVE);

    cr_assert_eq(trial_of(&table, SIX, B), TRIAL_MOVE);
    snapshot_reserve(&table.nodes[D], &coming);
    snapshot_reserve(&table.nodes[E], &coming);
    cr_assert_eq(verdict_on(&table, &table.deal), VERDICT_MALFORMED);
    cr_assert_eq(trial_of(&table, SIX, B), TRIAL_NO_MOVE);
    table_clear(&table);
}

static enum verdict judge_one_eviction(const struct rules *rules, const struct deal *deal,
                                       struct snapshot *nodes)
{
    return deal->steps.count > 2 ? VERDICT_MALFORMED : game_judge(rules, deal, nodes);
}

Test(game, a_trial_finds_only_what_stricter_rules_accept)
{
    size_t by_length[4] = {0};
    const struct seeds seeds = test_seeds(100);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct rng rng = rng_from_seed(seed);
        struct table table;
        small_pool_draw(&table.pool, &rng, 8, 24);
        table_set(&table, "game", "dp");
        struct rules strict = *table.rules;
        strict.judge = judge_one_eviction;
        struct solver solver;
        solver_named("dp", &solver);
        struct player *const usual = table.player, *player = player_new(&strict, &solver, 1);
        for (size_t task = 0; task < table.pool.cluster.task_count; task++) {
            for (size_t n = 0;
                 table.pool.homes[task] != NO_NODE && n < table.pool.cluster.machine_count; n++) {
                const enum trial found = trial_of(&table, task, n);
                const size_t length = MIN(table.deal.steps.count, 3);
                by_length[length]++;
                table.player = player;
                cr_assert_eq(trial_of(&table, task, n), length > 2 ? TRIAL_GAVE_UP : found,
                             "replay with COLLOC_SEED=%" PRIu64, seed);
                table.player = usual;
            }
        }
        player_destroy(&player);
        table_clear(&table);
    }
    cr_expect(seeds.end - seeds.first == 1 || (by_length[1] && by_length[2] && by_length[3]));
}
