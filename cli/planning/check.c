/* colloc check */
#include "formats/check/check.h"

#include "base/text.h"
#include "cli/commands.h"
#include "cli/planning/failure_domains.h"
#include "cli/source.h"
#include "cli/table.h"
#include "planner/failover_lp.h"

enum { MOST_SHOWN = 10 };

#define DOES_NOT_HOLD "the plan no longer holds, so plan again: "

struct request {
    const char *folder;
    struct inventory_source source;
    bool json;
    struct saved_result saved;
    struct inventory fresh;
};

/* With the plan's resources and margins, but for those that are given anew. */
static bool load_fresh(struct request *request, struct error *error)
{
    const struct inventory_source *planned = &request->saved.source;
    struct inventory_source *source = &request->source;
    source->resources = source->resources ? source->resources : planned->resources;
    source->overcommit = source->overcommit ? source->overcommit : planned->overcommit;
    source->reserve = source->reserve ? source->reserve : planned->reserve;
    source->max_fill = source->max_fill ? source->max_fill : planned->max_fill;
    if (source_load(source, &request->fresh, error))
        return true;
    if (strncmp(error->message, "--", 2) == 0)
        error_prefix(error, "with the plan's options");
    return false;
}

/* Without its zones, a plan for the loss of a zone would pass as one for the loss of a node. */
static bool check_zones(const struct request *request, struct error *error)
{
    if (!request->saved.failover.is_by_zone || !request->saved.failover.is_safe)
        return true;
    struct lineup lineup = lineup_of(&request->fresh);
    const bool has_zones = domain_check_zones(&lineup, request->source.nodes_path, error);
    lineup_free(&lineup);
    if (!has_zones)
        error_prefix(error, "with the plan's options");
    return has_zones;
}

static void add_failures(struct table *table, const json_t *document)
{
    const json_t *failed = json_object_get(document, "failed_step");
    if (json_is_object(failed)) {
        table_cell(table, "Step %s fails", figure_of(failed, "step").text);
        table_cell(table, "%s to %s: %s", text_of(failed, "task"), text_of(failed, "to"),
                   text_of(failed, "reason"));
    }
    const json_t *stranded = json_object_get(document, "stranded_tasks");
    for (size_t i = 0; i < MIN(json_array_size(stranded), MOST_SHOWN); i++) {
        const json_t *entry = json_array_get(stranded, i);
        table_cell(table, "%s", i ? "" : "Not emptied");
        table_cell(table, "%s keeps %s, which %s", text_of(entry, "node"), text_of(entry, "task"),
                   json_is_true(json_object_get(entry, "new")) ? "is new" : "has moved there");
    }
    if (json_array_size(stranded) > MOST_SHOWN) {
        table_cell(table, "%s", "");
        table_cell(table, "and others, %s in all", figure_of(document, "tasks_stranded").text);
    }
    const json_t *broken = json_object_get(document, "broken_rules");
    for (size_t i = 0; i < MIN(json_array_size(broken), MOST_SHOWN); i++) {
        const json_t *entry = json_array_get(broken, i);
        table_cell(table, "%s", i ? "" : "Broken at the end");
        table_cell(table, "%s %s", text_of(entry, "task"), text_of(entry, "rule"));
    }
}

static void print_table(const json_t *document)
{
    const bool holds = json_is_true(json_object_get(document, "holds"));
    const bool is_over = count_of(document, "steps_left") == 0;
    struct table table = {"ll"};
    table_cell(&table, "The plan");
    table_cell(&table, "%s",
               !holds    ? "no longer holds"
               : is_over ? "holds, and nothing is left to do"
                         : "holds");
    table_cell(&table, "Steps");
    table_cell(&table, "%s left, %s done, %s of tasks that are gone",
               figure_of(document, "steps_left").text, figure_of(document, "steps_done").text,
               figure_of(document, "steps_moot").text);
    table_cell(&table, "Tasks");
    table_cell(&table, "%s new, %s gone, %s re-created under new names",
               figure_of(document, "tasks_new").text, figure_of(document, "tasks_gone").text,
               figure_of(document, "tasks_recreated").text);
    if (holds) {
        table_cell(&table, "Cost an hour");
        table_cell(&table, "%s -> %s", figure_of(document, "cost_before").text,
                   figure_of(document, "cost").text);
    }
    const json_t *failover = json_object_get(document, "failover");
    if (json_is_object(failover)) {
        table_cell(&table, "Failover");
        table_cell(&table, "%s",
                   domain_verdict_text(&table.arena, failover, text_of(failover, "domain")));
    }
    add_failures(&table, document);
    table_print(&table);
}

static bool check_answer(const json_t *document, struct error *error)
{
    const json_t *failed = json_object_get(document, "failed_step");
    if (json_is_object(failed))
        return error_set(error, ERROR_ANSWER_IS_NO, DOES_NOT_HOLD "step %s, of task %s, fails: %s",
                         figure_of(failed, "step").text, text_quoted(text_of(failed, "task")).text,
                         text_of(failed, "reason"));
    const json_t *stranded = json_array_get(json_object_get(document, "stranded_tasks"), 0);
    if (stranded)
        return error_set(error, ERROR_ANSWER_IS_NO,
                         DOES_NOT_HOLD
                         "node %s is to be released, but no step moves task %s off it",
                         text_quoted(text_of(stranded, "node")).text,
                         text_quoted(text_of(stranded, "task")).text);
    size_t i;
    const json_t *broken;
    json_array_foreach(json_object_get(document, "broken_rules"), i, broken)
    {
        if (json_is_true(json_object_get(broken, "by_plan")))
            return error_set(error, ERROR_ANSWER_IS_NO, DOES_NOT_HOLD "at its end, task %s %s",
                             text_quoted(text_of(broken, "task")).text, text_of(broken, "rule"));
    }
    const json_t *failover = json_object_get(document, "failover");
    if (!json_is_object(failover) || domain_is_safe(failover))
        return true;
    struct arena arena = {0};
    error_format(error, ERROR_ANSWER_IS_NO, DOES_NOT_HOLD "at its end, %s",
                 domain_danger_text(&arena, failover));
    arena_free(&arena);
    return false;
}

bool command_check(struct command_line *line, struct error *error)
{
    struct request request = {.source.keeps_oversized = true};
    option_operand(line, "DIR", &request.folder);
    source_add_options(line, &request.source, &request.json);
    bool done = options_parse(line, error) &&
                saved_plan_read(&request.saved, request.folder, error) &&
                load_fresh(&request, error) && check_zones(&request, error);
    if (done) {
        json_t *document = check_document(&request.saved, &request.fresh, failover_lp_refutes);
        document_print(document, request.json, print_table);
        done = check_answer(document, error);
        json_decref(document);
    }
    inventory_free(&request.fresh);
    saved_result_free(&request.saved);
    return done;
}
