/* colloc arrivals */
#include <math.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/experiments/arrivals_table.h"
#include "cli/experiments/engine.h"
#include "cli/name_set.h"
#include "cli/policy_options.h"
#include "cli/run.h"
#include "cli/source.h"
#include "cli/table.h"
#include "cli/terminal.h"
#include "formats/quantity.h"
#include "sim/arrivals/comparison.h"
#include "sim/arrivals/systems.h"

enum { USUAL_LIFETIMES = 20, USUAL_SPANS = 100, MAX_SPANS = 1000000, HOUR_MS = 3600000 };

#define NO_SYSTEM UINT32_MAX
#define MAX_TIME_MS UINT64_C(1000000000000)

struct request {
    struct inventory_source source;
    const char *trace_path, *policy_list, *rules_list, *out;
    bool json;
    unsigned system, engine, faults;
    uint32_t p_milli;
    uint64_t seed, spans, tenant_count;
    uint64_t lifetime_ms, duration_ms, warm_up_ms, token_timeout_ms, deal_interval_ms;
    int64_t migration_cost_micro;
    struct rules deals;

    unsigned policies, rule_sets; /* a bit for each of policy_at and rules_choice_at */
};

static const char *parse_time(const char *text, void *target_ms)
{
    return duration_parse_ms(text, 1, MAX_TIME_MS, target_ms)
               ? NULL
               : "use a time from 1ms to 1000000000 seconds, like 30, 5min or 2h";
}

static const char *parse_warm_up(const char *text, void *target_ms)
{
    return duration_parse_ms(text, 0, 0, target_ms) ? NULL : parse_time(text, target_ms);
}

static void add_options(struct command_line *line, struct request *request)
{
    source_add_options(line, &request->source, &request->json);
    option_waive(line, "tasks", "CSV with the mix of tasks for --system");
    option_text(line, OPTION("trace", "FILE", "tasks.csv with start and end, in seconds"),
                &request->trace_path);
    option_choice(line, OPTION("system", "KIND", "generate arrivals instead"),
                  choices_from(line, system_name), &request->system);
    option_custom(line, OPTION("lifetime", "SECONDS", "of a generated task (default: 1h)"),
                  parse_time, &request->lifetime_ms);
    option_custom(line, OPTION("duration", "SECONDS", "to generate (default: 20 lifetimes)"),
                  parse_time, &request->duration_ms);
    option_custom(
        line,
        OPTION("warm-up", "SECONDS", "not measured (default: none of a trace, half of --duration)"),
        parse_warm_up, &request->warm_up_ms);
    option_list(line, OPTION("arrivals", "LIST", "policies, like gss,best-fit (default: all)"),
                &request->policy_list);
    policy_add_exponent(line, &request->p_milli);
    option_custom(line, OPTION("token-timeout", "SECONDS", "of gss-m (default: 60)"), parse_time,
                  &request->token_timeout_ms);
    option_list(line, OPTION("rules", "LIST", "none (default), deals, or none,deals for both"),
                &request->rules_list);
    option_custom(line, OPTION("deal-interval", "SECONDS", "between rounds of deals (default: 1h)"),
                  parse_time, &request->deal_interval_ms);
    option_money(
        line,
        OPTION("migration-cost", "AMOUNT", "of moving a task that has no move_cost (default: 0)"),
        &request->migration_cost_micro);
    option_hours(
        line, OPTION("horizon", "HOURS", "in which a deal must repay its migrations (default: 24)"),
        &request->deals.horizon_micro);
    engine_add_options(line, &request->engine, &request->faults);
    option_count(line, OPTION("tenants", "N", "deal tasks with no tenant out to N tenants"), 1,
                 MAX_TASKS, &request->tenant_count);
    option_count(line, OPTION("spans", "N", "times that the bound's LP is solved"), 1, MAX_SPANS,
                 &request->spans);
    option_seed(line, &request->seed);
    option_text(line, OPTION("out", "DIR", "write result.json and series.csv here"), &request->out);
}

static const char *rules_choice_at(size_t position)
{
    return position == 0 ? NO_RULES_NAME : position == 1 ? "deals" : NULL;
}

static bool require(const struct command_line *line, const char *const *options, bool is_met,
                    const char *need, struct error *error)
{
    const char *given = is_met ? NULL : option_first_given(line, options);
    return !given || error_set(error, ERROR_INPUT, "--%s needs %s", given, need);
}

static bool check_request(struct command_line *line, struct request *request, struct error *error)
{
    static const char *const of_systems[] = {"tasks", "lifetime", "duration", NULL};
    static const char *const of_deals[] = {"deal-interval", "migration-cost", "horizon", NULL};
    static const char *const of_direct[] = {"deal-interval", NULL};
    static const char *const of_protocol[] = {"faults", "tenants", NULL};
    const bool generates = request->system != NO_SYSTEM;
    if (generates ? request->trace_path || !request->source.tasks_path : !request->trace_path)
        return error_set(error, ERROR_INPUT,
                         "give either --trace FILE, or --system closed or open with --tasks FILE");
    if (!generates) {
        request->source.tasks_path = request->trace_path;
        request->source.is_trace = true;
    }
    if (!request->duration_ms)
        request->duration_ms = USUAL_LIFETIMES * request->lifetime_ms;
    if (generates && !option_given(line, "warm-up"))
        request->warm_up_ms = request->duration_ms / 2;
    if (!name_set_parse(line, "arrivals", request->policy_list ? request->policy_list : "all",
                        policy_name_at, &request->policies, error) ||
        !name_set_parse(line, "rules", request->rules_list ? request->rules_list : NO_RULES_NAME,
                        rules_choice_at, &request->rule_sets, error) ||
        !require(line, of_systems, generates, "--system", error) ||
        !require(line, of_direct, request->engine == ENGINE_DIRECT, "--engine direct", error) ||
        !require(line, of_protocol, request->engine == ENGINE_PROTOCOL, "--engine protocol",
                 error) ||
        !require(line, of_deals, request->rule_sets > 1, "--rules deals", error))
        return false;
    if (request->out && !comparison_check_folder(request->out, &request->source, error)) {
        error_prefix(error, "--out");
        return false;
    }
    return true;
}

static bool make_timeline(const struct request *request, const struct inventory *inventory,
                          struct timeline *timeline, struct error *error)
{
    if (inventory->cluster.task_count == 0)
        return error_set(error, ERROR_INPUT, "%s: lists no task; add a row for each",
                         inventory->tasks_path);
    if (!timeline_open(timeline, inventory, error))
        return false;
    const double lifetimes = (double)request->duration_ms / (double)request->lifetime_ms;
    if (request->system == NO_SYSTEM)
        timeline_follow_trace(timeline, inventory);
    else if (lifetimes * (double)timeline->tasks.count <= MAX_SYSTEM_ARRIVALS)
        system_generate(&(struct system){request->system, request->lifetime_ms,
                                         request->duration_ms, request->seed},
                        timeline);
    else
        return error_set(error, ERROR_INPUT,
                         "--duration: %zu tasks for %g lifetimes pass the limit of %d arrivals; "
                         "shorten it",
                         timeline->tasks.count, lifetimes, MAX_SYSTEM_ARRIVALS);
    const uint64_t length_ms = timeline->window.end_ms - timeline->window.begin_ms;
    timeline->window.begin_ms += request->warm_up_ms;
    return request->warm_up_ms < length_ms ||
           error_set(error, ERROR_INPUT,
                     "--warm-up leaves nothing to measure; use under %s seconds",
                     seconds_text(length_ms).text);
}

static void set_time(json_t *options, const char *key, uint64_t ms, bool applies)
{
    document_set(options, key, applies ? document_seconds((double)ms / 1000) : json_null());
}

static json_t *describe_options(const struct request *request, const struct inventory *inventory)
{
    const bool generates = request->system != NO_SYSTEM, deals = request->rule_sets > 1;
    json_t *options = source_describe(&request->source, inventory);
    document_set(options, "system",
                 generates ? json_string(system_name(request->system)) : json_null());
    set_time(options, "lifetime", request->lifetime_ms, generates);
    set_time(options, "duration", request->duration_ms, generates);
    set_time(options, "warm_up", request->warm_up_ms, true);
    document_set(options, "arrivals", name_set_describe(request->policies, policy_name_at));
    document_set(options, "p", document_money((int128)request->p_milli * 1000));
    set_time(options, "token_timeout", request->token_timeout_ms, true);
    document_set(options, "rules", name_set_describe(request->rule_sets, rules_choice_at));
    set_time(options, "deal_interval", request->deal_interval_ms,
             deals && request->engine == ENGINE_DIRECT);
    document_set(options, "migration_cost",
                 deals ? document_money(request->migration_cost_micro) : json_null());
    document_set(options, "horizon",
                 deals ? document_money(request->deals.horizon_micro) : json_null());
    document_set(options, "engine", json_string(engine_names[request->engine]));
    document_set(options, "faults", json_string(fault_level_name(request->faults)));
    document_set(options, "tenants",
                 request->engine == ENGINE_PROTOCOL ? document_count(request->tenant_count)
                                                    : json_null());
    document_set(options, "spans", document_count(request->spans));
    document_set(options, "seed", document_count(request->seed));
    return options;
}

static bool keep_going(const char *stage, double share)
{
    terminal_progress("%s  %.0f%%", stage, 100 * share);
    return !terminal_interrupted();
}

static bool compare(const struct request *request, const struct inventory *inventory,
                    struct comparison *comparison, struct error *error)
{
    terminal_catch_interrupts();
    for (size_t p = 0; policy_at(p); p++)
        for (size_t r = 0; request->policies >> p & 1 && rules_choice_at(r); r++) {
            struct replay_terms terms = {*policy_at(p),
                                         r ? &request->deals : NULL,
                                         request->deal_interval_ms,
                                         request->seed,
                                         keep_going,
                                         inventory,
                                         request->faults};
            terms.policy.p_milli = request->p_milli;
            terms.policy.token_timeout_ms = request->token_timeout_ms;
            if (request->rule_sets >> r & 1 && !comparison_add(comparison, &terms, error))
                return terminal_interrupted() &&
                       error_set(error, ERROR_ANSWER_IS_NO,
                                 "interrupted; the result has the replays that had ended, if any");
        }
    return true;
}

static bool replay(const struct request *request, const struct inventory *inventory,
                   const struct timeline *timeline, struct error *error)
{
    struct comparison comparison = {
        timeline, request->engine == ENGINE_PROTOCOL ? replay_by_protocol : replay_directly,
        request->spans};
    bool done = compare(request, inventory, &comparison, error);
    terminal_progress_clear();
    if (comparison.rows.count) {
        json_t *options = describe_options(request, inventory);
        json_t *document = comparison_document(&comparison, options);
        /* The figures are printed even if the disk has filled up meanwhile. */
        done &= !request->out || comparison_write(&comparison, document, request->out, error);
        document_print(document, request->json, arrivals_print);
        json_decref(document);
        json_decref(options);
    }
    comparison_free(&comparison);
    return done;
}

bool command_arrivals(struct command_line *line, struct error *error)
{
    struct request request = {.system = NO_SYSTEM,
                              .p_milli = USUAL_P_MILLI,
                              .seed = 1,
                              .tenant_count = USUAL_TENANT_COUNT,
                              .spans = USUAL_SPANS,
                              .lifetime_ms = HOUR_MS,
                              .token_timeout_ms = USUAL_TOKEN_TIMEOUT_MS,
                              .deal_interval_ms = HOUR_MS,
                              .deals = *rules_named("deals")};
    add_options(line, &request);
    struct inventory inventory = {0};
    struct timeline timeline = {0};
    bool done = options_parse(line, error) && check_request(line, &request, error) &&
                source_load(&request.source, &inventory, error);
    inventory_price_moves(&inventory, request.migration_cost_micro);
    if (done && request.engine == ENGINE_PROTOCOL) {
        inventory_deal_tenants(&inventory, request.tenant_count);
        done = run_check_live(&inventory, error);
    }
    done = done && make_timeline(&request, &inventory, &timeline, error) &&
           replay(&request, &inventory, &timeline, error);
    timeline_free(&timeline);
    inventory_free(&inventory);
    return done;
}
