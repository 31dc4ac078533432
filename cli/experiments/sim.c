/* colloc sim */
#include <errno.h>
#include <inttypes.h>

#include "cli/commands.h"
#include "cli/experiments/engine.h"
#include "cli/experiments/sim_jobs.h"
#include "cli/experiments/sim_optimum.h"
#include "cli/experiments/sim_runs.h"
#include "cli/gentle_options.h"
#include "cli/run.h"
#include "cli/terminal.h"
#include "formats/document.h"
#include "planner/plan.h"
#include "planner/play.h"

struct sim {
    struct run run;
    struct sim_jobs jobs;
    struct sim_optimum optimum;
    unsigned order, engine, faults;
    uint64_t run_count; /* 0 for one run with a whole result */
    const char *trace_path;
    FILE *trace;
};

static bool keep_going(const struct history_point *now)
{
    run_show_progress(now);
    return !terminal_interrupted();
}

static bool keep_playing(void *context, const struct history_point *now)
{
    (void)context;
    return keep_going(now);
}

static void play_directly(struct sim *sim, uint64_t seed, struct simulation *simulation)
{
    const struct run *run = &sim->run;
    const struct play_options options = {.rules = &run->rules,
                                         .solver = run->solver,
                                         .seed = seed,
                                         .order = sim->order,
                                         .time_limit_seconds = run->time_limit_seconds,
                                         .quiet_trials = run->quiet_trials,
                                         .progress = keep_playing};
    *simulation = (struct simulation){.history_is_whole = true};
    simulation->history = sim->jobs.move_whole ? sim_jobs_play(&sim->jobs, run, &options)
                                               : play(&run->mending.start.cluster, &options);
}

static void plan_directly(const struct run *run, uint64_t seed, struct simulation *simulation)
{
    const struct plan_options options = {.seed = seed,
                                         .thread_count = run_core_count(),
                                         .time_limit_seconds = run->time_limit_seconds,
                                         .max_migrations = NO_MIGRATION_LIMIT,
                                         .horizon_micro = run->rules.horizon_micro,
                                         .progress = keep_going};
    struct cluster cluster = run->inventory.cluster;
    if (!run->policy.spreads)
        cluster.homes = run->mending.start.cluster.homes;
    struct plan plan = plan_new(&cluster, &options);
    *simulation =
        (struct simulation){.history = plan_take_history(&plan), .history_is_whole = true};
}

static bool uses_planner(const struct sim *sim)
{
    return sim->engine == ENGINE_DIRECT &&
           rules_at(sim->run.chosen.rules)->search == MOVES_BY_REHEARSAL;
}

static bool simulate(void *context, uint64_t seed, struct simulation *simulation,
                     struct error *error)
{
    struct sim *sim = context;
    const struct run *run = &sim->run;
    if (uses_planner(sim)) {
        plan_directly(run, seed, simulation);
        return true;
    }
    if (sim->engine == ENGINE_DIRECT) {
        play_directly(sim, seed, simulation);
        if (!sim->run_count || sim_jobs_check_embedded(&sim->jobs, run, error))
            return true;
        error_prefix(error, "--seed %" PRIu64, seed);
        return false;
    }
    const struct simulation_options options = {.rules = &run->rules,
                                               .policy = &run->policy,
                                               .solver = run->solver,
                                               .seed = seed,
                                               .faults = sim->faults,
                                               .failures = (uint32_t)run->live_failures,
                                               .gentleness = run->gentleness,
                                               .quiet_trials = run->quiet_trials,
                                               .time_limit_seconds = run->time_limit_seconds,
                                               .trace = sim->trace,
                                               .progress = keep_going};
    return simulate_protocol(&run->mending.start, &options, simulation, error);
}

static bool restarts_a_pinned_task(const struct run *run, const struct history *history)
{
    VEC_EACH(step, &history->steps)
        if (step->kind == STEP_RESTART && run->inventory.cluster.tasks[step->task].pinned)
            return true;
    return false;
}

static bool finish(const struct run *run, struct simulation *simulation, struct error *error)
{
    if (*simulation->violation)
        return error_set(error, ERROR_ANSWER_IS_NO, "a promise is broken: %s; --events shows how",
                         simulation->violation);
    if (!simulation->history_is_whole)
        return error_set(error, ERROR_ANSWER_IS_NO,
                         "the promises held, but a task that was lost or cancelled has no node "
                         "at the end, which moves.csv cannot say; --runs 1 gives the figures");
    if (simulation->history_is_tangled && run->out)
        terminal_note("a task took the room of one that was lost, and that one restarted in the "
                      "room it left; moves.csv shows both on one node for a while");
    if (run->out && restarts_a_pinned_task(run, &simulation->history))
        terminal_note("a pinned task was lost, and moves.csv shows it restart on another node");
    return run_finish(run, &simulation->history, error);
}

static bool is_whole(const struct sim *sim, const struct result *result)
{
    for (size_t j = 0; sim->jobs.move_whole && j < sim->jobs.graphs.jobs.count; j++)
        if (!job_state_is_embedded(sim->jobs.play.states[j]))
            return false;
    return result->unplaced_count == 0;
}

static void amend_result(void *context, const struct result *result, json_t *document)
{
    const struct sim *sim = context;
    sim_jobs_describe(&sim->jobs, result, document);
    if (!sim->optimum.is_wanted)
        return;
    const struct graphs *graphs = sim_jobs_graphs(&sim->jobs);
    const char *cost_key = graphs ? "total_cost" : "cost";
    sim_optimum_describe(&sim->optimum, result->inventory, graphs, result->homes, document);
    sim_optimum_set_ratio(document, "ratio", is_whole(sim, result) ? cost_key : NULL);
}

static void amend_runs(void *context, json_t *document)
{
    const struct sim *sim = context;
    if (!sim->optimum.is_wanted)
        return;
    sim_optimum_describe(&sim->optimum, &sim->run.inventory, sim_jobs_graphs(&sim->jobs), NULL,
                         document);
    sim_optimum_set_ratio(document, "mean_ratio", "mean_cost");
    sim_optimum_set_ratio(document, "max_ratio", "max_cost");
}

static bool simulate_once(struct sim *sim, struct error *error)
{
    struct simulation simulation;
    sim->run.amend = amend_result;
    sim->run.amend_context = sim;
    const bool done = simulate(sim, sim->run.seed, &simulation, error) &&
                      finish(&sim->run, &simulation, error) &&
                      sim_jobs_check_embedded(&sim->jobs, &sim->run, error);
    history_free(&simulation.history);
    return done;
}

static bool check_engine(const struct sim *sim, const struct command_line *line,
                         struct error *error)
{
    if (sim->engine == ENGINE_DIRECT && (sim->faults || sim->trace_path))
        return error_set(error, ERROR_INPUT, "--%s needs --engine protocol",
                         sim->faults ? "faults" : "events");
    if (sim->engine == ENGINE_DIRECT && sim->run.live_failures)
        return error_set(error, ERROR_INPUT,
                         "--failures needs --engine protocol; or use `colloc plan --failures`");
    if (sim->engine == ENGINE_DIRECT && gentle_options_given(line))
        return error_set(error, ERROR_INPUT,
                         "--min-stay, --moves-per-day and --replica-gap need --engine protocol");
    if (sim->engine == ENGINE_PROTOCOL && sim->order != ORDER_RANDOM && option_given(line, "order"))
        return error_set(error, ERROR_INPUT,
                         "--order needs --engine direct: in the protocol, agents take no turns");
    if (uses_planner(sim) && (sim->order != ORDER_RANDOM || sim->run.quiet_trials))
        return error_set(
            error, ERROR_INPUT,
            "--%s needs --rules game or paper: deals are not found by turns and trials",
            sim->run.quiet_trials ? "stop" : "order");
    return true;
}

/* The planner mends the start itself, unless a policy has packed the arrivals. A start that cannot
 * be mended is refused in any case. */
static bool check_start(struct sim *sim, struct error *error)
{
    if (sim->engine == ENGINE_PROTOCOL)
        return run_mend_live(&sim->run, error);
    const bool is_mended = run_mend(&sim->run, error);
    if (uses_planner(sim) && sim->run.policy.spreads)
        history_free(&sim->run.mending.history);
    return is_mended;
}

static bool run_with_trace(struct sim *sim, struct error *error)
{
    if (sim->trace_path && !(sim->trace = fopen(sim->trace_path, "wxe")))
        return error_set(error, ERROR_INPUT, "--events: %s: cannot make it: %s", sim->trace_path,
                         strerror(errno));
    terminal_catch_interrupts();
    const struct series series = {sim->run_count, sim->engine == ENGINE_PROTOCOL, simulate,
                                  amend_runs, sim};
    bool done = sim->run_count ? sim_runs(&sim->run, &series, error) : simulate_once(sim, error);
    if (sim->trace && (ferror(sim->trace) | fclose(sim->trace)) && done)
        done = error_set_errno(error, "%s: cannot write it", sim->trace_path);
    return done;
}

bool command_sim(struct command_line *line, struct error *error)
{
    struct sim sim = {.order = ORDER_RANDOM};
    struct run *run = &sim.run;
    run_add_options(line, run);
    option_choice(line, OPTION("order", "ORDER", "who goes next"),
                  choices_from(line, play_order_name), &sim.order);
    engine_add_options(line, &sim.engine, &sim.faults);
    option_count(line, OPTION("runs", "N", "play N seeds from --seed on; --out gets runs.csv"), 1,
                 MAX_RUNS, &sim.run_count);
    option_text(line, OPTION("events", "FILE", "write every message and fault to this new file"),
                &sim.trace_path);
    sim_jobs_add_options(line, &sim.jobs);
    sim_optimum_add_options(line, &sim.optimum);

    bool done = options_parse(line, error) && check_engine(&sim, line, error);
    if (done && sim.engine == ENGINE_PROTOCOL && !run->tenant_count)
        run->tenant_count = USUAL_TENANT_COUNT;
    if (done && run_prepare(run, error) && sim_optimum_check(&sim.optimum, run, error) &&
        sim_jobs_prepare(&sim.jobs, run, line, sim.engine == ENGINE_DIRECT, error) &&
        check_start(&sim, error)) {
        document_set(run->options, "order", json_string(play_order_name(sim.order)));
        document_set(run->options, "engine", json_string(engine_names[sim.engine]));
        document_set(run->options, "faults", json_string(fault_level_name(sim.faults)));
        done = run_with_trace(&sim, error);
    } else {
        done = false;
    }
    sim_jobs_free(&sim.jobs);
    run_free(run);
    return done;
}
