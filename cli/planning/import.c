/* colloc import */
#include "formats/import/import.h"

#include <stdio.h>

#include "base/numbers.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/table.h"

enum { NAMES_SHOWN = 3, REASONS_SHOWN = 20 };

/* A switch that one format or more have. */
struct choice {
    const char *name;
    bool is_on;
    struct choice *next;
};

static bool has_switch(const struct import_format *format, const char *name)
{
    for (size_t i = 0; i < MAX_IMPORT_SWITCHES && format->switches[i].name; i++)
        if (strcmp(format->switches[i].name, name) == 0)
            return true;
    return false;
}

/* The formats that have the switch, or all of them if it is NULL. */
static const char *format_names(struct arena *arena, const char *switch_name)
{
    const char *names = "";
    const struct import_format *format;
    for (size_t f = 0; (format = import_format_at(f)); f++)
        if (!switch_name || has_switch(format, switch_name))
            names = arena_format(arena, "%s%s%s", names, *names ? ", " : "", format->name);
    return names;
}

static const char *tenant_help(struct arena *arena)
{
    const char *help = "what names a task's tenant; the first is the default";
    const struct import_format *format;
    for (size_t f = 0; (format = import_format_at(f)); f++) {
        help = arena_format(arena, "%s. For %s:", help, format->name);
        for (size_t i = 0; i < MAX_TENANT_SOURCES && format->tenant_sources[i]; i++)
            help = arena_format(arena, "%s%s %s", help, i ? "," : "", format->tenant_sources[i]);
    }
    return help;
}

static struct choice *declare_switch(struct command_line *line, struct choice *choices,
                                     const struct import_switch *wanted)
{
    for (const struct choice *choice = choices; choice; choice = choice->next)
        if (strcmp(choice->name, wanted->name) == 0)
            return choices;
    struct arena *arena = &line->arena;
    struct choice *choice = arena_alloc(arena, 1, sizeof *choice);
    *choice = (struct choice){wanted->name, false, choices};
    option_switch(line, wanted->name,
                  arena_format(arena, "%s (%s)", wanted->help, format_names(arena, wanted->name)),
                  &choice->is_on);
    return choice;
}

static struct choice *declare_switches(struct command_line *line)
{
    struct choice *choices = NULL;
    const struct import_format *format;
    for (size_t f = 0; (format = import_format_at(f)); f++)
        for (size_t i = 0; i < MAX_IMPORT_SWITCHES && format->switches[i].name; i++)
            choices = declare_switch(line, choices, &format->switches[i]);
    return choices;
}

static bool take_switches(struct command_line *line, const struct choice *choices,
                          struct import_request *request, struct error *error)
{
    const char **names = arena_alloc(&line->arena, MAX_IMPORT_SWITCHES + 1, sizeof *names);
    request->switches = names;
    for (const struct choice *choice = choices; choice; choice = choice->next) {
        if (!choice->is_on)
            continue;
        if (!has_switch(request->format, choice->name))
            return error_set(error, ERROR_INPUT, "--%s: is only for %s", choice->name,
                             format_names(&line->arena, choice->name));
        *names++ = choice->name;
    }
    return true;
}

static const char *format_name_at(size_t position)
{
    const struct import_format *format = import_format_at(position);
    return format ? format->name : NULL;
}

static bool parse_request(struct command_line *line, struct import_request *request, bool *json,
                          struct error *error)
{
    option_operands(line, "FORMAT FILE...");
    line->operand_choices = choices_from(line, format_name_at);
    option_text(line, REQUIRED_OPTION("out", "DIR", "where nodes.csv and tasks.csv go"),
                &request->folder);
    option_text(line, OPTION("prices", "FILE", "a CSV file of prices, by node or instance type"),
                &request->prices_path);
    option_text(line, OPTION("tenant-from", "SOURCE", tenant_help(&line->arena)),
                &request->tenant_from);
    const struct choice *choices = declare_switches(line);
    option_json(line, json);
    if (!options_parse(line, error))
        return false;

    request->format = import_format_named(line->operands.items[0]);
    if (!request->format)
        return error_set(error, ERROR_INPUT, "%s is not a format; put one of these first: %s",
                         text_quoted(line->operands.items[0]).text,
                         format_names(&line->arena, NULL));
    if (line->operands.count == 1)
        return error_set(error, ERROR_INPUT,
                         "name the export's files or their folder, or - for standard input");
    vec_push(&line->operands, NULL);
    request->paths = line->operands.items + 1;
    return take_switches(line, choices, request, error);
}

/* Adds ", 3 pinned", unless there are none. */
static const char *with_count(struct arena *arena, const char *text, const json_t *object,
                              const char *key, const char *word)
{
    if (count_of(object, key) == 0)
        return text;
    return arena_format(arena, "%s, %s %s", text, figure_of(object, key).text, word);
}

static void print_counts(const json_t *document)
{
    struct table table = {"ll"};
    struct arena *arena = &table.arena;
    const char *states = "";
    for (enum node_state state = NODE_CORDONED; state <= NODE_OFF; state++)
        states = with_count(arena, states, json_object_get(document, "node_states"),
                            node_state_name(state), node_state_name(state));
    const char *tasks = with_count(arena, "", document, "tasks_pinned", "pinned");
    tasks = with_count(arena, tasks, document, "tasks_unplaced", "not placed");
    table_cell(&table, "Nodes");
    table_cell(&table, "%s%s; all of them cost %s an hour", figure_of(document, "nodes").text,
               states, figure_of(document, "price").text);
    table_cell(&table, "Tasks");
    table_cell(&table, "%s%s", figure_of(document, "tasks").text, tasks);
    table_cell(&table, "Tenants");
    table_cell(&table, "%s", figure_of(document, "tenants").text);
    table_print(&table);
}

/* Only amounts of bytes get as large as a mebibyte. */
static void amount_cell(struct table *table, const json_t *resource, const char *key)
{
    const double amount = number_of(resource, key);
    if (number_of(resource, "capacity") >= 1 << 26)
        table_cell(table, "%.1fGi", amount / (1 << 30));
    else
        table_cell(table, "%s", figure_of(resource, key).text);
}

static void print_resources(const json_t *resources)
{
    struct table table = {"lrrl", true};
    table_headings(&table, (const char *[]){"Resource", "Capacity", "Demand", "Fullest node"});
    for (size_t r = 0; r < json_array_size(resources); r++) {
        const json_t *resource = json_array_get(resources, r);
        const char *fullest = text_of(resource, "fullest_node");
        table_cell(&table, "%s", text_of(resource, "name"));
        amount_cell(&table, resource, "capacity");
        amount_cell(&table, resource, "demand");
        table_cell(&table, "%.0f%%%s%s", 100 * number_of(resource, "highest_load"),
                   *fullest ? " on " : "", fullest);
    }
    putchar('\n');
    table_print(&table);
}

static void print_remarks(const char *title, const json_t *remarks)
{
    const size_t reason_count = json_array_size(remarks);
    if (reason_count)
        printf("\n%s\n", title);
    for (size_t i = 0; i < MIN(reason_count, REASONS_SHOWN); i++) {
        const json_t *remark = json_array_get(remarks, i),
                     *names = json_object_get(remark, "names");
        const size_t count = json_array_size(names);
        printf("  %s", text_of(remark, "reason"));
        if (count)
            printf(" (%zu)\n    ", count);
        for (size_t n = 0; n < MIN(count, NAMES_SHOWN); n++)
            printf("%s%s", n ? ", " : "", json_string_value(json_array_get(names, n)));
        puts(count > NAMES_SHOWN ? ", ..." : "");
    }
    if (reason_count > REASONS_SHOWN)
        printf("  and %zu more, which --json lists\n", reason_count - REASONS_SHOWN);
}

static void print_table(const json_t *document)
{
    print_counts(document);
    print_resources(json_object_get(document, "resources"));
    print_remarks("Skipped", json_object_get(document, "skipped"));
    print_remarks("Pinned", json_object_get(document, "pinned"));
    print_remarks("Notes", json_object_get(document, "notes"));
    if (*text_of(document, "overcommit"))
        printf("\nNodes are overcommitted now; --overcommit %s matches the fullest.\n",
               text_of(document, "overcommit"));
    printf("\nNext: %s\n", text_of(document, "next"));
}

bool command_import(struct command_line *line, struct error *error)
{
    struct import_request request = {0};
    bool json = false;
    json_t *document =
        parse_request(line, &request, &json, error) ? import_run(&request, error) : NULL;
    if (!document)
        return false;
    document_print(document, json, print_table);
    json_decref(document);
    return true;
}
