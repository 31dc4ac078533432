/* colloc batch */
#include <math.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/experiments/batch_table.h"
#include "cli/name_set.h"
#include "cli/table.h"
#include "cli/terminal.h"
#include "formats/document.h"
#include "formats/quantity.h"
#include "sim/batch/tradeoff.h"

enum { USUAL_EPSILON_MICRO = 500000, USUAL_MIN_DURATION_MS = 1000, MOST_VALUES = 100 };

static const char *const wide_names[] = {[WIDE_WHOLE] = "whole", [WIDE_SPLIT] = "split", NULL};

typedef VEC(int64_t) value_list;

struct request {
    const char *jobs_path, *policy_list, *epsilon_list, *idle_timeout_list, *out;
    bool json, steals_work;
    unsigned wide;
    int64_t setup_ms, min_duration_ms, delay_limit_ms;

    unsigned policies;
    value_list epsilons_micro, idle_timeouts_ms; /* no epsilon means that --max-delay picks it */
};

static const char *parse_time(const char *text, void *target_ms)
{
    return duration_parse_ms(text, 0, MAX_BATCH_TERM_MS, target_ms)
               ? NULL
               : "use 0, or a time from 1ms to 1000000 seconds, like 30, 5min or 2h";
}

static const char *parse_min_duration(const char *text, void *target_ms)
{
    return duration_parse_ms(text, 1, MAX_BATCH_TERM_MS, target_ms)
               ? NULL
               : "use a time from 1ms to 1000000 seconds, like 30, 5min or 2h";
}

static const char *parse_epsilon(const char *text, void *target)
{
    int64_t *micro = target;
    return money_parse(text, micro) == QUANTITY_OK && *micro > 0 && *micro < EPSILON_ONE_MICRO
               ? NULL
               : "use a number above 0 and below 1, to six places, like 0.25";
}

static void add_options(struct command_line *line, struct request *request)
{
    option_text(line,
                REQUIRED_OPTION("jobs", "FILE", "CSV of name,release,duration, or an SWF log"),
                &request->jobs_path);
    option_custom(line, REQUIRED_OPTION("setup", "SECONDS", "to start a machine and to stop it"),
                  parse_time, &request->setup_ms);
    option_list(line,
                OPTION("policy", "LIST",
                       "clairvoyant (default), non-clairvoyant, one-machine, machine-per-job, "
                       "idle-timeout, or all"),
                &request->policy_list);
    option_list(line,
                OPTION("epsilon", "LIST", "shares of extra cost, like 0.1,0.25 (default: 0.5)"),
                &request->epsilon_list);
    option_custom(line, OPTION("max-delay", "SECONDS", "that a job may wait; picks the epsilon"),
                  parse_time, &request->delay_limit_ms);
    option_switch(line, "work-stealing", "under clairvoyant, a free machine takes any waiting job",
                  &request->steals_work);
    option_custom(line,
                  OPTION("min-duration", "SECONDS", "of a job, for non-clairvoyant (default: 1)"),
                  parse_min_duration, &request->min_duration_ms);
    option_list(line, OPTION("idle-timeout", "LIST", "of that policy (default: the setup time)"),
                &request->idle_timeout_list);
    option_choice(line, OPTION("wide-jobs", "WAY", "a log's jobs on several processors"),
                  wide_names, &request->wide);
    option_text(line, OPTION("out", "DIR", "write schedule.csv, machines.csv and result.json here"),
                &request->out);
    option_json(line, &request->json);
}

static bool parse_values(struct command_line *line, const char *option, const char *list,
                         option_parser *parser, value_list *values, struct error *error)
{
    char *rest = list ? arena_text(&line->arena, list) : NULL;
    for (char *word; (word = strsep(&rest, ","));) {
        word += strspn(word, " ");
        int64_t value = 0;
        const char *advice = parser(word, &value);
        if (advice)
            return error_set(error, ERROR_INPUT, "--%s: %s is not valid; %s", option,
                             text_quoted(word).text, advice);
        if (values->count == MOST_VALUES)
            return error_set(error, ERROR_INPUT, "--%s: is above the limit of %d values", option,
                             MOST_VALUES);
        vec_push(values, value);
    }
    return true;
}

static bool check_request(struct command_line *line, struct request *request, struct error *error)
{
    const char *policies = request->policy_list ? request->policy_list : "clairvoyant";
    if (!name_set_parse(line, "policy", policies, batch_policy_name, &request->policies, error) ||
        !parse_values(line, "epsilon", request->epsilon_list, parse_epsilon,
                      &request->epsilons_micro, error) ||
        !parse_values(line, "idle-timeout", request->idle_timeout_list, parse_time,
                      &request->idle_timeouts_ms, error))
        return false;
    if (!request->epsilon_list && request->delay_limit_ms == BATCH_NEVER)
        vec_push(&request->epsilons_micro, USUAL_EPSILON_MICRO);
    if (!request->idle_timeout_list)
        vec_push(&request->idle_timeouts_ms, request->setup_ms);
    if (request->out && !tradeoff_check_folder(request->out, request->jobs_path, error)) {
        error_prefix(error, "--out");
        return false;
    }
    return true;
}

static json_t *describe_values(const value_list *values, int64_t micro_each)
{
    json_t *described = alloc_require(json_array());
    VEC_EACH(value, values)
        document_append(described, document_money((int128)*value * micro_each));
    return described;
}

static json_t *describe_options(const struct request *request)
{
    json_t *options = alloc_require(json_object());
    document_set(options, "setup", tradeoff_time(request->setup_ms));
    document_set(options, "policy", name_set_describe(request->policies, batch_policy_name));
    document_set(options, "epsilon", describe_values(&request->epsilons_micro, 1));
    document_set(options, "max_delay", tradeoff_time(request->delay_limit_ms));
    document_set(options, "work_stealing", json_boolean(request->steals_work));
    document_set(options, "min_duration", tradeoff_time(request->min_duration_ms));
    document_set(options, "idle_timeout", describe_values(&request->idle_timeouts_ms, 1000));
    document_set(options, "wide_jobs", json_string(wide_names[request->wide]));
    return options;
}

static void replay_policy(const struct request *request, enum batch_policy policy,
                          struct tradeoff *tradeoff)
{
    struct batch_terms terms = {policy, request->setup_ms,
                                .min_duration_ms = request->min_duration_ms,
                                .steals_work = request->steals_work && policy == BATCH_CLAIRVOYANT};
    terminal_progress("replaying %s", batch_policy_name(policy));
    if (policy == BATCH_IDLE_TIMEOUT) {
        VEC_EACH(timeout_ms, &request->idle_timeouts_ms) {
            terms.idle_timeout_ms = *timeout_ms;
            tradeoff_add(tradeoff, &terms);
        }
    } else if (!batch_policy_has_epsilon(policy)) {
        tradeoff_add(tradeoff, &terms);
    } else if (request->epsilons_micro.count == 0) {
        tradeoff_add_for_limit(tradeoff, terms);
    } else {
        VEC_EACH(epsilon_micro, &request->epsilons_micro) {
            terms.epsilon_micro = *epsilon_micro;
            tradeoff_add(tradeoff, &terms);
        }
    }
    terminal_progress_clear();
}

static bool check_limit(const struct tradeoff *tradeoff, struct error *error)
{
    const struct tradeoff_point *best = &tradeoff->points.items[tradeoff->chosen];
    return tradeoff_keeps_limit(tradeoff, best) ||
           error_set(error, ERROR_ANSWER_IS_NO,
                     "no replay keeps --max-delay %s; at best a job waits %s seconds. %s",
                     seconds_text(tradeoff->delay_limit_ms).text,
                     seconds_text(best->figures.max_delay_ms).text,
                     tradeoff->delay_limit_ms < best->terms.setup_ms
                         ? "The first job always waits for --setup"
                         : "Under --policy idle-timeout none waits longer than --setup");
}

static bool replay(const struct request *request, const struct job_list *list, struct error *error)
{
    struct tradeoff tradeoff = tradeoff_open(list, request->delay_limit_ms);
    for (enum batch_policy policy = 0; policy < BATCH_POLICIES_END; policy++)
        if (request->policies >> policy & 1)
            replay_policy(request, policy, &tradeoff);
    if (request->policies >> BATCH_NON_CLAIRVOYANT & 1 &&
        tradeoff.load.shortest_ms < request->min_duration_ms)
        terminal_note("some jobs are shorter than --min-duration, so non-clairvoyant promises "
                      "nothing about cost");
    json_t *options = describe_options(request), *document = tradeoff_document(&tradeoff, options);
    const bool done = (!request->out || tradeoff_write(&tradeoff, document, request->out, error)) &&
                      check_limit(&tradeoff, error);
    document_print(document, request->json, batch_print);
    json_decref(document);
    json_decref(options);
    tradeoff_close(&tradeoff);
    return done;
}

bool command_batch(struct command_line *line, struct error *error)
{
    struct request request = {.min_duration_ms = USUAL_MIN_DURATION_MS,
                              .delay_limit_ms = BATCH_NEVER};
    struct job_list list = {0};
    add_options(line, &request);
    const bool done = options_parse(line, error) && check_request(line, &request, error) &&
                      job_list_read(&list, request.jobs_path, request.wide, error) &&
                      replay(&request, &list, error);
    job_list_free(&list);
    vec_free(&request.epsilons_micro);
    vec_free(&request.idle_timeouts_ms);
    return done;
}
