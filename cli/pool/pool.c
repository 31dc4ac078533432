#include "cli/pool/pool.h"

#include <math.h>

#include "cli/table.h"
#include "cli/terminal.h"
#include "formats/document.h"
#include "formats/quantity.h"
#include "host/session/fork.h"

void pool_add_options(struct command_line *line, struct pool_command *command)
{
    command->timeout_seconds = 2;
    option_text(
        line,
        OPTION("config", "FILE", "your INI file (default: $COLLOC_CONFIG, or the installed one)"),
        &command->config_option);
    option_seconds(line, OPTION("timeout", "SECONDS", "after which a member counts as silent"),
                   &command->timeout_seconds);
    option_json(line, &command->as_json);
}

static void print_notes(struct session *session)
{
    fflush(stdout);
    VEC_EACH(note, &session->notes)
        terminal_note(*note);
    session->notes.count = 0;
}

bool pool_run(struct pool_command *command, pool_work *work, void *context, struct error *error)
{
    const char *path = command->is_for_tenant
                           ? config_locate_for(WIRE__ROLE__TENANT, command->config_option, error)
                           : config_locate(command->config_option, error);
    if (!path)
        return false;
    command->document = document_new();
    const uint64_t patience_ms = (uint64_t)ceil(command->timeout_seconds * 1000);
    const bool done =
        session_open(&command->session, path, patience_ms, error) && work(command, context, error);
    print_notes(&command->session);
    session_close(&command->session);
    json_decref(command->document);
    return done;
}

void pool_print(struct pool_command *command, void (*print_table)(const json_t *))
{
    print_notes(&command->session);
    document_print(command->document, command->as_json, print_table);
}

bool pool_publish(struct pool_command *command, enum reach reach,
                  void (*print_table)(const json_t *), struct error *error)
{
    if (!tidings_publish(&command->session, reach, error))
        return false;
    session_release(&command->session);
    tidings_describe(&command->session, command->document);
    pool_print(command, print_table);
    return true;
}

static void print_names(const json_t *nodes, const char *key, const char *heading)
{
    const json_t *names = json_object_get(nodes, key);
    for (size_t i = 0; i < json_array_size(names); i++)
        printf("%s%s", i ? ", " : heading, json_string_value(json_array_get(names, i)));
    if (json_array_size(names))
        puts(".");
}

void pool_print_publication(const json_t *document)
{
    const json_t *nodes = json_object_get(document, "nodes");
    printf("Charter %s is on %s of %s nodes", figure_of(document, "charter").text,
           figure_of(nodes, "holding").text, figure_of(nodes, "count").text);
    if (count_of(nodes, "unasked"))
        printf("; gossip takes it to the %s that were not asked", figure_of(nodes, "unasked").text);
    puts(".");
    print_names(nodes, "behind", "Not yet on: ");
    print_names(nodes, "forked", "On a rival charter: ");
    print_names(nodes, "off", "Off, and will get it when started: ");
    print_names(nodes, "silent", "Silent, and may not have it: ");
}

void pool_print_pause(const json_t *document)
{
    if (json_is_true(json_object_get(document, "paused")))
        puts("Moves for gain are paused, until an administrator runs `colloc resume`.");
}

bool pool_check_publication(struct pool_command *command, enum reach reach, struct error *error)
{
    const json_t *nodes = json_object_get(command->document, "nodes");
    if (!fork_check(&command->session, error))
        return false;
    if (command->session.charter->nodes.count && !count_of(nodes, "holding"))
        return error_set(error, ERROR_ANSWER_IS_NO,
                         "the charter reached no node: they are down or out of reach, or this "
                         "administrator was removed. It is kept, and `colloc charter --publish` "
                         "tries again");
    return reach == REACH_FEW || !json_array_size(json_object_get(nodes, "behind")) ||
           error_set(error, ERROR_ANSWER_IS_NO,
                     "some nodes answer, but have not taken the charter; see their logs");
}

const char *pool_quantity_text(struct arena *arena, const json_t *number)
{
    const int64_t milli = json_is_integer(number) ? json_integer_value(number) * 1000
                                                  : llround(json_number_value(number) * 1000);
    return arena_text(arena, quantity_text(milli).text);
}

const char *pool_amounts_text(struct arena *arena, const json_t *amounts)
{
    const char *text = "", *name;
    const json_t *number;
    json_object_foreach((json_t *)amounts, name, number)
    {
        text = arena_format(arena, "%s%s%s=%s", text, *text ? "," : "", name,
                            pool_quantity_text(arena, number));
    }
    return *text ? text : "-";
}

const char *pool_holding_text(struct arena *arena, const json_t *member)
{
    if (!json_object_get(member, "charter"))
        return json_is_true(json_object_get(member, "silent")) ? "silent" : "-";
    return arena_format(arena, "%s%s", figure_of(member, "charter").text,
                        json_is_true(json_object_get(member, "forked")) ? " (rival)" : "");
}

static bool any_has_command(const json_t *tasks)
{
    for (size_t i = 0; i < json_array_size(tasks); i++)
        if (json_object_get(json_array_get(tasks, i), "command"))
            return true;
    return false;
}

/* Of a workload that is placed, what matters is whether it runs. */
static const char *standing_text(const json_t *task)
{
    const char *standing = text_of(task, "standing"), *state = text_of(task, "state");
    return *state && strcmp(standing, "placed") == 0 ? state : standing;
}

void pool_print_tasks(const json_t *document)
{
    const json_t *tasks = json_object_get(document, "tasks");
    const bool has_workloads = any_has_command(tasks);
    struct table table = {has_workloads ? "lllrlrl" : "lllrl", .has_heading = true};
    table_headings(&table, (const char *[]){"task", "standing", "node", "pays", "demand",
                                            "restarts", "last end"});
    for (size_t i = 0; i < json_array_size(tasks); i++) {
        const json_t *task = json_array_get(tasks, i), *end = json_object_get(task, "last_end");
        const char *node = text_of(task, "node"), *reason = text_of(task, "reason");
        table_cell(&table, "%s", text_of(task, "name"));
        table_cell(&table, "%s%s%s", standing_text(task), *reason ? ": " : "", reason);
        table_cell(&table, "%s", *node ? node : "-");
        table_cell(&table, "%s", figure_of(task, "pays").text);
        table_cell(&table, "%s", pool_amounts_text(&table.arena, json_object_get(task, "demand")));
        if (!has_workloads)
            continue;
        table_cell(&table, "%s",
                   json_object_get(task, "service") ? figure_of(task, "restarts").text : "-");
        table_cell(&table, "%s", json_is_object(end) ? text_of(end, "text") : "-");
    }
    table_print(&table);
}
