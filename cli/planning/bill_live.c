#include "cli/planning/bill_live.h"

#include "base/text.h"
#include "cli/terminal.h"
#include "core/weight.h"
#include "formats/bill/moment.h"
#include "formats/document.h"
#include "host/session/tidings.h"

enum { SECOND_MS = 1000, CLOCK_TOLERANCE_MS = 60 * SECOND_MS };

static const char *parse_moment(const char *text, void *target)
{
    return moment_parse(text, time(NULL), target)
               ? NULL
               : "use a month, a day or a time, like 2026-11, 2026-11-05, \"2026-11-05 14:00\" or "
                 "2026-11-05T14:00+01:00; or now, today, yesterday or \"7 days ago\"";
}

void live_bill_add_options(struct command_line *line, struct live_bill *live)
{
    live->timeout_seconds = 2;
    option_text(line, OPTION("config", "FILE", "bill this running pool (default: $COLLOC_CONFIG)"),
                &live->config_option);
    option_custom(line, OPTION("from", "WHEN", "in UTC (default: the start of the month)"),
                  parse_moment, &live->from);
    option_custom(line, OPTION("to", "WHEN", "up to, and not including (default: now)"),
                  parse_moment, &live->to);
    option_texts(line,
                 OPTION("database", "FILE", "read a fenced or stopped node's ledger; repeatable"),
                 &live->databases);
    option_seconds(line, OPTION("timeout", "SECONDS", "after which a node counts as silent"),
                   &live->timeout_seconds);
}

const char *live_bill_option_given(const struct command_line *line)
{
    static const char *const names[] = {"config", "from", "to", "database", "timeout"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (option_given(line, names[i]))
            return names[i];
    return NULL;
}

static bool settle_period(struct live_bill *live, const struct command_line *line,
                          struct period *period, struct error *error)
{
    const bool has_from = option_given(line, "from"), has_to = option_given(line, "to");
    if (option_given(line, "period"))
        return (!has_from && !has_to) ||
               error_set(error, ERROR_INPUT, "give --period, or --from and --to, not both");
    live->ends_now = !has_to;
    period->end = has_to ? live->to : time(NULL);
    period->start = has_from
                        ? live->from
                        : period_whole_months((struct period){period->end - 1, period->end}).start;
    return (period->start >= 0 && period->start < period->end) ||
           error_set(error, ERROR_INPUT,
                     "the period from %s to %s is empty; it ends just before --to, so a whole day "
                     "is --period DAY",
                     time_text(period->start).text, time_text(period->end).text);
}

bool live_bill_gather(struct live_bill *live, const struct command_line *line,
                      struct period *period, struct error *error)
{
    struct session *session = &live->session;
    const char *path = config_locate(live->config_option, error);
    if (!path || !settle_period(live, line, period, error))
        return false;
    live->billing = (struct billing){session, (uint64_t)period->start * SECOND_MS,
                                     (uint64_t)period->end * SECOND_MS};
    if (!session_open(session, path, (uint64_t)(live->timeout_seconds * SECOND_MS) + 1, error))
        return false;
    if (session->config.role == WIRE__ROLE__NODE)
        return error_set(error, ERROR_INPUT,
                         "%s: has [node], but it takes the config of an administrator, a tenant or "
                         "the coordinator to read bills",
                         path);
    /* A tenant's agent keeps its charter fresh. */
    if (session->config.role != WIRE__ROLE__TENANT && !tidings_fetch(session, REACH_FEW, error))
        return false;
    session_release(session);
    VEC_EACH(database, &live->databases)
        if (!billing_add_database(&live->billing, *database, error))
            return false;
    billing_gather(&live->billing);
    return true;
}

static bool was_read(const struct ledger_source *source)
{
    return source->standing == LEDGER_ASKED || source->standing == LEDGER_IN_FILE;
}

static json_t *describe_source(const struct ledger_source *source)
{
    static const char *const standings[] = {[LEDGER_ASKED] = "node",
                                            [LEDGER_IN_FILE] = "database",
                                            [LEDGER_SILENT] = "silent",
                                            [LEDGER_FENCED] = "fenced",
                                            [LEDGER_OFF] = "off"};
    const int128 hours_micro = ((int128)source->billed_us * HOUR_MICRO / SECOND_MS) / HOUR_MS;
    return json_pack("{ss ss so so}", "name", source->name, "ledger", standings[source->standing],
                     "until", was_read(source) ? document_time(source->until_unix_ms) : json_null(),
                     "hours", document_money(hours_micro));
}

/* A node that closed before the period began has nothing to bill in it. */
static bool is_missing(const struct live_bill *live, const struct ledger_source *source)
{
    return source->standing == LEDGER_SILENT ||
           (source->standing == LEDGER_OFF && source->closed_unix_ms > live->billing.from_unix_ms);
}

static void note_gaps(struct live_bill *live)
{
    struct session *session = &live->session;
    const uint64_t to_ms = live->billing.to_unix_ms;
    const bool is_over = to_ms <= (uint64_t)time(NULL) * SECOND_MS;
    if (!is_over)
        SESSION_NOTE(session, "the period is not over, so this is the bill so far");
    VEC_EACH(source, &live->billing.sources) {
        const struct quoted name = text_quoted(source->name);
        if (source->standing == LEDGER_FENCED)
            SESSION_NOTE(session,
                         "the fenced node %s is left out; if it was in use then, add its ledger "
                         "with --database FILE",
                         name.text);
        else if (llabs(source->clock_ahead_ms) > CLOCK_TOLERANCE_MS)
            SESSION_NOTE(session, "the ledger of node %s is %lld s %s this machine's clock",
                         name.text, llabs(source->clock_ahead_ms) / SECOND_MS,
                         source->clock_ahead_ms > 0 ? "ahead of" : "behind");
        else if (was_read(source) && source->until_unix_ms < to_ms &&
                 (source->standing == LEDGER_IN_FILE || (is_over && !live->ends_now)))
            SESSION_NOTE(session, "the ledger of node %s ends at %s", name.text,
                         time_text((time_t)(source->until_unix_ms / SECOND_MS)).text);
    }
    VEC_EACH(note, &session->notes)
        terminal_note(*note);
}

void live_bill_describe(struct live_bill *live, json_t *document)
{
    const struct billing *billing = &live->billing;
    const unsigned decimals = billing->bill.decimals;
    json_t *alone = alloc_require(json_object()), *nodes = alloc_require(json_array());
    for (size_t i = 0; i < billing->tenures.count; i++)
        document_set(alone, billing->tenants.names.items[i],
                     document_money(accrued_units(billing_alone(billing, i), decimals) *
                                    power_of_ten(MAX_BILL_DECIMALS - decimals)));
    bool is_complete = true;
    VEC_EACH(source, &billing->sources) {
        document_append(nodes, describe_source(source));
        is_complete &= source->standing == LEDGER_IN_FILE ||
                       (was_read(source) && source->until_unix_ms == billing->to_unix_ms);
    }
    document_set(document, "from", document_time(billing->from_unix_ms));
    document_set(document, "to", document_time(billing->to_unix_ms));
    document_set(document, "alone", alone);
    document_set(document, "nodes", nodes);
    document_set(document, "complete", json_boolean(is_complete));
    note_gaps(live);
}

bool live_bill_check(const struct live_bill *live, struct error *error)
{
    enum { MOST_NAMED = 5 };
    struct arena arena = {0};
    const char *names = "";
    size_t count = 0;
    VEC_EACH(source, &live->billing.sources)
        if (is_missing(live, source) && count++ < MOST_NAMED)
            names = arena_format(&arena, "%s%s%s", names, *names ? ", " : "",
                                 text_quoted(source->name).text);
    if (count)
        error_format(error, ERROR_ANSWER_IS_NO,
                     "the bill is short of the nodes that do not answer: %s%s. If one is off, add "
                     "its ledger with --database FILE, or start it",
                     names, count > MOST_NAMED ? " and more, which --json lists" : "");
    arena_free(&arena);
    return count == 0;
}

void live_bill_free(struct live_bill *live)
{
    if (live->billing.session)
        session_close(&live->session);
    billing_free(&live->billing);
    vec_free(&live->databases);
}
