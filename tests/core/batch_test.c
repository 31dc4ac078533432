/* Schedules are replayed here by a checker that shares nothing with the policies, and held to the
 * paper's bounds in exact arithmetic. */
#include <criterion/criterion.h>
#include <math.h>

#include "base/rng.h"
#include "core/batch/replay.h"
#include "tests/support/seeds.h"

TestSuite(batch, .timeout = 120);

enum { ONE = EPSILON_ONE_MICRO };

struct trial {
    uint64_t seed;
    struct batch_terms terms;
    batch_job_list jobs;
};

struct audit {
    int64_t cost_ms, work_ms, span_ms, longest_ms, max_delay_ms, idle_ms;
    size_t machines;
};

/* Criterion's assertions are slow even when they hold. */
#define require(trial, condition)                                                                  \
    do {                                                                                           \
        if (!(condition))                                                                          \
            cr_assert_fail("%s: %s" REPLAY, batch_policy_name((trial)->terms.policy), #condition,  \
                           (trial)->seed);                                                         \
    } while (0)

struct stint {
    int64_t start_ms, end_ms;
    size_t machine;
};

static int earliest_first(const void *first, const void *second)
{
    const struct stint *a = first, *b = second;
    return a->start_ms != b->start_ms ? COMPARE(a->start_ms, b->start_ms)
                                      : COMPARE(a->end_ms, b->end_ms);
}

static void check_stints(const struct trial *trial, const struct batch_schedule *schedule)
{
    const size_t count = trial->jobs.count;
    struct stint *stints = alloc_zeroed(count, sizeof *stints);
    int64_t *free_ms = alloc_zeroed(schedule->machines.count, sizeof *free_ms);
    for (size_t j = 0; j < count; j++) {
        const struct job_start start = schedule->starts[j];
        require(trial, start.start_ms >= trial->jobs.items[j].release_ms);
        require(trial, start.machine < schedule->machines.count);
        stints[j] = (struct stint){
            start.start_ms, start.start_ms + trial->jobs.items[j].duration_ms, start.machine};
    }
    qsort(stints, count, sizeof *stints, earliest_first);
    for (const struct stint *stint = stints; stint < stints + count; stint++) {
        const struct rental machine = schedule->machines.items[stint->machine];
        require(trial, stint->start_ms >= machine.on_ms + trial->terms.setup_ms);
        require(trial, stint->start_ms >= free_ms[stint->machine]);
        require(trial, stint->end_ms <= machine.off_ms);
        free_ms[stint->machine] = stint->end_ms;
    }
    free(free_ms);
    free(stints);
}

static void check_delays(const struct trial *trial, const struct batch_schedule *schedule,
                         struct batch_figures figures, struct audit *audit)
{
    const int64_t count = (int64_t)trial->jobs.count;
    int64_t total_ms = 0, under_p99 = 0, within_p99 = 0;
    for (int64_t j = 0; j < count; j++) {
        const int64_t delay_ms = schedule->starts[j].start_ms - trial->jobs.items[j].release_ms;
        audit->max_delay_ms = MAX(audit->max_delay_ms, delay_ms);
        total_ms += delay_ms;
        under_p99 += delay_ms < figures.p99_delay_ms;
        within_p99 += delay_ms <= figures.p99_delay_ms;
    }
    require(trial, figures.max_delay_ms == audit->max_delay_ms);
    require(trial, 2 * llabs(figures.mean_delay_ms * count - total_ms) <= count);
    require(trial, 100 * under_p99 < 99 * count && 100 * within_p99 >= 99 * count);
    require(trial, audit->max_delay_ms <= batch_delay_bound_ms(&trial->terms, audit->longest_ms));
}

static struct audit audit_of(const struct trial *trial)
{
    struct batch_schedule schedule = {0};
    const struct batch_figures figures = batch_replay(&trial->jobs, &trial->terms, &schedule);
    struct audit audit = {.machines = schedule.machines.count};
    VEC_EACH(job, &trial->jobs) {
        audit.work_ms += job->duration_ms;
        audit.longest_ms = MAX(audit.longest_ms, job->duration_ms);
        audit.span_ms = job->release_ms - trial->jobs.items[0].release_ms;
    }
    VEC_EACH(machine, &schedule.machines) {
        require(trial, machine->on_ms >= trial->jobs.items[0].release_ms);
        require(trial, machine->off_ms >= machine->on_ms + trial->terms.setup_ms);
        audit.cost_ms += machine->off_ms - machine->on_ms;
    }
    audit.idle_ms = audit.cost_ms - audit.work_ms - (int64_t)audit.machines * trial->terms.setup_ms;
    check_stints(trial, &schedule);
    check_delays(trial, &schedule, figures, &audit);
    require(trial, figures.cost_ms == audit.cost_ms && figures.machines == audit.machines);
    require(trial, audit.cost_ms >= audit.work_ms + trial->terms.setup_ms);
    batch_schedule_free(&schedule);
    return audit;
}

/* (1 + ε) max(W + Ts, L), in millionths of a millisecond. */
static int128 cost_bound(const struct trial *trial, struct audit audit)
{
    return (int128)(ONE + trial->terms.epsilon_micro) *
           MAX(audit.work_ms + trial->terms.setup_ms, audit.span_ms);
}

static struct audit check_clairvoyant(const struct trial *trial)
{
    const struct audit audit = audit_of(trial);
    require(trial, (int128)audit.cost_ms * ONE <= cost_bound(trial, audit));
    require(trial, (int128)audit.max_delay_ms * trial->terms.epsilon_micro <=
                       (int128)4 * trial->terms.setup_ms * ONE);
    require(trial, audit.idle_ms == 0);
    return audit;
}

static void check_non_clairvoyant(const struct trial *trial)
{
    const struct audit audit = audit_of(trial);
    const double setup = (double)trial->terms.setup_ms;
    const double epoch = 4 * setup * ONE / (double)trial->terms.epsilon_micro;
    const double mu = (double)audit.longest_ms / (double)trial->terms.min_duration_ms;
    require(trial,
            (int128)(audit.cost_ms - 2 * trial->terms.setup_ms) * ONE <= cost_bound(trial, audit));
    require(trial, (double)audit.max_delay_ms <= epoch + (epoch + setup) * (log2(mu) + 2));
    require(trial, audit.idle_ms == 0);
}

/* A time at or beside one at which a policy changes its mind, or any time up to a few of those. */
static int64_t draw_time(struct rng *rng, const struct batch_terms *terms)
{
    const int64_t setup = terms->setup_ms, e = 2 * setup * ONE / terms->epsilon_micro;
    const int64_t edges[] = {0,         0, 0,     setup,         e / 2, e - setup,
                             e - setup, e, 2 * e, 2 * e + setup, 64 * e};
    const int64_t edge = edges[rng_below(rng, COUNT_OF(edges))];
    const int64_t time =
        rng_chance(rng, 0.8) ? edge + rng_between(rng, -1, 1) : rng_between(rng, 0, edge);
    return MAX(time, 0);
}

/* Each list repeats a short pattern of gaps, bursts and durations, so that what is bad for a policy
 * once is bad all the way through. Small setups make the rounding of E and F matter. */
static struct trial draw_trial(uint64_t seed, enum batch_policy policy)
{
    static const int64_t epsilons[] = {1000, 100000, 333333, 500000, 900000, 999999};
    struct rng rng = rng_from_seed(seed);
    struct trial trial = {seed, {policy}};
    trial.terms.setup_ms = rng_between(&rng, 0, rng_chance(&rng, 0.5) ? 7 : 100000);
    trial.terms.epsilon_micro = rng_chance(&rng, 0.5)
                                    ? epsilons[rng_below(&rng, COUNT_OF(epsilons))]
                                    : rng_between(&rng, 1000, ONE - 1);
    const int64_t least_ms = 1 + draw_time(&rng, &trial.terms) / rng_between(&rng, 1, 20);
    trial.terms.min_duration_ms = MIN(least_ms, MAX_BATCH_TERM_MS);
    const int64_t floor_ms = policy == BATCH_NON_CLAIRVOYANT ? trial.terms.min_duration_ms : 0;

    const uint64_t period = rng_chance(&rng, 0.7) ? 1 + rng_below(&rng, 4) : UINT64_MAX;
    const size_t count = 1 + rng_below(&rng, rng_chance(&rng, 0.3) ? 6 : 300);
    int64_t now_ms = draw_time(&rng, &trial.terms);
    for (uint64_t step = 0; trial.jobs.count < count; step++) {
        rng = rng_from_seed(mix_pair(seed, step % period));
        const int64_t duration_ms = draw_time(&rng, &trial.terms);
        for (int64_t n = rng_chance(&rng, 0.25) ? rng_between(&rng, 2, 70) : 1; n > 0; n--)
            vec_push(&trial.jobs, (struct batch_job){now_ms, MAX(duration_ms, floor_ms)});
        now_ms += draw_time(&rng, &trial.terms);
    }
    return trial;
}

Test(batch, clairvoyant_keeps_theorem_4_1_with_and_without_stealing)
{
    const struct seeds seeds = test_seeds(3000);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct trial trial = draw_trial(seed, BATCH_CLAIRVOYANT);
        check_clairvoyant(&trial);
        trial.terms.steals_work = true;
        check_clairvoyant(&trial);
        vec_free(&trial.jobs);
    }
}

Test(batch, non_clairvoyant_keeps_lemma_5_1)
{
    const struct seeds seeds = test_seeds(3000);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct trial trial = draw_trial(seed, BATCH_NON_CLAIRVOYANT);
        check_non_clairvoyant(&trial);
        vec_free(&trial.jobs);
    }
}

Test(batch, the_baselines_are_what_they_are_called)
{
    const struct seeds seeds = test_seeds(500);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct trial trial = draw_trial(seed, BATCH_ONE_MACHINE);
        require(&trial, audit_of(&trial).machines == 1);

        trial.terms.policy = BATCH_MACHINE_PER_JOB;
        struct audit audit = audit_of(&trial);
        require(&trial, audit.machines == trial.jobs.count && audit.idle_ms == 0);

        trial.terms.policy = BATCH_IDLE_TIMEOUT;
        const struct audit reusing = audit_of(&trial);
        require(&trial, reusing.idle_ms == 0 && reusing.cost_ms <= audit.cost_ms);
        trial.terms.idle_timeout_ms = trial.terms.min_duration_ms;
        audit = audit_of(&trial);
        require(&trial, audit.max_delay_ms <= trial.terms.setup_ms);
        require(&trial, audit.idle_ms >= (int64_t)audit.machines * trial.terms.idle_timeout_ms);
        vec_free(&trial.jobs);
    }
}

/* In each E comes a job of E, and a tiny one that waits out the whole gathering: two starts. */
Test(batch, the_bound_on_the_cost_of_clairvoyant_is_all_but_reached)
{
    struct trial trial = {0, {BATCH_CLAIRVOYANT, .setup_ms = 10000, .epsilon_micro = 500000}};
    for (int64_t i = 0; i < 1000; i++) {
        vec_push(&trial.jobs, (struct batch_job){i * 40001, 1});
        vec_push(&trial.jobs, (struct batch_job){i * 40001, 40000});
    }
    const struct audit audit = check_clairvoyant(&trial);
    cr_assert((double)audit.cost_ms * ONE > 0.999 * (double)cost_bound(&trial, audit));
    vec_free(&trial.jobs);
}

/* The volume stays at E, so the second job waits out the gathering and then the first job. */
Test(batch, the_bound_on_the_delay_of_clairvoyant_is_all_but_reached)
{
    struct trial trial = {0, {BATCH_CLAIRVOYANT, .setup_ms = 10000, .epsilon_micro = 500000}};
    vec_push(&trial.jobs, (struct batch_job){0, 39999});
    vec_push(&trial.jobs, (struct batch_job){0, 1});
    cr_assert_eq(check_clairvoyant(&trial).max_delay_ms, 79999);
    vec_free(&trial.jobs);
}

/* The list of Lemma 5.2: groups that double in length, each released as the last could end. */
Test(batch, non_clairvoyant_keeps_lemma_5_1_on_the_list_of_the_lower_bound)
{
    for (int64_t epsilon = 100000; epsilon < ONE; epsilon += 200000) {
        struct trial trial = {0, {BATCH_NON_CLAIRVOYANT, 1000, epsilon, .min_duration_ms = 10}};
        for (int64_t duration_ms = 10; duration_ms < 1000000; duration_ms *= 2)
            for (int i = 0; i < 200; i++)
                vec_push(&trial.jobs, (struct batch_job){duration_ms - 10, duration_ms});
        check_non_clairvoyant(&trial);
        vec_free(&trial.jobs);
    }
}

/* Whatever comes after a moment, and however long the jobs that have not ended by then turn out to
 * be, all that was done up to it is the same. */
Test(batch, non_clairvoyant_acts_on_the_past_alone)
{
    const struct seeds seeds = test_seeds(500);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct trial trial = draw_trial(seed, BATCH_NON_CLAIRVOYANT);
        struct batch_schedule first = {0}, second = {0};
        batch_replay(&trial.jobs, &trial.terms, &first);
        const int64_t now_ms = first.starts[trial.jobs.count / 2].start_ms;
        for (size_t j = 0; j < trial.jobs.count; j++) {
            struct batch_job *job = &trial.jobs.items[j];
            job->duration_ms *= first.starts[j].start_ms + job->duration_ms > now_ms ? 1000 : 1;
            job->release_ms *= job->release_ms > now_ms ? 2 : 1;
        }
        batch_replay(&trial.jobs, &trial.terms, &second);
        for (size_t j = 0; j < trial.jobs.count; j++)
            require(&trial, MIN(first.starts[j].start_ms, now_ms + 1) ==
                                MIN(second.starts[j].start_ms, now_ms + 1));
        for (size_t m = 0; m < first.machines.count && first.machines.items[m].on_ms <= now_ms; m++)
            require(&trial, m < second.machines.count &&
                                second.machines.items[m].on_ms == first.machines.items[m].on_ms);
        batch_schedule_free(&first);
        batch_schedule_free(&second);
        vec_free(&trial.jobs);
    }
}

Test(batch, the_epsilon_for_a_delay_is_the_least_that_promises_it)
{
    struct batch_terms terms = {BATCH_CLAIRVOYANT, .setup_ms = 60000, .min_duration_ms = 1000};
    cr_assert_eq(batch_epsilon_for_delay(terms, 8000, 600000), 400000);
    cr_assert_eq(batch_epsilon_for_delay(terms, 8000, 239999), 0);
    terms.policy = BATCH_NON_CLAIRVOYANT;
    /* An epoch of 480000 ms, which is rounded down, and five rounds. */
    cr_assert_eq(batch_epsilon_for_delay(terms, 8000, 480000 + 540000 * 5), 499999);
}
