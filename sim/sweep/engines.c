#include "sim/sweep/engines.h"

#include "base/clock.h"
#include "formats/result.h"
#include "planner/optimum.h"
#include "planner/plan.h"
#include "planner/play.h"
#include "sim/generate.h"
#include "sim/protocol/simulate.h"
#include "sim/swarm/swarm.h"
#include "sim/sweep/outcome.h"

enum { MOST_TRAJECTORY_POINTS = 60 };

struct match {
    const struct sweep_run *run;
    const struct engine_hooks *hooks;
    struct rules rules;
    struct solver solver;
    uint64_t quiet_trials;
    double time_limit_seconds;
    struct inventory inventory;
    int128 optimum_micro; /* zero if it is not known */
    struct history history;
    struct result result;
};

static bool make_instance(struct match *match, struct error *error)
{
    const struct sweep_run *run = match->run;
    const int64_t *of = run->setting.of;
    const struct perfect_recipe recipe = {.task_count = (size_t)of[AXIS_TASKS],
                                          .resource_count = (size_t)of[AXIS_DIMS],
                                          .spread = (size_t)of[AXIS_SPREAD],
                                          .mixed = of[AXIS_MIXED],
                                          .seed = run->instance_seed};
    struct optimum optimum = {0};
    if (run->grid->trace_name)
        usage_trace_draw(&run->grid->trace, recipe.task_count, recipe.mixed, recipe.seed,
                         &match->inventory);
    else if (!generate_perfect(&recipe, &match->inventory, &optimum, error))
        return false;
    match->optimum_micro = optimum.cost_micro;
    cluster_weigh(&match->inventory.cluster, match->rules.weight);
    inventory_deal_tenants(&match->inventory, (size_t)of[AXIS_TENANTS]);
    return true;
}

static bool ask_hooks(void *match, const struct history_point *now)
{
    return ((struct match *)match)->hooks->goes_on(now);
}

static void play_by_trials(struct match *match)
{
    const struct play_options options = {.rules = &match->rules,
                                         .solver = match->solver,
                                         .seed = match->run->seed,
                                         .order =
                                             (enum play_order)match->run->setting.of[AXIS_ORDER],
                                         .time_limit_seconds = match->time_limit_seconds,
                                         .quiet_trials = match->quiet_trials,
                                         .progress = ask_hooks,
                                         .context = match};
    match->history = play(&match->inventory.cluster, &options);
}

static void play_by_rehearsals(struct match *match)
{
    const struct plan_options options = {.seed = match->run->seed,
                                         .thread_count = 1,
                                         .time_limit_seconds = match->time_limit_seconds,
                                         .max_migrations = NO_MIGRATION_LIMIT,
                                         .horizon_micro = match->rules.horizon_micro,
                                         .progress = match->hooks->goes_on};
    struct plan plan = plan_new(&match->inventory.cluster, &options);
    match->history = plan_take_history(&plan);
}

static bool play_in_memory(struct match *match, struct error *error)
{
    (void)error;
    (match->rules.search == MOVES_BY_TRIAL ? play_by_trials : play_by_rehearsals)(match);
    return true;
}

static bool play_on_simulated_network(struct match *match, struct error *error)
{
    const struct simulation_options options = {.rules = &match->rules,
                                               .solver = match->solver,
                                               .seed = match->run->seed,
                                               .quiet_trials = match->quiet_trials,
                                               .time_limit_seconds = match->time_limit_seconds,
                                               .progress = match->hooks->goes_on};
    struct simulation simulation;
    const bool done = simulate_protocol(&match->inventory, &options, &simulation, error);
    match->history = simulation.history;
    return done &&
           (!*simulation.violation ||
            error_set(error, ERROR_RUNTIME, "a promise is broken: %s", simulation.violation));
}

static bool play_in_swarm(struct match *match, struct error *error)
{
    const struct swarm_options options = {.program = match->hooks->program,
                                          .rules = &match->rules,
                                          .solver = match->solver,
                                          .time_limit_seconds = match->time_limit_seconds,
                                          .quiet_trials = match->quiet_trials,
                                          .progress = match->hooks->goes_on,
                                          .note = match->hooks->note};
    return swarm_play(&match->inventory, &options, &match->history, error);
}

static bool (*const engines[])(struct match *match,
                               struct error *error) = {[SWEEP_DIRECT] = play_in_memory,
                                                       [SWEEP_PROTOCOL] = play_on_simulated_network,
                                                       [SWEEP_SWARM] = play_in_swarm};

static json_t *describe_trajectory(const struct history *history)
{
    json_t *rows = alloc_require(json_array());
    const size_t count = history->trajectory.count, kept = MIN(count, MOST_TRAJECTORY_POINTS);
    for (size_t i = 0; i < kept; i++) {
        const struct history_point *point =
            &history->trajectory.items[i ? i * (count - 1) / (kept - 1) : 0];
        document_append(rows, json_pack("[ooooo]", document_seconds(point->seconds),
                                        document_count(point->trials), document_count(point->moves),
                                        document_count(point->migrations),
                                        document_money(point->cost_micro)));
    }
    return rows;
}

/* A generated instance comes with its optimum. Another's is sought in the time that is left. */
static void find_optimum(struct match *match, double seconds_left)
{
    const struct optimum_options options = {match->result.homes, seconds_left,
                                            match->hooks->goes_on};
    const struct exact_optimum optimum = optimum_find(&match->inventory.cluster, &options);
    if (optimum.status == OPTIMUM_PROVED)
        match->optimum_micro = optimum.cost_micro;
    free(optimum.placement);
}

static bool lacks_optimum(const struct match *match)
{
    return match->run->grid->ratio == RATIO_TO_OPTIMUM && !match->optimum_micro;
}

static bool is_interrupted(const struct match *match)
{
    return !match->hooks->goes_on(&(struct history_point){0});
}

static json_t *begin_outcome(const struct match *match)
{
    if (is_interrupted(match))
        return outcome_new(RUN_INTERRUPTED, "a signal interrupted it");
    if (match->history.stop_reason == STOP_TIME_LIMIT)
        return outcome_new(RUN_TIME_LIMIT, "not converged: the time limit came first");
    if (match->result.unplaced_count)
        return outcome_new(RUN_FAILED, "a task found no node");
    if (lacks_optimum(match))
        return outcome_new(RUN_TIME_LIMIT, "its optimum was not proved within the time limit");
    return outcome_new(RUN_OK, NULL);
}

static json_t *describe(const struct match *match, double seconds)
{
    const struct history *history = &match->history;
    const struct cluster *cluster = &match->inventory.cluster;
    json_t *outcome = begin_outcome(match);
    document_set(outcome, "stop_reason", json_string(stop_reason_name(history->stop_reason)));
    document_set(outcome, "equilibrium", json_string(equilibrium_name(history->equilibrium)));
    document_set(outcome, "nodes", document_count(cluster->machine_count));
    document_set(outcome, "cost", document_money(placement_cost(cluster, match->result.homes)));
    if (match->optimum_micro)
        document_set(outcome, "optimum", document_money(match->optimum_micro));
    document_set(outcome, "trials", document_count(history->trials));
    document_set(outcome, "moves", document_count(match->result.moves));
    document_set(outcome, "migrations", document_count(match->result.migrations));
    if (history->traffic.processes) {
        document_set(outcome, "messages", document_count(history->traffic.messages));
        document_set(outcome, "conflicts", document_count(history->traffic.conflicts));
    }
    document_set(outcome, "seconds", document_seconds(seconds));
    if (sweep_run_keeps_trajectory(match->run))
        document_set(outcome, "trajectory", describe_trajectory(history));
    return outcome;
}

json_t *sweep_run_play(const struct sweep_run *run, const struct engine_hooks *hooks)
{
    struct match match = {run,
                          hooks,
                          setting_rules(&run->setting),
                          setting_solver(&run->setting),
                          (uint64_t)run->setting.of[AXIS_STOP],
                          run->grid->time_limit_seconds};
    struct error error;
    const double start_seconds = clock_now_seconds();
    const bool done = make_instance(&match, &error) &&
                      engines[run->setting.of[AXIS_ENGINE]](&match, &error) &&
                      result_replay(&match.result, &match.inventory, &match.history, &error);
    const double seconds = clock_now_seconds() - start_seconds;
    if (done && lacks_optimum(&match) && seconds < match.time_limit_seconds)
        find_optimum(&match, match.time_limit_seconds - seconds);
    json_t *outcome =
        done ? describe(&match, seconds)
             : outcome_new(is_interrupted(&match) ? RUN_INTERRUPTED : RUN_FAILED, error.message);
    result_free(&match.result);
    history_free(&match.history);
    inventory_free(&match.inventory);
    return outcome;
}
