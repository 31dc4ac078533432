/* colloc charter */
#include <limits.h>

#include "cli/commands.h"
#include "cli/gentle_options.h"
#include "cli/policy_options.h"
#include "cli/pool/pool.h"
#include "cli/reserve.h"
#include "cli/table.h"
#include "formats/document.h"
#include "host/session/amendment.h"
#include "host/session/fork.h"
#include "host/session/roster.h"
#include "host/session/token.h"

struct request {
    struct amendment amendment;
    const char *leaver, *import;
    const wire_news *news;
    unsigned rules, policy;
    bool publishes, mends, exports, waits, changes_gentleness;
};

static const char *terms_text(struct arena *arena, const json_t *member)
{
    if (json_is_true(json_object_get(member, "removed")))
        return json_object_get(member, "price") ? "fenced" : "revoked";
    if (json_object_get(member, "price"))
        return arena_format(
            arena, "price %s%s%s", figure_of(member, "price").text,
            json_is_number(json_object_get(member, "setup"))
                ? arena_format(arena, ", setup %s s", figure_of(member, "setup").text)
                : "",
            json_is_true(json_object_get(member, "draining")) ? ", draining" : "");
    const json_t *quota = json_object_get(member, "quota");
    return json_object_size(quota)
               ? arena_format(arena, "quota %s", pool_amounts_text(arena, quota))
               : "-";
}

static void print_gentleness(const json_t *document)
{
    if (number_of(document, "min_stay") > 0)
        printf("A task stays on a node for %s s before it moves for gain.\n",
               figure_of(document, "min_stay").text);
    if (count_of(document, "moves_per_day"))
        printf("A task that has moved %s times in a day makes no move for gain.\n",
               figure_of(document, "moves_per_day").text);
    if (number_of(document, "replica_gap") > 0)
        printf("A service's replicas move one at a time, and %s s apart.\n",
               figure_of(document, "replica_gap").text);
    pool_print_pause(document);
}

static void print_charter(const json_t *document)
{
    struct table table = {"llllll", .has_heading = true};
    printf("Pool %s (%s), charter %s, rules %s.\n", text_of(document, "pool"),
           text_of(document, "pool_id"), figure_of(document, "charter").text,
           text_of(document, "rules"));
    if (json_is_number(json_object_get(document, "horizon")))
        printf("A deal must repay its migrations in %s hours; one costs %s unless its task says.\n",
               figure_of(document, "horizon").text, figure_of(document, "migration_cost").text);
    if (count_of(document, "failures"))
        printf("Deals keep a reserve for the failure of any %s of the nodes.\n",
               figure_of(document, "failures").text);
    print_gentleness(document);
    printf("New tasks are placed by %s", text_of(document, "arrivals"));
    if (json_is_number(json_object_get(document, "p")))
        printf(", with p = %s", figure_of(document, "p").text);
    puts(".");
    printf("Scales %s; %s requests and %s evictions a second.\n\n",
           pool_amounts_text(&table.arena, json_object_get(document, "scales")),
           figure_of(document, "requests_per_second").text,
           figure_of(document, "evictions_per_second").text);
    table_headings(&table, (const char *[]){"role", "name", "id", "terms", "address", "charter"});
    const json_t *members = json_object_get(document, "members");
    for (size_t i = 0; i < json_array_size(members); i++) {
        const json_t *member = json_array_get(members, i);
        const char *address = text_of(member, "address");
        table_cell(&table, "%s", text_of(member, "role"));
        table_cell(&table, "%s", text_of(member, "name"));
        table_cell(&table, "%s", text_of(member, "id"));
        table_cell(&table, "%s", terms_text(&table.arena, member));
        table_cell(&table, "%s", *address ? address : "-");
        table_cell(&table, "%s", pool_holding_text(&table.arena, member));
    }
    table_print(&table);
}

/* A tenant's agent keeps its copy fresh, and nodes would take a command for that agent. */
static bool fetch(struct session *session, enum reach reach, struct error *error)
{
    const bool done =
        session->config.role == WIRE__ROLE__TENANT || tidings_fetch(session, reach, error);
    session_release(session);
    return done;
}

static bool show(struct pool_command *command, void *context, struct error *error)
{
    (void)context;
    if (!fetch(&command->session, REACH_ALL, error))
        return false;
    roster_describe(&command->session, command->document);
    pool_print(command, print_charter);
    return fork_check(&command->session, error);
}

static void print_token(const json_t *document)
{
    puts(text_of(document, "token"));
}

static bool export_token(struct pool_command *command, void *context, struct error *error)
{
    (void)context;
    struct session *session = &command->session;
    if (!fetch(session, REACH_FEW, error))
        return false;
    const char *token = token_text(&session->arena, TOKEN_CHARTER, &session_news(session)->base);
    document_set(command->document, "charter", document_count(session->charter->terms->number));
    document_set(command->document, "token", json_string(token));
    pool_print(command, print_token);
    return true;
}

static bool import_token(struct pool_command *command, void *context, struct error *error)
{
    const struct request *request = context;
    if (!session_import(&command->session, request->news, error))
        return false;
    roster_describe(&command->session, command->document);
    pool_print(command, print_charter);
    return true;
}

static bool amend(struct session *session, const struct request *request, struct error *error)
{
    if (request->mends)
        return amendment_mend_fork(session, error);
    if (!amendment_prepare(session, REACH_FEW, "change or publish the charter", error))
        return false;
    if (request->publishes)
        return true;
    if (!request->leaver)
        return amendment_change_terms(session, &request->amendment, error);
    const wire_member *leaver =
        session_find(session, WIRE__ROLE__ADMINISTRATOR, request->leaver, error);
    return leaver && amendment_remove(session, member_id_of(leaver), error);
}

static bool change(struct pool_command *command, void *context, struct error *error)
{
    const struct request *request = context;
    const bool needs_all = request->waits || request->publishes || request->mends ||
                           request->leaver || request->amendment.address;
    const enum reach reach = needs_all ? REACH_ALL : REACH_FEW;
    return amend(&command->session, request, error) &&
           pool_publish(command, reach, pool_print_publication, error) &&
           pool_check_publication(command, reach, error);
}

static const char *pairing_fault(const struct amendment *amendment)
{
    if (amendment->node && amendment->coordinator)
        return "give --node or --coordinator, not both";
    if (amendment->price && !amendment->node)
        return "--price: say whose, with --node NAME";
    if (amendment->setup && !amendment->node)
        return "--setup: say whose, with --node NAME";
    if (amendment->address && !amendment->node && !amendment->coordinator)
        return "--address: say whose, with --node NAME or --coordinator NAME";
    if (amendment->quota && !amendment->tenant)
        return "--quota: say whose, with --tenant NAME";
    if (amendment->node && !amendment->price && !amendment->address && !amendment->setup)
        return "--node: say what changes, with --price, --address or --setup";
    if (amendment->coordinator && !amendment->address)
        return "--coordinator: say what changes, with --address";
    return amendment->tenant && !amendment->quota ? "--tenant: say what changes, with --quota"
                                                  : NULL;
}

static pool_work *choose_work(const struct request *request, struct error *error)
{
    const struct amendment *amendment = &request->amendment;
    const bool changes_terms =
        request->changes_gentleness || amendment->node || amendment->tenant ||
        amendment->coordinator || amendment->scales || amendment->requests_per_second ||
        amendment->evictions_per_second || amendment->rules || amendment->policy ||
        amendment->p_milli || amendment->horizon_micro ||
        amendment->migration_cost_micro != NO_MOVE_COST || amendment->failures != FAILURES_STAY;
    const int changes = changes_terms + !!request->leaver + request->publishes + request->mends;
    const char *fault = pairing_fault(amendment);
    if (!fault && changes + request->exports + !!request->import > 1)
        fault = "--remove-administrator, --publish, --mend, --export and --import each go alone";
    if (!fault && request->waits && !changes)
        fault = "--wait needs a change; for the present charter, use --publish";
    if (fault) {
        error_format(error, ERROR_INPUT, "%s", fault);
        return NULL;
    }
    return changes            ? change
           : request->exports ? export_token
           : request->import  ? import_token
                              : show;
}

static void add_amendment_options(struct command_line *line, struct amendment *amendment)
{
    option_text(line, OPTION("node", "NAME", "whose --price, --address or --setup changes"),
                &amendment->node);
    option_text(line, OPTION("coordinator", "NAME", "whose --address changes"),
                &amendment->coordinator);
    option_text(line, OPTION("tenant", "NAME", "whose --quota changes"), &amendment->tenant);
    option_text(line, OPTION("price", "AMOUNT", "an hour, while it is in use"), &amendment->price);
    option_text(
        line, OPTION("setup", "SECONDS", "to start its machine, which lists it for power; or none"),
        &amendment->setup);
    option_text(line, OPTION("address", "HOST:PORT", "where others look for it"),
                &amendment->address);
    option_list(line, OPTION("quota", "LIST", "like tasks=20,cpu=16,memory=none, or none"),
                &amendment->quota);
    option_list(line, OPTION("scales", "LIST", "the largest node's size, like cpu=128"),
                &amendment->scales);
    option_hours(line, OPTION("horizon", "HOURS", "in which a deal must repay its migrations"),
                 &amendment->horizon_micro);
    option_money(line, OPTION("migration-cost", "AMOUNT", "of a task that has no --move-cost"),
                 &amendment->migration_cost_micro);
    reserve_add_option(line, &amendment->failures);
    gentle_add_options(line, &amendment->gentleness);
    option_count(line, OPTION("requests-per-second", "N", "that a node takes from one tenant"), 1,
                 UINT32_MAX, &amendment->requests_per_second);
    option_count(line, OPTION("evictions-per-second", "N", "that a node makes for one tenant"), 1,
                 UINT32_MAX, &amendment->evictions_per_second);
}

bool command_charter(struct command_line *line, struct error *error)
{
    struct pool_command command = {0};
    struct request request = {
        .amendment = {.migration_cost_micro = NO_MOVE_COST,
                      .failures = FAILURES_STAY,
                      .gentleness = {GENTLENESS_STAYS, GENTLENESS_STAYS, GENTLENESS_STAYS}},
        .rules = UINT_MAX,
        .policy = UINT_MAX};
    add_amendment_options(line, &request.amendment);
    option_choice(line, OPTION("rules", "NAME", "which moves are valid"),
                  choices_from(line, rules_name_at), &request.rules);
    policy_add_choice(line, &request.policy);
    policy_add_exponent(line, &request.amendment.p_milli);
    option_text(line, OPTION("remove-administrator", "NAME", "for good; `invite` adds one"),
                &request.leaver);
    option_switch(line, "wait", "until every node that answers has the change", &request.waits);
    option_switch(line, "publish", "hand the charter to all that lack it", &request.publishes);
    option_switch(line, "mend", "end a fork, keeping both sides' members", &request.mends);
    option_switch(line, "export", "print the charter as a token", &request.exports);
    option_text(line,
                OPTION("import", "TOKEN", "take one, with the daemon stopped; or a file or -"),
                &request.import);
    pool_add_options(line, &command);
    if (!options_parse(line, error))
        return false;
    request.changes_gentleness = gentle_options_given(line);
    request.amendment.rules = rules_at(request.rules);
    request.amendment.policy = policy_at(request.policy);
    pool_work *work = choose_work(&request, error);
    if (work && request.import &&
        !(request.news = token_read(&line->arena, TOKEN_CHARTER, request.import, error)))
        return false;
    return work && pool_run(&command, work, &request, error);
}
