#include <criterion/criterion.h>

#include "core/failover/crowding.h"
#include "core/failover/restart.h"
#include "core/failover/tour.h"
#include "tests/support/failure_oracle.h"
#include "tests/support/seeds.h"

#ifdef COLLOC_SANITIZED
enum { CASES = 2000 };
#else
enum { CASES = 10000 };
#endif

TestSuite(failover, .timeout = 120);

/* For counts that show a test to have met what it is about. One replayed seed cannot. */
static void expect_share(size_t count, struct seeds seeds, double least, const char *what)
{
    const uint64_t total = seeds.end - seeds.first;
    cr_assert(total == 1 || (double)count >= least * (double)total, "%s: only %zu of %" PRIu64,
              what, count, total);
}

/* The check says whether its case was of the kind that `what` names. */
static void check_cases(uint64_t count, bool (*check)(struct failure_case *drawn, uint64_t seed),
                        double least_share, const char *what)
{
    const struct seeds seeds = test_seeds(count);
    size_t met_count = 0;
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct failure_case drawn;
        failure_case_draw(&drawn, seed);
        met_count += check(&drawn, seed);
        failure_case_free(&drawn);
    }
    expect_share(met_count, seeds, least_share, what);
}

static uint64_t task_set(const task_list *tasks)
{
    uint64_t set = 0;
    VEC_EACH(task, tasks)
        set |= UINT64_C(1) << (*task)->id;
    return set;
}

static void check_witness(const struct failure_case *drawn, const struct failover_answer *answer,
                          uint64_t seed)
{
    const uint32_t *domains = drawn->question.domains;
    uint32_t failed = 0, down = 0;
    VEC_EACH(node, &answer->failed) {
        failed |= 1U << *node;
        down |= 1U << (domains ? domains[*node] : *node);
    }
    cr_assert_leq((uint32_t)__builtin_popcount(down), drawn->question.failures, "" REPLAY, seed);
    cr_assert_not(oracle_restarts(drawn, failed, 0), "the failure has a plan" REPLAY, seed);
    cr_assert(oracle_restarts(drawn, failed, task_set(&answer->stranded)),
              "more tasks are stranded" REPLAY, seed);
    VEC_EACH(task, &answer->stranded)
        cr_assert(failed >> drawn->pool.homes[(*task)->id] & 1 && !(*task)->pinned, "" REPLAY,
                  seed);
}

Test(failover, equals_brute_force)
{
    const struct seeds seeds = test_seeds(CASES);
    size_t verdicts[3] = {0}, proofs[FAILOVER_BY_LP] = {0};
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct failure_case drawn;
        failure_case_draw(&drawn, seed);
        struct failover_answer answer = failover_check(&drawn.question);
        const bool is_safe = oracle_is_safe(&drawn, drawn.question.failures, 0);
        cr_assert_eq(answer.verdict, is_safe ? FAILOVER_SAFE : FAILOVER_UNSAFE, "%s by %s" REPLAY,
                     failover_verdict_name(answer.verdict), failover_proof_name(answer.proof),
                     seed);
        if (!is_safe)
            check_witness(&drawn, &answer, seed);
        verdicts[answer.verdict]++;
        proofs[answer.proof]++;
        failover_answer_free(&answer);
        failure_case_free(&drawn);
    }
    expect_share(verdicts[FAILOVER_SAFE], seeds, 0.35, "safe");
    expect_share(verdicts[FAILOVER_UNSAFE], seeds, 0.35, "unsafe");
    for (enum failover_proof proof = FAILOVER_BY_BOUND; proof < FAILOVER_BY_LP; proof++) {
        cr_log_info("%s: %zu", failover_proof_name(proof), proofs[proof]);
        expect_share(proofs[proof], seeds, 0.001, failover_proof_name(proof));
    }
}

/* The tasks that the bound sets aside never turn a failure with a plan into one without. */
Test(failover, the_bound_is_sound_alone)
{
    const struct seeds seeds = test_seeds(CASES / 3);
    size_t whole = 0, partial = 0;
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct failure_case drawn;
        struct census census;
        failure_case_draw(&drawn, seed);
        drawn.question.domains = NULL;
        census_take(&census, &drawn.question);
        position_list exposed = crowding_sift(&census, drawn.question.failures,
                                              &(struct failover_budget){.limit = UINT64_MAX});
        task_list members = {0};
        VEC_EACH(unit, &exposed)
            census_list_members(&census, &census.units[*unit], &members);
        for (uint32_t failed = 0; failed < 1U << census.site_count; failed++)
            if ((uint32_t)__builtin_popcount(failed) == drawn.question.failures &&
                exposed.count < census.unit_count &&
                oracle_restarts(&drawn, failed, ~task_set(&members)))
                cr_assert(oracle_restarts(&drawn, failed, 0), "nodes %x" REPLAY, failed, seed);
        whole += !exposed.count;
        partial += exposed.count && exposed.count < census.unit_count;
        vec_free(&members);
        vec_free(&exposed);
        census_free(&census);
        failure_case_free(&drawn);
    }
    expect_share(whole, seeds, 0.1, "all set aside");
    expect_share(partial, seeds, 0.05, "some set aside");
}

Test(failover, the_bound_proves_all_that_theorem_5_does)
{
    const struct seeds seeds = test_seeds(CASES / 3);
    size_t applied = 0;
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct rng rng = rng_from_seed(seed);
        struct failure_case drawn;
        small_pool_begin(&drawn.pool);
        const int64_t nodes = rng_between(&rng, 4, SMALL_NODES), failures = rng_between(&rng, 1, 3);
        int64_t capacity = 20, residue = 0, largest = 0;
        for (uint32_t n = 0; n < nodes; n++) {
            small_pool_add_node(&drawn.pool, capacity += rng_between(&rng, 0, 2), 1);
            residue += n < nodes - failures ? capacity : 0;
            for (int64_t t = rng_between(&rng, 2, 4); t--;) {
                const int64_t size = rng_between(&rng, 1, 5);
                small_pool_add_task(&drawn.pool, size, n);
                residue -= size;
                largest = MAX(largest, size);
            }
        }
        failure_case_ask(&drawn, (uint32_t)failures);
        struct failover_answer answer = failover_check(&drawn.question);
        if (residue > (nodes - failures) * (largest - 1)) {
            cr_assert_eq(answer.proof, FAILOVER_BY_BOUND, "" REPLAY, seed);
            applied++;
        }
        failover_answer_free(&answer);
        failure_case_free(&drawn);
    }
    expect_share(applied, seeds, 0.3, "the theorem applied");
}

/* With no task set aside, so that these meet every case. */
static bool check_spares_and_tour(struct failure_case *drawn, uint64_t seed)
{
    struct census census;
    census_take(&census, &drawn->question);
    const uint32_t failures = (uint32_t)MIN(drawn->question.failures, census.domain_count);
    const bool is_safe = oracle_is_safe(drawn, failures, 0);
    position_list all = {0};
    for (uint32_t u = 0; u < census.unit_count; u++)
        vec_push(&all, u);
    struct failover_budget budget = {.limit = UINT64_MAX};
    struct exposure exposure;
    struct finding finding = {0};
    finding.verdict =
        exposure_map(&exposure, &census, &all, failures, seed % 2, &finding.failed, &budget);
    bool has_spares = false;
    if (finding.verdict == FAILOVER_SAFE && all.count) {
        has_spares = exposure_has_spares(&exposure, &budget);
        cr_assert(is_safe || !has_spares, "" REPLAY, seed);
        tour_failures(&exposure, &finding, &budget);
    }
    cr_assert_eq(finding.verdict, is_safe ? FAILOVER_SAFE : FAILOVER_UNSAFE, "" REPLAY, seed);
    vec_free(&finding.failed);
    vec_free(&all);
    exposure_free(&exposure);
    census_free(&census);
    return has_spares;
}

Test(failover, spares_and_the_tour_are_sound_alone)
{
    check_cases(CASES / 3, check_spares_and_tour, 0.02, "spares");
}

static bool check_search(struct failure_case *drawn, uint64_t seed)
{
    struct one_failure failure;
    one_failure_open(&failure, drawn);
    struct failover_budget budget = {.limit = UINT64_MAX};
    uint32_t targets[SMALL_TASKS];
    const bool has_plan = oracle_restarts(drawn, failure.failed_nodes, 0);
    const bool lacks_room = restart_lacks_room(&failure.restart, &budget);
    cr_assert_not(has_plan && lacks_room, "" REPLAY, seed);
    cr_assert_eq(restart_search(&failure.restart, targets, &budget),
                 has_plan ? FAILOVER_SAFE : FAILOVER_UNSAFE, "" REPLAY, seed);
    one_failure_close(&failure);
    return !has_plan && !lacks_room;
}

Test(failover, the_search_is_exact_alone)
{
    check_cases(CASES / 2, check_search, 0.005, "refuted by search");
}

static bool check_shuffled(struct failure_case *drawn, uint64_t seed)
{
    struct rng rng = rng_from_seed(~seed);
    drawn->question.work_budget = rng_below(&rng, 60000);
    struct failover_answer first = failover_check(&drawn->question);

    const size_t count = drawn->question.node_count;
    uint32_t zones[SMALL_NODES];
    rng_shuffle(&rng, drawn->nodes, count, sizeof *drawn->nodes);
    for (size_t n = 0; n < count; n++) {
        task_list *residents = &drawn->nodes[n].residents;
        rng_shuffle(&rng, (void *)residents->items, residents->count, sizeof *residents->items);
        zones[n] = (uint32_t)((drawn->zones[drawn->nodes[n].id] + seed) % count);
    }
    drawn->question.domains = drawn->question.domains ? zones : NULL;
    struct failover_answer second = failover_check(&drawn->question);
    cr_assert(first.verdict == second.verdict && first.work == second.work, "" REPLAY, seed);
    const bool is_unknown = first.verdict == FAILOVER_UNKNOWN;
    if (!is_unknown) {
        drawn->question.domains = drawn->question.domains ? drawn->zones : NULL;
        cr_assert_eq(first.verdict == FAILOVER_SAFE,
                     oracle_is_safe(drawn, drawn->question.failures, 0), "" REPLAY, seed);
    }
    failover_answer_free(&first);
    failover_answer_free(&second);
    return is_unknown;
}

Test(failover, order_changes_nothing_even_when_work_runs_out)
{
    check_cases(CASES / 3, check_shuffled, 0.05, "unknown");
}

static bool always(void *context, uint64_t work)
{
    (void)context, (void)work;
    return true;
}

static bool check_cut_short(struct failure_case *drawn, uint64_t seed)
{
    drawn->question.is_cut_short = always;
    struct failover_answer answer = failover_check(&drawn->question);
    const bool is_unknown = answer.verdict == FAILOVER_UNKNOWN;
    cr_assert(is_unknown || (answer.verdict == FAILOVER_SAFE) ==
                                oracle_is_safe(drawn, drawn->question.failures, 0),
              "" REPLAY, seed);
    failover_answer_free(&answer);
    return is_unknown;
}

Test(failover, a_question_that_is_cut_short_is_unknown_and_never_wrong)
{
    check_cases(CASES / 10, check_cut_short, 0.35, "unknown");
}

/* The nodes admit each task and have the volume for all, but only one fits on each. To weigh every
 * node for every task would take forty times the budget. */
Test(failover, the_loss_of_a_huge_node_stays_within_the_budget)
{
    enum { COUNT = 20000, BUDGET = 200000000 };
    const struct machine huge = {.capacity_milli = {INT64_C(100) * COUNT}, .state = NODE_CORDONED};
    const struct machine small = {.capacity_milli = {19}};
    struct task *tasks = alloc_zeroed(COUNT, sizeof *tasks);
    struct snapshot *nodes = alloc_zeroed(COUNT, sizeof *nodes);
    for (uint32_t i = 0; i < COUNT; i++) {
        nodes[i] = snapshot_empty(i ? &small : &huge, i, 1);
        tasks[i] = (struct task){.id = i, .demand_milli = {10}};
        snapshot_add(&nodes[0], &tasks[i]);
    }
    const struct failover_question question = {nodes, COUNT, .failures = 1, .work_budget = BUDGET};
    struct failover_answer answer = failover_check(&question);
    cr_assert_neq(answer.verdict, FAILOVER_SAFE);
    cr_assert_lt(answer.work, UINT64_C(2) * BUDGET);
    failover_answer_free(&answer);
    snapshots_destroy(&nodes, COUNT);
    free(tasks);
}

/* Three zones, each of full nodes and half as many empty ones: no room is left over. */
Test(failover, a_tightly_packed_zone_restarts_node_for_node)
{
    enum { COUNT = 1800, PIECES = 3, TASK_COUNT = COUNT * PIECES };
    const struct machine machine = {.capacity_milli = {100000}};
    struct task *tasks = alloc_zeroed(TASK_COUNT, sizeof *tasks);
    struct snapshot *nodes = alloc_zeroed(COUNT, sizeof *nodes);
    uint32_t zones[COUNT];
    struct rng rng = rng_from_seed(1);
    for (uint32_t n = 0; n < COUNT; n++) {
        nodes[n] = snapshot_empty(&machine, n, 1);
        zones[n] = n % 3;
        for (uint32_t t = n * PIECES; n < COUNT / 3 * 2 && nodes[n].free_milli[0]; t++) {
            const bool is_last = (t + 1) % PIECES == 0;
            const int64_t size = is_last ? nodes[n].free_milli[0] : rng_between(&rng, 25000, 40000);
            tasks[t] = (struct task){.id = t, .demand_milli = {size}};
            snapshot_add(&nodes[n], &tasks[t]);
        }
    }
    const struct failover_question question = {nodes, COUNT, zones, .failures = 1,
                                               .work_budget = 100000000};
    struct failover_answer answer = failover_check(&question);
    cr_assert(answer.verdict == FAILOVER_SAFE && answer.room_left_milli[0] == 0);
    failover_answer_free(&answer);
    snapshots_destroy(&nodes, COUNT);
    free(tasks);
}

Test(failover, the_level_is_the_largest_that_is_safe)
{
    const struct seeds seeds = test_seeds(CASES / 10);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct failure_case drawn;
        failure_case_draw(&drawn, seed);
        drawn.question.failures = UINT32_MAX;
        struct failover_level level = failover_level(&drawn.question);
        cr_assert(oracle_is_safe(&drawn, level.failures, 0), "" REPLAY, seed);
        if (!oracle_is_safe(&drawn, SMALL_NODES, 0)) {
            cr_assert_eq(level.beyond.verdict, FAILOVER_UNSAFE, "" REPLAY, seed);
            drawn.question.failures = level.failures + 1;
            check_witness(&drawn, &level.beyond, seed);
        }
        failover_level_free(&level);
        failure_case_free(&drawn);
    }
}

Test(failover, the_largest_quantities_give_the_same_verdicts)
{
    const struct seeds seeds = test_seeds(CASES / 10);
    const int64_t factor = MAX_QUANTITY_MILLI / 23;
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct failure_case drawn;
        failure_case_draw(&drawn, seed);
        const bool is_safe = oracle_is_safe(&drawn, drawn.question.failures, 0);
        for (size_t n = 0; n < drawn.question.node_count; n++) {
            drawn.nodes[n].free_milli[0] *= factor;
            drawn.pool.machines[n].capacity_milli[0] *= factor;
            drawn.limits_milli[n][0] *= factor;
        }
        for (size_t t = 0; t < drawn.pool.cluster.task_count; t++)
            drawn.pool.tasks[t].demand_milli[0] *= factor;
        struct failover_answer answer = failover_check(&drawn.question);
        cr_assert_eq(answer.verdict, is_safe ? FAILOVER_SAFE : FAILOVER_UNSAFE, "" REPLAY, seed);
        failover_answer_free(&answer);
        failure_case_free(&drawn);
    }
}

Test(failover, a_reservation_takes_room_and_does_not_restart)
{
    struct failure_case drawn;
    small_pool_begin(&drawn.pool);
    small_pool_add_node(&drawn.pool, 10, 1);
    small_pool_add_node(&drawn.pool, 20, 1);
    small_pool_add_task(&drawn.pool, 6, 0);
    failure_case_ask(&drawn, 1);
    const struct task arriving[] = {{.demand_milli = {14}}, {.demand_milli = {1}}};
    for (size_t i = 0; i < COUNT_OF(arriving); i++) {
        snapshot_reserve(&drawn.nodes[1], &arriving[i]);
        struct failover_answer answer = failover_check(&drawn.question);
        cr_assert_eq(answer.verdict, i ? FAILOVER_UNSAFE : FAILOVER_SAFE);
        cr_assert_eq(answer.room_left_milli[0], -(int64_t)i);
        failover_answer_free(&answer);
    }
    failure_case_free(&drawn);
}

/* The survivors' room is cut into the tasks, so a plan exists and leaves almost nothing free. */
Test(failover, finds_plans_that_fill_the_room)
{
    const struct seeds seeds = test_seeds(10);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct rng rng = rng_from_seed(seed);
        struct failure_case drawn;
        small_pool_begin(&drawn.pool);
        small_pool_add_node(&drawn.pool, 20000, 1)->state = NODE_CORDONED;
        for (size_t n = 1; n < SMALL_NODES; n++) {
            int64_t room_milli = 2;
            for (size_t t = 0; t < 3; t++)
                room_milli += small_pool_add_task(&drawn.pool, rng_between(&rng, 250, 500), 0)
                                  ->demand_milli[0];
            small_pool_add_node(&drawn.pool, room_milli, 1);
        }
        failure_case_ask(&drawn, 1);
        struct failover_answer answer = failover_check(&drawn.question);
        cr_assert_eq(answer.verdict, FAILOVER_SAFE, "%s" REPLAY,
                     failover_verdict_name(answer.verdict), seed);
        failover_answer_free(&answer);
        failure_case_free(&drawn);
    }
}
