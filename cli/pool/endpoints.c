/* colloc endpoints */
#include "base/clock.h"
#include "cli/commands.h"
#include "cli/pool/pool.h"
#include "cli/table.h"
#include "cli/terminal.h"
#include "formats/document.h"
#include "host/session/task_document.h"

enum { POLL_MS = 50 };

struct lookout {
    const char *service;
    bool watches;
    struct task_filter filter;
    struct task_listing listing;
};

static void print_endpoints(const json_t *document)
{
    const json_t *endpoints = json_object_get(document, "endpoints");
    struct table table = {"llll", .has_heading = true};
    table_headings(&table, (const char *[]){"service", "task", "node", "address"});
    for (size_t i = 0; i < json_array_size(endpoints); i++) {
        const json_t *endpoint = json_array_get(endpoints, i);
        const char *service = text_of(endpoint, "service");
        table_cell(&table, "%s", *service ? service : "-");
        table_cell(&table, "%s", text_of(endpoint, "task"));
        table_cell(&table, "%s%s", text_of(endpoint, "node"),
                   json_is_true(json_object_get(endpoint, "silent")) ? " (silent)" : "");
        table_cell(&table, "%s", text_of(endpoint, "address"));
    }
    table_print(&table);
}

/* An agent that has just started has yet to hear where things run. To say "nowhere" meanwhile would
 * empty a load balancer. */
static bool look(struct session *session, struct lookout *lookout, struct error *error)
{
    while (tenancy_list(session, &lookout->filter, &lookout->listing, error)) {
        if (!lookout->listing.is_early)
            return true;
        clock_sleep_ms(POLL_MS);
    }
    return false;
}

static void print_change(struct pool_command *command, const struct task_listing *listing)
{
    json_t *endpoints = task_document_endpoints(&command->session, listing);
    const json_t *before = json_object_get(command->document, "endpoints");
    if (before && json_equal(before, endpoints)) {
        json_decref(endpoints);
        return;
    }
    if (before && !command->as_json)
        putchar('\n');
    document_set(command->document, "endpoints", endpoints);
    if (command->as_json) {
        json_dumpf(command->document, stdout, JSON_COMPACT);
        putchar('\n');
    } else {
        print_endpoints(command->document);
    }
}

/* Until it is killed, or nobody reads it. It outlasts the agent. */
static void watch(struct pool_command *command, struct lookout *lookout)
{
    for (bool had_answer = true; !ferror(stdout);) {
        struct error silence;
        const bool has_answer = look(&command->session, lookout, &silence);
        if (has_answer)
            print_change(command, &lookout->listing);
        else if (had_answer)
            terminal_note("this tenant's agent does not answer; waiting for it");
        had_answer = has_answer;
        fflush(stdout);
        clock_sleep_ms(POLL_MS + lookout->listing.tasks.count / 2);
    }
}

static bool show(struct pool_command *command, void *context, struct error *error)
{
    struct lookout *lookout = context;
    struct session *session = &command->session;
    if (!tenancy_begin(session, "list endpoints", error))
        return false;
    if (lookout->watches) {
        watch(command, lookout);
        return true;
    }
    if (!look(session, lookout, error))
        return false;
    document_set(command->document, "endpoints",
                 task_document_endpoints(session, &lookout->listing));
    pool_print(command, print_endpoints);
    return true;
}

bool command_endpoints(struct command_line *line, struct error *error)
{
    struct pool_command command = {.is_for_tenant = true};
    struct lookout lookout = {.filter.only_with_port = true};
    option_text(line, OPTION("service", "NAME", "only this one's"), &lookout.service);
    option_switch(line, "watch", "print them again at each change; with --json, a line each time",
                  &lookout.watches);
    pool_add_options(line, &command);
    if (!options_parse(line, error))
        return false;
    struct name_index services = {0};
    if (lookout.service) {
        name_index_add(&services, lookout.service);
        lookout.filter.services = &services;
    }
    const bool done = pool_run(&command, show, &lookout, error);
    task_listing_free(&lookout.listing);
    name_index_free(&services);
    return done;
}
