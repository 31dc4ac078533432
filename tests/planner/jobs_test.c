#include <criterion/criterion.h>
#include <inttypes.h>
#include <math.h>

#include "base/clock.h"
#include "core/jobs/response.h"
#include "planner/exact/solve.h"
#include "planner/play_jobs.h"
#include "tests/support/job_oracle.h"
#include "tests/support/seeds.h"

TestSuite(jobs, .timeout = 120);

#ifdef COLLOC_SANITIZED
enum { SEED_COUNT = 400 };
#else
enum { SEED_COUNT = 1500 };
#endif

#define WITH_SEED "failed" REPLAY, seed

/* In millionths. Prices are a few of those here. */
static const double rounding = 1e-7;

static struct play_options options_for(uint64_t seed)
{
    struct play_options options = {rules_named(seed % 2 ? "game" : "paper"), .seed = seed,
                                   .order = seed % 3};
    solver_named("dp", &options.solver);
    return options;
}

static void draw(struct small_game *game, uint64_t seed, enum small_game_kind kind)
{
    struct rng rng = rng_from_seed(seed);
    small_game_draw(game, &rng, kind);
}

static void carry_out(struct small_game *game, const struct history *history)
{
    VEC_EACH(step, &history->steps)
        game->pool.homes[step->task] = step->to;
}

/* By how much the job could undercut what counts as a gain. */
static double surplus_gain(const struct small_game *game, uint32_t job, const struct rules *rules)
{
    const struct cluster *cluster = &game->pool.cluster;
    const double kept = 1 - (double)rules->min_gain_ppb / GAIN_WHOLE_PPB;
    return kept * oracle_job_cost(cluster, &game->graphs, cluster->homes, job) -
           oracle_best_response(cluster, &game->graphs, cluster->homes, job);
}

static void expect_no_job_gains(const struct small_game *game, uint64_t seed)
{
    for (uint32_t j = 0; j < game->graphs.jobs.count; j++)
        cr_assert_leq(surplus_gain(game, j, options_for(seed).rules), rounding, WITH_SEED);
}

/* Returns whether the job has a move. */
static bool expect_best_response(struct small_game *game, uint32_t job, uint64_t seed)
{
    const struct cluster *cluster = &game->pool.cluster;
    const struct rules *rules = options_for(seed).rules;
    struct site site = site_new(cluster, &game->graphs, cluster->homes);
    uint32_t nodes[SMALL_TASKS];
    const enum trial outcome =
        job_respond(&site, job, rules->min_gain_ppb, UINT64_MAX, &(struct response){nodes});
    const double surplus = surplus_gain(game, job, rules);
    cr_assert(outcome == TRIAL_MOVE ? surplus > 0 : outcome == TRIAL_NO_MOVE && surplus < rounding,
              WITH_SEED);
    const struct job *mover = &game->graphs.jobs.items[job];
    for (size_t m = 0; m < mover->tasks.count && outcome == TRIAL_MOVE; m++)
        site.homes[mover->tasks.items[m]] = nodes[m];
    cr_assert(oracle_is_valid(cluster, &game->graphs, site.homes), WITH_SEED);
    if (outcome == TRIAL_MOVE)
        cr_assert_float_eq(oracle_job_cost(cluster, &game->graphs, site.homes, job),
                           oracle_best_response(cluster, &game->graphs, cluster->homes, job),
                           rounding, WITH_SEED);
    site_free(&site);
    return outcome == TRIAL_MOVE;
}

Test(jobs, a_response_is_the_best_that_exhaustion_finds)
{
    const struct seeds seeds = test_seeds(2 * (uint64_t)SEED_COUNT);
    uint64_t linked_moves = 0;
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct small_game game;
        draw(&game, seed, seed % 5 ? GAME_GENERAL : GAME_PARALLEL);
        const bool is_valid = oracle_is_valid(&game.pool.cluster, &game.graphs, game.pool.homes);
        for (uint32_t j = 0; is_valid && j < game.graphs.jobs.count; j++)
            linked_moves +=
                expect_best_response(&game, j, seed) && game.graphs.jobs.items[j].links.count;
        graphs_free(&game.graphs);
    }
    cr_assert_geq(linked_moves, (seeds.end - seeds.first) / 20);
}

static bool some_task_gains(const struct small_game *game, uint32_t job, const struct rules *rules)
{
    const struct cluster *cluster = &game->pool.cluster;
    struct snapshot *nodes = snapshots_new(cluster);
    bool gains = false;
    VEC_EACH(task, &game->graphs.jobs.items[job].tasks)
        for (size_t n = 0; n < cluster->machine_count; n++)
            gains |= brute_force_finds_move(rules, &cluster->tasks[*task],
                                            &nodes[cluster->homes[*task]], &nodes[n], nodes, 0);
    snapshots_destroy(&nodes, cluster->machine_count);
    return gains;
}

Test(jobs, a_uniform_job_gains_only_if_one_of_its_tasks_does)
{
    const struct seeds seeds = test_seeds(SEED_COUNT);
    uint64_t gains = 0;
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct small_game game;
        draw(&game, seed, GAME_UNIFORM);
        const struct rules *rules = options_for(seed).rules;
        for (uint32_t j = 0; j < game.graphs.jobs.count; j++) {
            const struct job *job = &game.graphs.jobs.items[j];
            cr_assert(job_is_uniform(job, &game.pool.cluster), WITH_SEED);
            if (job->tasks.count > 1 && surplus_gain(&game, j, rules) > rounding) {
                cr_assert(some_task_gains(&game, j, rules), WITH_SEED);
                gains++;
            }
        }
        graphs_free(&game.graphs);
    }
    cr_assert_geq(gains, (seeds.end - seeds.first) / 4);
}

Test(jobs, uniform_jobs_always_converge_task_by_task_and_whole)
{
    const struct seeds seeds = test_seeds(SEED_COUNT);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct small_game game;
        draw(&game, seed, GAME_UNIFORM);
        const struct play_options options = options_for(seed);
        struct job_play whole = play_jobs(&game.pool.cluster, &game.graphs, &options, 1);
        cr_assert_eq(whole.history.equilibrium, EQUILIBRIUM_EXACT, WITH_SEED);
        struct history by_task = play(&game.pool.cluster, &options);
        cr_assert_eq(by_task.equilibrium, EQUILIBRIUM_EXACT, WITH_SEED);
        carry_out(&game, &by_task);
        expect_no_job_gains(&game, seed);
        history_free(&by_task);
        job_play_free(&whole);
        graphs_free(&game.graphs);
    }
}

/* Carries out the play. Every row is safe on the nodes, but in a deal that says it is not. */
static void replay(struct small_game *game, const struct job_play *play, uint64_t seed)
{
    struct cluster *cluster = &game->pool.cluster;
    uint32_t next[SMALL_TASKS], at_cycle_start[SMALL_TASKS] = {0};
    const size_t size_bytes = cluster->task_count * sizeof *next;
    memcpy(next, cluster->homes, size_bytes);
    VEC_EACH(step, &play->history.steps) {
        const struct job_turn *turn = &play->turns.items[step->deal - 1];
        if (step->deal == play->cycle_start + 1 &&
            (step == play->history.steps.items || step[-1].deal != step->deal))
            memcpy(at_cycle_start, next, size_bytes);
        cr_assert_eq(next[step->task], step->from, WITH_SEED);
        cr_assert(step->kind == STEP_REPAIR || turn->cost < turn->cost_before, WITH_SEED);
        next[step->task] = step->to;
        cr_assert(turn->is_simultaneous || oracle_is_valid(cluster, &(struct graphs){0}, next),
                  WITH_SEED);
        cluster->homes[step->task] = step->to;
    }
    if (play->history.stop_reason == STOP_CYCLE)
        cr_assert_arr_eq(at_cycle_start, next, size_bytes, WITH_SEED);
}

static bool are_all_embedded(const struct small_game *game, const struct job_play *play)
{
    for (size_t j = 0; j < game->graphs.jobs.count; j++)
        if (!job_state_is_embedded(play->states[j]))
            return false;
    return true;
}

Test(jobs, play_is_safe_and_ends_in_a_true_equilibrium_or_a_true_cycle)
{
    const struct seeds seeds = test_seeds(2 * (uint64_t)SEED_COUNT);
    uint64_t cycles = 0;
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct small_game game;
        draw(&game, seed, seed % 5 < 3 ? GAME_GENERAL : GAME_PARALLEL);
        const struct play_options options = options_for(seed);
        struct job_play play = play_jobs(&game.pool.cluster, &game.graphs, &options, UINT64_MAX);
        replay(&game, &play, seed);
        cycles += play.history.stop_reason == STOP_CYCLE;
        if (are_all_embedded(&game, &play)) {
            cr_assert(oracle_is_valid(&game.pool.cluster, &game.graphs, game.pool.homes),
                      WITH_SEED);
            if (play.history.stop_reason != STOP_CYCLE)
                expect_no_job_gains(&game, seed);
        }
        job_play_free(&play);
        graphs_free(&game.graphs);
    }
    cr_assert_geq(cycles, (seeds.end - seeds.first) / 200);
}

Test(jobs, a_search_that_is_cut_short_is_never_called_exact)
{
    const struct seeds seeds = test_seeds(SEED_COUNT);
    uint64_t cut_short = 0;
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct small_game game;
        draw(&game, seed, GAME_GENERAL);
        const struct play_options options = options_for(seed);
        struct job_play play = play_jobs(&game.pool.cluster, &game.graphs, &options, 4);
        carry_out(&game, &play.history);
        cut_short += play.history.equilibrium == EQUILIBRIUM_HEURISTIC;
        if (play.history.equilibrium == EQUILIBRIUM_EXACT && are_all_embedded(&game, &play))
            expect_no_job_gains(&game, seed);
        job_play_free(&play);
        graphs_free(&game.graphs);
    }
    cr_assert_geq(cut_short, (seeds.end - seeds.first) / 20);
}

static double least_total_cost(const struct cluster *cluster, const struct graphs *graphs)
{
    uint32_t placement[SMALL_TASKS] = {0};
    double least = INFINITY;
    do {
        if (!oracle_is_valid(cluster, graphs, placement))
            continue;
        double total = 0;
        for (uint32_t j = 0; j < graphs->jobs.count; j++)
            total += oracle_job_cost(cluster, graphs, placement, j);
        least = fmin(least, total);
    } while (oracle_next_placement(cluster, NULL, cluster->task_count, placement));
    return least;
}

Test(jobs, the_optimum_with_links_agrees_with_exhaustion)
{
    const struct seeds seeds = test_seeds(SEED_COUNT / 3);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct small_game game;
        draw(&game, seed, GAME_GENERAL);
        const struct cluster *cluster = &game.pool.cluster;
        if (pow((double)cluster->machine_count, (double)cluster->task_count) < 20000) {
            struct optimum_search search = {cluster, clock_now_seconds() + 100, NULL, &game.graphs};
            cr_assert(optimum_mip_solve(&search), WITH_SEED);
            const double least = least_total_cost(cluster, &game.graphs);
            cr_assert(search.best.placement
                          ? fabs(least - (double)search.best.cost_micro) < rounding
                          : isinf(least),
                      WITH_SEED);
            free(search.best.placement);
        }
        graphs_free(&game.graphs);
    }
}
