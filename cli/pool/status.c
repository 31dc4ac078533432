/* colloc status */
#include "cli/commands.h"
#include "cli/pool/pool.h"
#include "cli/pool/status_power.h"
#include "cli/table.h"
#include "host/session/census.h"
#include "host/session/fork.h"
#include "host/session/readiness.h"
#include "host/session/task_document.h"

static void print_counters(const json_t *document)
{
    const json_t *members = json_object_get(document, "counters");
    struct table table = {"lllr", .has_heading = true};
    table_headings(&table, (const char *[]){"role", "name", "counter", "value"});
    for (size_t i = 0; i < json_array_size(members); i++) {
        const json_t *member = json_array_get(members, i), *value;
        json_t *values = json_object_get(member, "values");
        const char *counter;
        json_object_foreach(values, counter, value)
        {
            if (json_number_value(value) == 0)
                continue;
            table_cell(&table, "%s", text_of(member, "role"));
            table_cell(&table, "%s", text_of(member, "name"));
            table_cell(&table, "%s", counter);
            table_cell(&table, "%s", figure_of(values, counter).text);
        }
    }
    table_print(&table);
}

static void print_tenant(const json_t *document)
{
    printf("Tenant %s of pool %s pays %s an hour.\n", text_of(document, "tenant"),
           text_of(document, "pool"), figure_of(document, "pays").text);
    pool_print_pause(document);
    putchar('\n');
    pool_print_tasks(document);
}

static const char *fill_text(struct arena *arena, const json_t *node)
{
    const char *text = "", *name;
    const json_t *capacity, *used = json_object_get(node, "used");
    json_object_foreach(json_object_get(node, "capacity"), name, capacity)
    {
        text = arena_format(arena, "%s%s%s %s/%s", text, *text ? ", " : "", name,
                            pool_quantity_text(arena, json_object_get(used, name)),
                            pool_quantity_text(arena, capacity));
    }
    return *text ? text : "-";
}

static void print_nodes(const json_t *nodes)
{
    struct table table = {"llrrrl", .has_heading = true};
    table_headings(&table, (const char *[]){"node", "state", "charter", "price", "tasks", "fill"});
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        const json_t *node = json_array_get(nodes, i), *tasks = json_object_get(node, "tasks");
        table_cell(&table, "%s", text_of(node, "name"));
        table_cell(&table, "%s%s", *text_of(node, "state") ? text_of(node, "state") : "silent",
                   json_is_true(json_object_get(node, "unwell")) ? ", cannot write" : "");
        table_cell(&table, "%s", tasks ? pool_holding_text(&table.arena, node) : "-");
        table_cell(&table, "%s", figure_of(node, "price").text);
        table_cell(&table, "%s",
                   tasks ? arena_format(&table.arena, "%zu", json_array_size(tasks)) : "-");
        table_cell(&table, "%s", fill_text(&table.arena, node));
    }
    table_print(&table);
}

static void print_residents(const json_t *nodes)
{
    struct table table = {"llll", .has_heading = true};
    table_headings(&table, (const char *[]){"node", "tenant", "task", "demand"});
    for (size_t n = 0; n < json_array_size(nodes); n++) {
        const json_t *node = json_array_get(nodes, n), *tasks = json_object_get(node, "tasks");
        for (size_t i = 0; i < json_array_size(tasks); i++) {
            const json_t *task = json_array_get(tasks, i);
            const char *tenant = text_of(task, "tenant"), *name = text_of(task, "name");
            table_cell(&table, "%s", text_of(node, "name"));
            table_cell(&table, "%s", *tenant ? tenant : "-");
            table_cell(&table, "%s", *name ? name : "-");
            table_cell(&table, "%s",
                       pool_amounts_text(&table.arena, json_object_get(task, "demand")));
        }
    }
    table_print(&table);
}

static void print_names(const char *heading, const json_t *names)
{
    printf("%s: %s", heading, json_array_size(names) ? "" : "none");
    for (size_t i = 0; i < json_array_size(names); i++)
        printf("%s%s", i ? ", " : "", json_string_value(json_array_get(names, i)));
    puts(".");
}

static void print_reserve(const json_t *failover)
{
    printf("Failures to survive: %s wanted, ", figure_of(failover, "failures").text);
    if (*text_of(failover, "stale")) {
        printf("and the view is too stale to know how many are held: %s.\n",
               text_of(failover, "stale"));
        return;
    }
    printf("%s held", figure_of(failover, "failures_held").text);
    if (strcmp(text_of(failover, "verdict"), "safe") != 0) {
        struct arena arena = {0};
        printf(": %s.\nAgents do not move tasks to mend that: add a node, undo a drain, or cancel "
               "tasks",
               exposure_text(&arena, failover));
        arena_free(&arena);
    }
    puts(".");
    print_names("Kept as spares", json_object_get(failover, "spare_nodes"));
    print_names("Can be released", json_object_get(failover, "release"));
}

static void print_pool(const json_t *document)
{
    const json_t *nodes = json_object_get(document, "nodes");
    char off[64] = "";
    if (count_of(document, "nodes_off"))
        snprintf(off, sizeof off, ", %s off", figure_of(document, "nodes_off").text);
    printf("Pool %s, charter %s: %s tasks on %s of %zu nodes (%s silent%s), at %s an hour.\n",
           text_of(document, "pool"), figure_of(document, "charter").text,
           figure_of(document, "tasks").text, figure_of(document, "nodes_used").text,
           json_array_size(nodes), figure_of(document, "nodes_silent").text, off,
           figure_of(document, "cost").text);
    if (*text_of(document, "equilibrium"))
        printf("Equilibrium: %s. Waiting tasks: %s.\n", text_of(document, "equilibrium"),
               figure_of(document, "waiting").text);
    else
        puts("Equilibrium: unknown, as no coordinator answers.");
    pool_print_pause(document);
    if (count_of(document, "tasks_staying"))
        printf("Tasks that may not move for gain yet: %s.\n",
               figure_of(document, "tasks_staying").text);
    const json_t *failover = json_object_get(document, "failover");
    const json_t *power = json_object_get(document, "power");
    if (count_of(failover, "failures"))
        print_reserve(failover);
    else if (json_array_size(json_object_get(failover, "release")) && !json_is_object(power))
        print_names("Can be released", json_object_get(failover, "release"));
    if (json_is_object(power))
        status_print_power(power);
    putchar('\n');
    print_nodes(nodes);
    if (count_of(document, "tasks")) {
        putchar('\n');
        print_residents(nodes);
    }
}

static bool show_tenant(struct pool_command *command, bool shows_counters, struct error *error)
{
    struct session *session = &command->session;
    struct task_listing listing = {0};
    const bool done =
        tenancy_begin(session, "list tasks", error) &&
        (shows_counters ? tenancy_describe_counters(session, command->document, error)
                        : tenancy_list(session, &(struct task_filter){0}, &listing, error));
    if (done && !shows_counters)
        task_document_describe(session, &listing, command->document);
    if (done)
        pool_print(command, shows_counters ? print_counters : print_tenant);
    task_listing_free(&listing);
    return done;
}

static bool check_answers(struct session *session, struct error *error)
{
    return session->charter->nodes.count == 0 || tidings_reached_a_node(session) ||
           error_set(error, ERROR_RUNTIME,
                     "no node answers: they are down or out of reach, or this key is not on their "
                     "charter");
}

static bool show(struct pool_command *command, void *context, struct error *error)
{
    const bool shows_counters = *(const bool *)context;
    struct session *session = &command->session;
    if (session->config.role == WIRE__ROLE__TENANT)
        return show_tenant(command, shows_counters, error);
    if (!tidings_fetch(session, REACH_ALL, error))
        return false;
    session_release(session);
    if (shows_counters)
        census_describe_counters(session, command->document);
    else
        census_describe(session, command->document);
    pool_print(command, shows_counters ? print_counters : print_pool);
    return check_answers(session, error) && fork_check(session, error);
}

bool command_status(struct command_line *line, struct error *error)
{
    struct pool_command command = {0};
    bool shows_counters = false;
    option_switch(line, "counters", "show what the daemons have counted since they started",
                  &shows_counters);
    pool_add_options(line, &command);
    return options_parse(line, error) && pool_run(&command, show, &shows_counters, error);
}
