#include "cli/run.h"

#include <inttypes.h>
#include <limits.h>
#include <sched.h>

#include "base/text.h"
#include "cli/gentle_options.h"
#include "cli/policy_options.h"
#include "cli/reserve.h"
#include "cli/source.h"
#include "cli/summary.h"
#include "cli/table.h"
#include "cli/terminal.h"
#include "formats/jobs.h"
#include "formats/quantity.h"
#include "planner/bound.h"
#include "planner/strong_bound.h"

#define AS_THE_RULES_SAY UINT_MAX

enum { GAIN_AS_THE_RULES_SAY = -1 };

static const char *parse_gain(const char *text, void *ppb)
{
    return gain_parse(text, ppb);
}

static const char *parse_stop(const char *text, void *quiet_trials)
{
    return stop_parse(text, quiet_trials);
}

void run_add_shared_options(struct command_line *line, struct run *run, const struct rules *usual)
{
    struct solver solver;
    solver_named(solver_name_at(run->chosen.solver), &solver);
    run->chosen.degree = solver.degree;
    run->chosen.max_depth = solver.max_depth;
    run->chosen.weight = AS_THE_RULES_SAY;
    run->chosen.min_gain_ppb = GAIN_AS_THE_RULES_SAY;
    while (rules_at(run->chosen.rules) != usual)
        run->chosen.rules++;
    while (!policy_at(run->chosen.arrivals)->spreads)
        run->chosen.arrivals++;
    run->chosen.p_milli = USUAL_P_MILLI;
    run->seed = 1;

    source_add_options(line, &run->source, &run->json);
    option_text(line, OPTION("out", "DIR", "write the placement, moves and figures here"),
                &run->out);
    option_choice(line, OPTION("rules", "NAME", "rule set"), choices_from(line, rules_name_at),
                  &run->chosen.rules);
    option_seed(line, &run->seed);
    option_seconds(line, OPTION("time-limit", "SECONDS", "stop after this long"),
                   &run->time_limit_seconds);
}

void run_add_options(struct command_line *line, struct run *run)
{
    run_add_shared_options(line, run, rules_named("game"));
    option_choice(line, OPTION("weight", "KIND", "instead of the rules' weight"),
                  choices_from(line, weight_name_at), &run->chosen.weight);
    option_custom(line, OPTION("min-gain", "SHARE", "instead of the rules' least gain, like 1%"),
                  parse_gain, &run->chosen.min_gain_ppb);
    option_choice(line, OPTION("solver", "NAME", "who picks evictions"),
                  choices_from(line, solver_name_at), &run->chosen.solver);
    option_count(line, OPTION("degree", "N", "branches that bfs and dfs try"), 1, MAX_TREE_SIZE,
                 &run->chosen.degree);
    option_count(line, OPTION("max-depth", "N", "levels that bfs and dfs try"), 1, MAX_TREE_SIZE,
                 &run->chosen.max_depth);
    policy_add_choice(line, &run->chosen.arrivals);
    policy_add_exponent(line, &run->chosen.p_milli);
    option_count(line, OPTION("tenants", "N", "deal tasks with no tenant out to N tenants"), 1,
                 MAX_TASKS, &run->tenant_count);
    option_custom(line,
                  OPTION("stop", "WHEN",
                         "at equilibrium (default), or quiet:N, after N failed trials in a row"),
                  parse_stop, &run->quiet_trials);
    reserve_add_option(line, &run->live_failures);
    gentle_add_options(line, &run->gentleness);
}

static void apply_choices(struct run *run)
{
    run->policy = *policy_at(run->chosen.arrivals);
    run->policy.p_milli = run->chosen.p_milli;
    run->rules = *rules_at(run->chosen.rules);
    if (run->chosen.weight != AS_THE_RULES_SAY)
        run->rules.weight = run->chosen.weight;
    if (run->chosen.min_gain_ppb != GAIN_AS_THE_RULES_SAY)
        run->rules.min_gain_ppb = run->chosen.min_gain_ppb;
    solver_named(solver_name_at(run->chosen.solver), &run->solver);
    run->solver.degree = (uint32_t)run->chosen.degree;
    run->solver.max_depth = (uint32_t)run->chosen.max_depth;
}

static json_t *describe_options(const struct run *run)
{
    json_t *options = source_describe(&run->source, &run->inventory);
    document_set(options, "rules", json_string(run->rules.name));
    document_set(options, "weight", json_string(weight_name_at(run->rules.weight)));
    document_set(options, "min_gain", document_gain(run->rules.min_gain_ppb));
    document_set(options, "solver", json_string(solver_name(&run->solver)));
    document_set(options, "degree", document_count(run->solver.degree));
    document_set(options, "max_depth", document_count(run->solver.max_depth));
    document_set(options, "arrivals", json_string(run->policy.name));
    if (run->policy.weight == STOCK_SUBLINEAR)
        document_set(options, "p", document_money((int128)run->policy.p_milli * 1000));
    document_set(options, "tenants",
                 run->tenant_count ? document_count(run->tenant_count) : json_null());
    document_set(options, "seed", document_count(run->seed));
    document_set(options, "stop", document_stop(run->quiet_trials));
    document_set(options, "time_limit",
                 run->time_limit_seconds > 0 ? document_seconds(run->time_limit_seconds)
                                             : json_null());
    return options;
}

bool run_prepare(struct run *run, struct error *error)
{
    if (run->out && !result_check_folder(run->out, &run->source, error)) {
        error_prefix(error, "--out");
        return false;
    }
    if (!source_load(&run->source, &run->inventory, error))
        return false;
    apply_choices(run);
    cluster_weigh(&run->inventory.cluster, run->rules.weight);
    inventory_deal_tenants(&run->inventory, run->tenant_count);
    run->options = describe_options(run);
    if (run->live_failures)
        document_set(run->options, "failures", document_count(run->live_failures));
    const struct gentleness gentleness = run->gentleness;
    if (gentleness.min_stay_ms)
        document_set(run->options, "min_stay",
                     document_seconds((double)gentleness.min_stay_ms / 1000));
    if (gentleness.moves_per_day)
        document_set(run->options, "moves_per_day", document_count(gentleness.moves_per_day));
    if (gentleness.replica_gap_ms)
        document_set(run->options, "replica_gap",
                     document_seconds((double)gentleness.replica_gap_ms / 1000));
    run->breach_count = mend_report(&run->inventory);
    return true;
}

static bool mend(struct run *run, struct error *error)
{
    return mend_start(&run->mending, &run->inventory, run->breach_count > 0, run->seed, error);
}

bool run_mend(struct run *run, struct error *error)
{
    if (!mend(run, error))
        return false;
    if (!run->policy.spreads)
        mending_place_arrivals(&run->mending, &run->policy, run->seed);
    return true;
}

bool run_mend_live(struct run *run, struct error *error)
{
    return (run->rules.search == MOVES_BY_REHEARSAL ||
            inventory_require_uniform_jobs(&run->inventory, error)) &&
           run_check_live(&run->inventory, error) && mend(run, error);
}

bool run_check_live(const struct inventory *inventory, struct error *error)
{
    const struct cluster *cluster = &inventory->cluster;
    for (size_t n = 0; n < cluster->machine_count; n++) {
        const struct machine *machine = &cluster->machines[n];
        struct machine unlimited = *machine;
        unlimited.task_limit_milli = NULL;
        const struct snapshot node = snapshot_empty(machine, 0, cluster->resource_count);
        const struct snapshot live = snapshot_empty(&unlimited, 0, cluster->resource_count);
        for (size_t t = 0; machine->task_limit_milli && t < cluster->task_count; t++) {
            const struct task *task = &cluster->tasks[t];
            const struct refusal refusal = snapshot_admit(&node, task);
            if (refusal.kind == REFUSAL_SIZE && snapshot_admit(&live, task).kind == REFUSAL_NONE)
                return error_set(
                    error, ERROR_INPUT,
                    "--overcommit: task %s demands more %s than node %s really has, and a live "
                    "node, which knows only its stretched capacity, would take it; use plan or the "
                    "direct engine, or keep it off with `needs`",
                    text_quoted(inventory_task_name(inventory, t)).text,
                    inventory->resource_names[refusal.resource],
                    text_quoted(inventory_node_name(inventory, n)).text);
        }
    }
    return true;
}

bool run_find_program(struct arena *arena, const char **path, struct error *error)
{
    *path = realpath("/proc/self/exe", arena_alloc(arena, PATH_MAX, 1));
    return *path || error_set_errno(error, "cannot find this program through /proc/self/exe");
}

size_t run_core_count(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) == 0 ? (size_t)CPU_COUNT(&cores) : 1;
}

void run_show_progress(const struct history_point *now)
{
    terminal_progress("%.1f s  cost %s  moves %" PRIu64 "  trials %" PRIu64, now->seconds,
                      money_text(now->cost_micro).text, now->moves, now->trials);
}

static bool check_answer(const struct result *result, const json_t *document, struct error *error)
{
    switch (result->history->stop_reason) {
    case STOP_TIME_LIMIT:
        return error_set(
            error, ERROR_ANSWER_IS_NO,
            "not converged: the time limit came first; the result is what was reached");
    case STOP_INTERRUPTED:
        return error_set(error, ERROR_ANSWER_IS_NO,
                         "not converged: interrupted; the result is what was reached");
    case STOP_CYCLE:
        return error_set(error, ERROR_ANSWER_IS_NO,
                         "not converged: better responses led back to an earlier placement");
    case STOP_EQUILIBRIUM:
    case STOP_QUIET:
    case STOP_BOUND:
    case STOP_STALLED: break;
    }
    return run_check_placed(result, document, error) && reserve_check(document, error);
}

bool run_check_placed(const struct result *result, const json_t *document, struct error *error)
{
    const json_t *first = json_array_get(json_object_get(document, "unplaced"), 0);
    return !first || error_set(error, ERROR_ANSWER_IS_NO, "%zu of %zu tasks found no node; %s: %s",
                               result->unplaced_count, result->inventory->cluster.task_count,
                               text_of(first, "task"), text_of(first, "reason"));
}

int128 run_lower_bound(const struct run *run, const uint32_t *placement)
{
    const struct strong_bound_options options = {placement, STRONG_BOUND_WORK_PER_SECOND / 10};
    const struct cluster *cluster = &run->inventory.cluster;
    /* The strong bound starts from the placement, which must then break no rule. */
    return run->breach_count ? cost_lower_bound(cluster, placement)
                             : strong_lower_bound(cluster, &options).cost_micro;
}

static bool report(const struct run *run, struct result *result, struct error *error)
{
    const int128 bound_micro = run_lower_bound(run, result->homes);
    json_t *failover =
        run->live_failures ? reserve_keep_spares(result, (uint32_t)run->live_failures) : NULL;
    json_t *document = result_document(result, run->options, bound_micro);
    if (failover)
        document_set(document, "failover", failover);
    if (run->amend)
        run->amend(run->amend_context, result, document);
    /* The figures are printed even if the disk has filled up meanwhile. */
    const bool written = !run->out || result_write(result, document, run->out, error);
    document_print(document, run->json, summary_print);
    const bool done = written && check_answer(result, document, error);
    json_decref(document);
    return done;
}

bool run_finish(const struct run *run, struct history *history, struct error *error)
{
    mending_prepend(&run->mending, history);
    struct result result;
    const bool done =
        result_replay(&result, &run->inventory, history, error) && report(run, &result, error);
    result_free(&result);
    return done;
}

void run_free(struct run *run)
{
    mending_free(&run->mending);
    inventory_free(&run->inventory);
    json_decref(run->options);
    run->options = NULL;
}
