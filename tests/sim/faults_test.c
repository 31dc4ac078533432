#include <criterion/criterion.h>

#include "sim/protocol/coverage.h"
#include "sim/protocol/sample.h"
#include "tests/support/seeds.h"

TestSuite(faults, .timeout = 600);

/* A sanitizer makes each seed several times dearer, and looks for other faults. */
#ifdef COLLOC_SANITIZED
enum { HARSH_SEEDS = 40 };
#else
enum { HARSH_SEEDS = 300 };
#endif

static struct simulation simulate(uint64_t seed, enum fault_level faults, FILE *trace)
{
    struct simulation simulation = sample_simulate(seed, faults, trace);
    cr_assert_str_empty(simulation.violation, "%s" REPLAY, simulation.violation, seed);
    const bool is_by_trial = sample_rules(seed)->search == MOVES_BY_TRIAL;
    const enum equilibrium reached = simulation.history.equilibrium;
    const struct gentleness limits = sample_gentleness(seed);
    const bool may_hold_back =
        simulation.counters[COUNTER_MOVES_HELD_BACK] || limits.min_stay_ms || limits.moves_per_day;
    cr_assert(reached == (is_by_trial ? EQUILIBRIUM_EXACT : EQUILIBRIUM_HEURISTIC) ||
                  (reached == EQUILIBRIUM_HEURISTIC && may_hold_back),
              "no equilibrium" REPLAY, seed);
    return simulation;
}

Test(faults, the_promises_hold_under_harsh_ones_and_every_path_is_reached)
{
    const struct seeds seeds = test_seeds(HARSH_SEEDS);
    struct coverage coverage = {0};
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct simulation simulation = simulate(seed, FAULTS_HARSH, NULL);
        coverage_add(&coverage, &simulation);
        history_free(&simulation.history);
    }
    for (size_t i = 0; i < coverage_count() && coverage.runs >= 300; i++)
        cr_expect_gt(coverage_at(&coverage, i).count, 0, "%s", coverage_at(&coverage, i).name);
    cr_expect(coverage.counters[COUNTER_DEALS_CLEARED] || coverage.runs == 1);
    cr_expect((coverage.counters[COUNTER_JOBS_FINISHED] &&
               coverage.counters[COUNTER_REPLICAS_REPLACED]) ||
              coverage.runs == 1);
}

Test(faults, mild_ones_restart_no_task_and_none_break_no_deal)
{
    const struct seeds seeds = test_seeds(14);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct simulation mild = simulate(seed, FAULTS_MILD, NULL);
        struct simulation calm = simulate(seed, FAULTS_NONE, NULL);
        /* A cancel whose answer is lost also raises a generation, to retire the task. */
        cr_assert(sample_has_clientele(seed) || mild.counters[COUNTER_GENERATIONS_RAISED] == 0,
                  "restarts" REPLAY, seed);
        cr_assert_eq(calm.history.traffic.broken_deals, 0, "broken deals" REPLAY, seed);
        history_free(&mild.history);
        history_free(&calm.history);
    }
}

static char *trace_of(uint64_t seed)
{
    char *text;
    size_t size_bytes;
    FILE *trace = open_memstream(&text, &size_bytes);
    struct simulation simulation = simulate(seed, FAULTS_HARSH, trace);
    history_free(&simulation.history);
    fclose(trace);
    return text;
}

Test(faults, a_seed_replays_exactly)
{
    char *first = trace_of(9), *other = trace_of(8), *again = trace_of(9);
    cr_assert(strcmp(first, again) == 0);
    cr_assert(strcmp(first, other) != 0);
    free(first);
    free(other);
    free(again);
}
