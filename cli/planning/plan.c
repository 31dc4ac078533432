/* colloc plan */
#include "planner/plan.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/planning/plan_failures.h"
#include "cli/run.h"
#include "cli/summary.h"
#include "cli/table.h"
#include "cli/terminal.h"
#include "formats/jobs.h"
#include "formats/plan_result.h"
#include "formats/quantity.h"
#include "planner/play.h"

enum { MAX_THREADS = 1024 };

/* Writing a result takes about this many times as long as reading its inventory. */
static const double writing_per_reading = 2;

struct request {
    struct run run;
    uint64_t max_migrations, min_nodes, thread_count;
    int64_t migration_cost_micro, horizon_micro;
    struct failures_request failures;
    word_list drained;
    const char *explained; /* or NULL */
    double started_seconds;
};

static void add_options(struct command_line *line, struct request *request)
{
    run_add_shared_options(line, &request->run, rules_named("deals"));
    option_count(line, OPTION("max-migrations", "N", "keep the best deals that fit in this many"),
                 0, MAX_OPTION_COUNT, &request->max_migrations);
    option_money(
        line,
        OPTION("migration-cost", "AMOUNT", "of moving a task that has no move_cost (default: 0)"),
        &request->migration_cost_micro);
    option_hours(
        line, OPTION("horizon", "HOURS", "in which a deal must repay its migrations (default: 24)"),
        &request->horizon_micro);
    option_count(line, OPTION("min-nodes", "N", "keep at least this many nodes on"), 0, MAX_NODES,
                 &request->min_nodes);
    failures_add_options(line, &request->failures);
    option_texts(line, OPTION("drain", "NODE", "empty this node; may be repeated"),
                 &request->drained);
    option_text(line,
                OPTION("explain", "NAME", "say why a node stays in use, or what becomes of a task"),
                &request->explained);
    option_count(line, OPTION("threads", "N", "the plan is the same for any number"), 1,
                 MAX_THREADS, &request->thread_count);
}

static bool check_rules(const struct request *request, const struct command_line *line,
                        struct error *error)
{
    static const char *const of_deals[] = {"max-migrations", "migration-cost", "horizon",
                                           "min-nodes", "failures"};
    const struct rules *rules = rules_at(request->run.chosen.rules);
    for (size_t i = 0; i < COUNT_OF(of_deals) && rules->search != MOVES_BY_REHEARSAL; i++)
        if (option_given(line, of_deals[i]))
            return error_set(error, ERROR_INPUT,
                             "--%s needs --rules deals: under %s, each task moves for itself",
                             of_deals[i], rules->name);
    return true;
}

static bool drain_nodes(struct request *request, struct error *error)
{
    struct inventory *inventory = &request->run.inventory;
    VEC_EACH(name, &request->drained) {
        const uint32_t node = name_index_get(&inventory->node_names, *name);
        if (node == INDEX_NONE)
            return error_set(error, ERROR_INPUT,
                             "--drain: %s is not a node of %s; give --drain once for each node",
                             text_quoted(*name).text, request->run.source.nodes_path);
        inventory_drain(inventory, node);
    }
    return true;
}

static bool check_request(const struct request *request, struct error *error)
{
    const struct inventory *inventory = &request->run.inventory;
    const char *name = request->explained;
    if (name && name_index_get(&inventory->node_names, name) == INDEX_NONE &&
        name_index_get(&inventory->task_names, name) == INDEX_NONE)
        return error_set(
            error, ERROR_INPUT, "--explain: %s is neither a node of %s nor a task of %s",
            text_quoted(name).text, request->run.source.nodes_path, request->run.source.tasks_path);
    size_t on_count = 0;
    for (size_t n = 0; n < inventory->cluster.machine_count; n++)
        on_count += !node_must_empty(inventory->cluster.machines[n].state);
    return request->min_nodes <= on_count ||
           error_set(error, ERROR_ANSWER_IS_NO,
                     "--min-nodes: %" PRIu64
                     " nodes cannot stay on, as only %zu are neither off nor draining",
                     request->min_nodes, on_count);
}

static void describe_options(const struct request *request)
{
    json_t *options = request->run.options, *drained = alloc_require(json_array());
    VEC_EACH(name, &request->drained)
        document_append(drained, json_string(*name));
    document_set(options, "drain", drained);
    document_set(options, "max_migrations",
                 request->max_migrations == NO_MIGRATION_LIMIT
                     ? json_null()
                     : document_count(request->max_migrations));
    document_set(options, "migration_cost", document_money(request->migration_cost_micro));
    document_set(options, "horizon", document_money(request->horizon_micro));
    document_set(options, "min_nodes", document_count(request->min_nodes));
}

static bool goes_on(const struct history_point *now)
{
    run_show_progress(now);
    return !terminal_interrupted();
}

static bool game_goes_on(void *context, const struct history_point *now)
{
    (void)context;
    return goes_on(now);
}

/* What the limit leaves between reading and writing; zero for none. */
static double seconds_to_plan(const struct request *request)
{
    const double limit_seconds = request->run.time_limit_seconds;
    const double reading_seconds = clock_now_seconds() - request->started_seconds;
    return MAX(limit_seconds - reading_seconds * (1 + writing_per_reading), limit_seconds / 4);
}

static struct plan plan_by_deals(const struct request *request)
{
    const struct plan_options options = {.seed = request->run.seed,
                                         .thread_count = request->thread_count,
                                         .time_limit_seconds = seconds_to_plan(request),
                                         .max_migrations = request->max_migrations,
                                         .min_nodes = request->min_nodes,
                                         .horizon_micro = request->horizon_micro,
                                         .failures = (uint32_t)request->failures.count,
                                         .domains = request->failures.zones,
                                         .progress = goes_on};
    return plan_new(&request->run.inventory.cluster, &options);
}

static bool plan_by_game(struct request *request, struct plan *plan, struct error *error)
{
    struct run *run = &request->run;
    if (!inventory_require_uniform_jobs(&run->inventory, error) ||
        !mend_start(&run->mending, &run->inventory, run->breach_count || request->drained.count,
                    run->seed, error))
        return false;
    const struct play_options options = {.rules = &run->rules,
                                         .solver = run->solver,
                                         .seed = run->seed,
                                         .time_limit_seconds = seconds_to_plan(request),
                                         .progress = game_goes_on};
    plan->history = play(&run->mending.start.cluster, &options);
    mending_prepend(&run->mending, &plan->history);
    return true;
}

static bool check_answer(const struct result *result, const json_t *document, struct error *error)
{
    const json_t *broken = json_array_get(json_object_get(document, "broken_rules"), 0);
    if (broken)
        return error_set(error, ERROR_ANSWER_IS_NO, "task %s %s, and cannot be moved: %s",
                         text_quoted(text_of(broken, "task")).text, text_of(broken, "rule"),
                         text_of(broken, "reason"));
    return run_check_placed(result, document, error) && failures_check_answer(document, error);
}

static bool report(const struct request *request, const struct plan *plan, struct result *result,
                   struct error *error)
{
    const struct run *run = &request->run;
    const struct plan_limits limits = {
        {request->max_migrations, request->min_nodes, request->horizon_micro},
        plan->omitted.items,
        plan->omitted.count,
        request->failures.count};
    const int128 bound_micro = run->rules.search == MOVES_BY_REHEARSAL
                                   ? plan->bound_micro
                                   : run_lower_bound(run, result->homes);
    result_release_nodes(result, plan->spare_nodes.items, plan->spare_nodes.count);
    json_t *document = result_document(result, run->options, bound_micro);
    document_set(document, "broken_rules_before", document_count(run->breach_count));
    document_set(document, "hops", document_count(plan->hops));
    if (request->failures.count)
        failures_describe(document, &request->failures, result, &plan->failover);
    plan_result_describe(document, result, &limits, bound_micro);
    if (request->explained)
        document_set(document, "explanation",
                     plan_result_explain(result, &limits, request->explained));
    const bool written = !run->out || result_write(result, document, run->out, error);
    document_print(document, run->json, summary_print);
    const bool done = written && check_answer(result, document, error);
    json_decref(document);
    return done;
}

static bool make_plan(struct request *request, struct error *error)
{
    struct run *run = &request->run;
    struct plan plan = {0};
    struct result result = {0};
    inventory_price_moves(&run->inventory, request->migration_cost_micro);
    describe_options(request);
    terminal_catch_interrupts();
    bool done = true;
    if (run->rules.search == MOVES_BY_REHEARSAL)
        plan = plan_by_deals(request);
    else
        done = plan_by_game(request, &plan, error);
    done = done && result_replay(&result, &run->inventory, &plan.history, error) &&
           report(request, &plan, &result, error);
    result_free(&result);
    plan_free(&plan);
    return done;
}

bool command_plan(struct command_line *line, struct error *error)
{
    struct request request = {.run.source.keeps_oversized = true,
                              .max_migrations = NO_MIGRATION_LIMIT,
                              .thread_count = run_core_count(),
                              .horizon_micro = rules_named("deals")->horizon_micro,
                              .started_seconds = clock_now_seconds()};
    struct run *run = &request.run;
    add_options(line, &request);
    const bool done = options_parse(line, error) && check_rules(&request, line, error) &&
                      run_prepare(run, error) &&
                      failures_prepare(&request.failures, line, run, error) &&
                      drain_nodes(&request, error) && check_request(&request, error) &&
                      make_plan(&request, error);
    vec_free(&request.drained);
    free(request.failures.zones);
    run_free(run);
    return done;
}
