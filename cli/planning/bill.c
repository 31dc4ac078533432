/* colloc bill */
#include <ctype.h>
#include <libgen.h>
#include <sys/stat.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/planning/bill_live.h"
#include "cli/planning/bill_table.h"
#include "cli/source.h"
#include "cli/table.h"
#include "cli/terminal.h"
#include "core/weight.h"
#include "formats/bill/charges.h"
#include "formats/bill/focus.h"
#include "formats/bill/statement.h"
#include "formats/output_file.h"

static const char *const split_names[] = {[SPLIT_NODE] = "node", [SPLIT_POOL] = "pool", NULL};
static const char *const idle_names[] = {
    [IDLE_SHARE] = "share", [IDLE_SEPARATE] = "separate", [IDLE_OMIT] = "omit", NULL};
static const char *const detail_names[] = {
    [BILL_BY_TENANT] = "tenant", [BILL_BY_TASK] = "task", NULL};

struct request {
    struct inventory_source source;
    bool json;
    unsigned split, idle, detail;
    int64_t hours_micro, invoice_micro;
    uint64_t decimals;
    const char *csv_path, *focus_path;
    char currency[4];
    struct focus_heading heading;
    struct inventory inventory;
    struct live_bill live;
    struct bill *bill;
};

static const char *parse_period(const char *text, void *target)
{
    return period_parse(text, target)
               ? NULL
               : "use a month, a day or a time in UTC, like 2026-11, 2026-11-05 or "
                 "2026-11-05T14:00Z";
}

static const char *parse_currency(const char *text, void *target)
{
    char *code = target;
    size_t length = 0;
    for (; length < 3 && isalpha((unsigned char)text[length]); length++)
        code[length] = (char)toupper((unsigned char)text[length]);
    return length == 3 && !text[length] ? NULL : "use a code of three letters, like USD or EUR";
}

static void add_options(struct command_line *line, struct request *request)
{
    source_add_options(line, &request->source, &request->json);
    option_waive(line, "nodes", "CSV with a row per machine: bill this inventory, and no pool");
    option_waive(line, "tasks", "CSV with a row per VM, pod or process");
    live_bill_add_options(line, &request->live);
    option_hours(line, OPTION("hours", "HOURS", "how long to bill for (default: the period, or 1)"),
                 &request->hours_micro);
    option_custom(line, OPTION("period", "WHEN", "the month or day to bill, like 2026-11"),
                  parse_period, &request->heading.period);
    option_choice(line, OPTION("split", "HOW", "whose price a task shares"), split_names,
                  &request->split);
    option_choice(line, OPTION("idle", "HOW", "empty nodes that are not off"), idle_names,
                  &request->idle);
    option_money(line, OPTION("total", "AMOUNT", "spread this invoice in proportion to the prices"),
                 &request->invoice_micro);
    option_choice(line, OPTION("by", "WHAT", "a line for each"), detail_names, &request->detail);
    option_count(line,
                 OPTION("decimals", "N",
                        "digits after the point (default: 2, or more for small sums; 6 with --json "
                        "or --focus)"),
                 0, MAX_BILL_DECIMALS, &request->decimals);
    option_text(line, OPTION("csv", "FILE", "write the lines for a spreadsheet"),
                &request->csv_path);
    option_text(line, OPTION("focus", "FILE", "write the charges as FOCUS 1.2 and 1.3"),
                &request->focus_path);
    option_custom(line, OPTION("currency", "CODE", "of the prices, for --focus (default: USD)"),
                  parse_currency, request->currency);
    option_text(line, OPTION("provider", "NAME", "who sends the bill, for --focus"),
                &request->heading.provider);
    option_text(line, OPTION("account", "NAME", "the billing account, for --focus"),
                &request->heading.account);
}

/* Without --period, the hours are those up to the last full one. */
static void settle_period(struct request *request, const struct command_line *line)
{
    struct period *period = &request->heading.period;
    const bool has_period = option_given(line, "period");
    if (has_period && !option_given(line, "hours"))
        request->hours_micro = (period->end - period->start) / HOUR_SECONDS * HOUR_MICRO;
    const time_t seconds = (request->hours_micro * HOUR_SECONDS + HOUR_MICRO - 1) / HOUR_MICRO;
    if (!has_period)
        period->start = time(NULL) / HOUR_SECONDS * HOUR_SECONDS - seconds;
    period->end = period->start + seconds;
}

static bool check_name(const char *option, const char *name, struct error *error)
{
    return text_is_name(name) ||
           error_set(error, ERROR_INPUT, "--%s: %s is not printable text of at most %d bytes",
                     option, text_quoted(name).text, MAX_NAME_BYTES);
}

static bool check_file(const struct request *request, const char *option, const char *path,
                       struct error *error)
{
    const char *const inputs[] = {request->source.nodes_path, request->source.tasks_path, NULL};
    if (!path || output_file_check(path, inputs, error))
        return true;
    error_prefix(error, "--%s", option);
    return false;
}

/* Neither need exist yet. */
static bool are_one_file(const char *first, const char *second, struct arena *arena)
{
    struct stat a, b;
    return strcmp(basename(arena_text(arena, first)), basename(arena_text(arena, second))) == 0 &&
           (stat(dirname(arena_text(arena, first)), &a) == 0 &&
                    stat(dirname(arena_text(arena, second)), &b) == 0
                ? a.st_dev == b.st_dev && a.st_ino == b.st_ino
                : strcmp(first, second) == 0);
}

static bool check_request(const struct request *request, struct arena *arena, struct error *error)
{
    if (request->csv_path && request->focus_path &&
        are_one_file(request->csv_path, request->focus_path, arena))
        return error_set(error, ERROR_INPUT, "--csv and --focus name one file; give each its own");
    return check_name("provider", request->heading.provider, error) &&
           check_name("account", request->heading.account, error) &&
           check_file(request, "csv", request->csv_path, error) &&
           check_file(request, "focus", request->focus_path, error);
}

static unsigned choose_decimals(const struct request *request, const struct command_line *line,
                                size_t row_count)
{
    if (option_given(line, "decimals"))
        return (unsigned)request->decimals;
    return request->json || request->focus_path
               ? MAX_BILL_DECIMALS
               : bill_readable_decimals(request->bill, request->invoice_micro, row_count);
}

static bool check_settlement(const struct request *request, enum settlement settlement,
                             struct error *error)
{
    switch (settlement) {
    case SETTLED: break;
    case SETTLEMENT_TOO_LARGE:
        return error_set(error, ERROR_INPUT,
                         "the total passes the limit of 15 digits; bill for fewer %s",
                         request->source.nodes_path ? "--hours" : "days");
    case SETTLEMENT_TOO_FINE:
        return error_set(error, ERROR_INPUT,
                         "--total: %s has more decimals than the bill; raise --decimals",
                         money_text(request->invoice_micro).text);
    case SETTLEMENT_NO_COST:
        return error_set(error, ERROR_INPUT,
                         "--total: no node of %s that is billed has a price above 0, so there is "
                         "nothing to spread it by",
                         request->source.nodes_path);
    }
    return true;
}

static void print_inventory_notes(const struct request *request, struct command_line *line)
{
    const struct cluster *cluster = &request->inventory.cluster;
    const size_t unplaced_count = request->bill->unbilled.count;
    if (unplaced_count)
        terminal_note(arena_format(&line->arena, "%zu of %zu tasks have no node, and pay nothing",
                                   unplaced_count, cluster->task_count));
    if (request->focus_path && !option_given(line, "period"))
        terminal_note(arena_format(&line->arena,
                                   "the FOCUS file covers %s to %s; --period changes that",
                                   time_text(request->heading.period.start).text,
                                   time_text(request->heading.period.end).text));
}

static void print_csv(FILE *file, const void *content)
{
    const struct request *request = content;
    bill_print_csv(file, request->bill, request->detail);
}

static void print_focus(FILE *file, const void *content)
{
    const struct request *request = content;
    focus_print(file, request->bill, &request->heading);
}

static bool report(struct request *request, const struct command_line *line, struct error *error)
{
    if (request->focus_path && !option_given(line, "currency"))
        terminal_note("the FOCUS file says that the prices are in USD; --currency changes that");
    if ((request->csv_path && !output_file_write(request->csv_path, print_csv, request, error)) ||
        (request->focus_path &&
         !output_file_write(request->focus_path, print_focus, request, error)))
        return false;
    json_t *document = document_new();
    document_set(document, "options",
                 json_pack("{ss ss}", "split", split_names[request->split], "idle",
                           idle_names[request->idle]));
    document_set(document, "hours", document_money(request->hours_micro));
    bill_describe(document, request->bill, request->detail);
    if (request->live.billing.session)
        live_bill_describe(&request->live, document);
    document_print(document, request->json, bill_table_print);
    json_decref(document);
    return true;
}

static bool bill_inventory(struct request *request, struct command_line *line, struct error *error)
{
    const char *stray = live_bill_option_given(line);
    if (stray)
        return error_set(error, ERROR_INPUT,
                         "--%s: is for a running pool, so it cannot go with --nodes or --tasks",
                         stray);
    if (!request->source.nodes_path || !request->source.tasks_path)
        return error_set(error, ERROR_INPUT,
                         "--%s is required, or else --config for a running pool; see `colloc bill "
                         "--help`",
                         request->source.nodes_path ? "tasks" : "nodes");
    settle_period(request, line);
    struct cluster *cluster = &request->inventory.cluster;
    struct bill bill = {0};
    request->bill = &bill;
    bool done = source_load(&request->source, &request->inventory, error);
    if (done) {
        cluster_weigh(cluster, WEIGHT_SUM);
        const struct bill_terms terms = {request->hours_micro, request->split, request->idle};
        bill = bill_of_inventory(&request->inventory, terms);
        const unsigned decimals = choose_decimals(request, line, cluster->task_count);
        done =
            check_settlement(request, bill_settle(&bill, request->invoice_micro, decimals), error);
    }
    if (done) {
        print_inventory_notes(request, line);
        done = report(request, line, error);
    }
    request->bill = NULL;
    bill_free(&bill);
    inventory_free(&request->inventory);
    return done;
}

static bool check_live_request(const struct request *request, const struct command_line *line,
                               struct error *error)
{
    static const char *const names[] = {"hours",     "split",      "idle",    "total",
                                        "resources", "overcommit", "reserve", "max-fill"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (option_given(line, names[i]))
            return error_set(error, ERROR_INPUT,
                             "--%s needs --nodes and --tasks; a running pool is billed as its "
                             "ledgers say, for --from and --to",
                             names[i]);
    VEC_EACH(database, &request->live.databases) {
        const char *const inputs[] = {*database, NULL};
        if ((request->csv_path && !output_file_check(request->csv_path, inputs, error)) ||
            (request->focus_path && !output_file_check(request->focus_path, inputs, error)))
            return false;
    }
    return true;
}

static bool bill_pool(struct request *request, struct command_line *line, struct error *error)
{
    struct period *period = &request->heading.period;
    struct billing *billing = &request->live.billing;
    if (!check_live_request(request, line, error) ||
        !live_bill_gather(&request->live, line, period, error))
        return false;
    request->bill = &billing->bill;
    request->idle = IDLE_OMIT;
    request->hours_micro = (period->end - period->start) * HOUR_MICRO / HOUR_SECONDS;
    const size_t row_count =
        request->detail == BILL_BY_TASK ? billing->line_positions.count : billing->tenures.count;
    const enum settlement settlement =
        bill_settle_accrued(request->bill, billing->openings.items, billing->openings.count,
                            choose_decimals(request, line, row_count));
    return check_settlement(request, settlement, error) && report(request, line, error) &&
           live_bill_check(&request->live, error);
}

static bool is_for_pool(const struct request *request, const struct command_line *line)
{
    return !request->source.nodes_path && !request->source.tasks_path &&
           (live_bill_option_given(line) || config_locate(NULL, &(struct error){0}));
}

bool command_bill(struct command_line *line, struct error *error)
{
    struct request request = {.source.keeps_oversized = true,
                              .hours_micro = HOUR_MICRO,
                              .invoice_micro = NO_INVOICE,
                              .decimals = UINT64_MAX,
                              .currency = "USD",
                              .heading = {.provider = "colloc", .account = "pool"}};
    request.heading.currency = request.currency;
    add_options(line, &request);
    const bool done = options_parse(line, error) && check_request(&request, &line->arena, error) &&
                      (is_for_pool(&request, line) ? bill_pool(&request, line, error)
                                                   : bill_inventory(&request, line, error));
    live_bill_free(&request.live);
    return done;
}
