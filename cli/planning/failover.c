/* colloc failover */
#include <inttypes.h>
#include <math.h>

#include "base/clock.h"
#include "cli/commands.h"
#include "cli/mend.h"
#include "cli/planning/failure_domains.h"
#include "cli/source.h"
#include "cli/table.h"
#include "cli/terminal.h"
#include "formats/document.h"
#include "formats/failover_lineup.h"
#include "formats/failover_result.h"
#include "formats/quantity.h"
#include "planner/failover_lp.h"

#define LARGEST_PROVED UINT64_MAX

/* The rest are in the JSON. */
enum { MOST_SHOWN = 8 };

static const double work_per_second = 1e9, most_effort_seconds = 1e9;

/* In a large cluster, the search for the most failures uses all that it is given. */
static const double check_effort_seconds = 30, level_effort_seconds = 5;

struct request {
    struct inventory_source source;
    bool json;
    uint64_t failures;
    unsigned domain;
    double effort_seconds;
};

static const char *counted(struct arena *arena, size_t count, const char *noun)
{
    return arena_format(arena, "%zu %s%s", count, noun, count == 1 ? "" : "s");
}

/* Of names, or of tasks with their nodes. */
static const char *listed(struct arena *arena, const json_t *list)
{
    const size_t count = json_array_size(list);
    const char *text = "";
    for (size_t i = 0; i < MIN(count, MOST_SHOWN); i++) {
        const json_t *entry = json_array_get(list, i);
        text = arena_format(
            arena, "%s%s%s", text, i ? ", " : "",
            json_is_string(entry)
                ? json_string_value(entry)
                : arena_format(arena, "%s on %s", text_of(entry, "task"), text_of(entry, "node")));
    }
    return count > MOST_SHOWN
               ? arena_format(arena, "%s and %zu more in --json", text, count - MOST_SHOWN)
               : text;
}

static const char *proof_text(struct arena *arena, const json_t *answer)
{
    static const char *const texts[] = {
        [FAILOVER_UNPROVED] = "none within the effort allowed",
        [FAILOVER_BY_BOUND] = "wherever the others restart, each task still finds a node",
        [FAILOVER_BY_SPARES] = "each load that is hard to place fits whole on enough other nodes",
        [FAILOVER_BY_PLANS] = "every failure is covered by a restart plan",
        [FAILOVER_BY_ROOM] = "the tasks demand more than the room that they can use",
        [FAILOVER_BY_REFUSAL] = "every node that is left refuses one of the tasks",
        [FAILOVER_BY_SEARCH] = "a search ruled out every restart plan",
        [FAILOVER_BY_LP] = "not even fractions of restart plans cover the tasks",
    };
    enum failover_proof proof = COUNT_OF(texts) - 1;
    while (proof && strcmp(failover_proof_name(proof), text_of(answer, "proof")) != 0)
        proof--;
    return proof == FAILOVER_BY_PLANS ? arena_format(arena, "%s (%zu made)", texts[proof],
                                                     count_of(answer, "restart_plans"))
                                      : texts[proof];
}

/* Only amounts of bytes get large, and what is left of a real node's is never a round number. */
static const char *amount_text(struct arena *arena, double amount)
{
    const bool is_gibi = amount >= 1 << 30;
    if (amount >= 1 << 26)
        return arena_format(arena, "%.1f%s", amount / (is_gibi ? 1 << 30 : 1 << 20),
                            is_gibi ? "Gi" : "Mi");
    return arena_text(arena, quantity_text(llround(amount * 1000)).text);
}

static const char *room_text(struct arena *arena, json_t *room)
{
    const char *text = "", *resource = NULL;
    const json_t *amount = NULL;
    json_object_foreach(room, resource, amount)
    {
        const double left = json_number_value(amount);
        text = arena_format(arena, "%s%s%s %s%s", text, *text ? ", " : "", resource,
                            left < 0 ? "short by " : "", amount_text(arena, fabs(left)));
    }
    return text;
}

static void add_row(struct table *table, const char *heading, const char *text)
{
    if (!*text)
        return;
    table_cell(table, "%s", heading);
    table_cell(table, "%s", text);
}

static void print_answer(const json_t *answer, const char *domain)
{
    struct table table = {.alignment = "ll"};
    struct arena *arena = &table.arena;
    const json_t *worst = json_object_get(answer, "worst_failure");
    const json_t *stranded = json_object_get(answer, "stranded_tasks");
    add_row(&table, "Verdict", domain_verdict_text(arena, answer, domain));
    add_row(&table, "Proof", proof_text(arena, answer));
    add_row(&table,
            json_array_size(stranded) ? "Failed nodes"
            : domain_is_safe(answer)  ? "Worst failure"
                                      : "Not settled",
            listed(arena, json_object_get(worst, "nodes")));
    add_row(&table, "Zones", listed(arena, json_object_get(worst, "zones")));
    add_row(&table, "To restart", counted(arena, count_of(worst, "restarts"), "task"));
    add_row(&table, "Room left", room_text(arena, json_object_get(worst, "room_left")));
    for (size_t i = 0; i < MIN(json_array_size(stranded), MOST_SHOWN); i++) {
        const json_t *entry = json_array_get(stranded, i);
        add_row(&table, i ? "" : "Stranded",
                arena_format(arena, "%s from %s: %s", text_of(entry, "task"),
                             text_of(entry, "node"), text_of(entry, "reason")));
    }
    if (json_array_size(stranded) > MOST_SHOWN)
        add_row(
            &table, "",
            arena_format(arena, "and %zu more in --json", json_array_size(stranded) - MOST_SHOWN));
    table_print(&table);
}

static void print_document(const json_t *document)
{
    const char *domain = text_of(json_object_get(document, "options"), "domain");
    const json_t *next = json_object_get(document, "next");
    print_answer(document, domain);
    if (json_is_object(next)) {
        putchar('\n');
        print_answer(next, domain);
    }
    struct arena arena = {0};
    const char *pinned = listed(&arena, json_object_get(document, "pinned_tasks"));
    if (*pinned)
        printf("\nPinned, and lost with their nodes: %s\n", pinned);
    arena_free(&arena);
}

static void describe_check(json_t *document, const struct inventory *inventory,
                           const struct failover_question *question)
{
    struct failover_answer answer = failover_check(question);
    failover_describe(document, inventory, question, &answer);
    failover_answer_free(&answer);
}

/* The verdict is for the largest number that is proved, or else for one failure. */
static void describe_level(json_t *document, const struct inventory *inventory,
                           struct failover_question question)
{
    struct failover_level level = failover_level(&question);
    question.failures = MAX(level.failures, 1);
    failover_describe(document, inventory, &question, level.failures ? &level.held : &level.beyond);
    document_set(document, "max_failures", document_count(level.failures));
    json_t *next = json_null();
    if (level.failures && level.beyond.work) {
        next = alloc_require(json_object());
        question.failures++;
        failover_describe(next, inventory, &question, &level.beyond);
    }
    document_set(document, "next", next);
    failover_level_free(&level);
}

static size_t note_unplaced(const struct inventory *inventory)
{
    size_t count = 0;
    for (size_t t = 0; t < inventory->cluster.task_count; t++)
        count += inventory->cluster.homes[t] == NO_NODE;
    struct arena arena = {0};
    if (count)
        terminal_note(arena_format(&arena, "%s: tasks with no node are left out (%s)",
                                   inventory->tasks_path, counted(&arena, count, "task")));
    arena_free(&arena);
    return count;
}

static bool check_verdict(const json_t *document, struct error *error)
{
    if (domain_is_safe(document))
        return true;
    if (!json_array_size(json_object_get(document, "stranded_tasks")))
        return error_set(error, ERROR_ANSWER_IS_NO,
                         "neither safe nor unsafe was proved; a larger --effort may settle it");
    struct arena arena = {0};
    error_format(error, ERROR_ANSWER_IS_NO, "not safe: %s", domain_danger_text(&arena, document));
    arena_free(&arena);
    return false;
}

static bool answer(const struct request *request, const struct inventory *inventory,
                   const struct lineup *lineup, double started_seconds, struct error *error)
{
    const bool seeks_level = request->failures == LARGEST_PROVED;
    const struct failover_question question = {
        .nodes = lineup->nodes,
        .node_count = lineup->node_count,
        .domains = request->domain == DOMAIN_ZONE ? lineup->zones : NULL,
        .together = inventory->cluster.together,
        .failures = (uint32_t)MIN(request->failures, MAX_NODES),
        .work_budget =
            (uint64_t)(fmin(request->effort_seconds, most_effort_seconds) * work_per_second),
        .refuter = failover_lp_refutes};
    json_t *options = source_describe(&request->source, inventory);
    document_set(options, "failures",
                 seeks_level ? json_null() : document_count(request->failures));
    document_set(options, "domain", json_string(domain_name(request->domain)));
    document_set(options, "effort", document_seconds(request->effort_seconds));
    json_t *document = document_new();
    document_set(document, "options", options);
    document_set(document, "nodes", document_count(lineup->node_count));
    document_set(document, "tasks", document_count(inventory->cluster.task_count));
    document_set(document, "tasks_unplaced", document_count(note_unplaced(inventory)));
    document_set(document, "broken_rules_before", document_count(mend_report(inventory)));
    if (seeks_level)
        describe_level(document, inventory, question);
    else
        describe_check(document, inventory, &question);
    document_set(document, "pinned_tasks", failover_list_pinned(inventory, &question));
    document_set(document, "seconds", document_seconds(clock_now_seconds() - started_seconds));
    document_print(document, request->json, print_document);
    const bool is_safe = check_verdict(document, error);
    json_decref(document);
    return is_safe;
}

bool command_failover(struct command_line *line, struct error *error)
{
    const double started_seconds = clock_now_seconds();
    struct request request = {.source.keeps_oversized = true, .failures = LARGEST_PROVED};
    source_add_options(line, &request.source, &request.json);
    option_count(line, OPTION("failures", "K", "how many fail at once (default: find the most)"), 0,
                 MAX_NODES, &request.failures);
    domain_add_option(line, &request.domain);
    option_seconds(line,
                   OPTION("effort", "SECONDS",
                          "of work before giving up (default: 30, or 5 to find the most)"),
                   &request.effort_seconds);
    struct inventory inventory = {0};
    bool done = options_parse(line, error) && source_load(&request.source, &inventory, error);
    if (!option_given(line, "effort"))
        request.effort_seconds =
            request.failures == LARGEST_PROVED ? level_effort_seconds : check_effort_seconds;
    if (done) {
        struct lineup lineup = lineup_of(&inventory);
        done = (request.domain != DOMAIN_ZONE ||
                domain_check_zones(&lineup, request.source.nodes_path, error)) &&
               answer(&request, &inventory, &lineup, started_seconds, error);
        lineup_free(&lineup);
    }
    inventory_free(&inventory);
    return done;
}
