/* colloc revoke */
#include "base/text.h"
#include "cli/commands.h"
#include "cli/pool/pool.h"
#include "cli/table.h"
#include "formats/document.h"
#include "host/session/amendment.h"
#include "host/session/census.h"
#include "host/session/roster.h"

/* Each is its wire_role less one. */
static const char *const role_names[] = {"tenant", "coordinator", "administrator", "power", NULL};
enum { ANY_ROLE = COUNT_OF(role_names) };

struct revocation {
    const char *name;
    unsigned role;
    bool is_dry_run;
};

static const wire_member *find(const struct charter *charter, const struct revocation *revocation,
                               struct error *error)
{
    const wire_member *found = NULL;
    const struct quoted name = text_quoted(revocation->name);
    for (unsigned i = 0; role_names[i]; i++) {
        const wire_member *member = charter_named(charter, (wire_role)(i + 1), revocation->name);
        if (!member || (revocation->role != ANY_ROLE && revocation->role != i))
            continue;
        if (found) {
            error_format(error, ERROR_INPUT, "%s names several members; add --role", name.text);
            return NULL;
        }
        found = member;
    }
    if (!found && charter_named(charter, WIRE__ROLE__NODE, revocation->name))
        error_format(error, ERROR_INPUT, "%s is a node; use `colloc fence`", name.text);
    else if (!found)
        error_format(
            error, ERROR_INPUT, "the pool has no %s %s; `colloc charter` lists its members",
            revocation->role == ANY_ROLE ? "member" : role_names[revocation->role], name.text);
    return found;
}

static void print_revocation(const json_t *document)
{
    const json_t *member = json_object_get(document, "member");
    const bool is_done = json_is_true(json_object_get(member, "removed"));
    printf("%s %s %s (%s), for good.\n", is_done ? "Revoked" : "This would revoke",
           text_of(member, "role"), text_of(member, "name"), text_of(member, "id"));
    if (json_object_get(document, "tasks"))
        printf("Nodes %sstop and erase all its tasks: %s on the nodes that answer.\n",
               is_done ? "" : "would ", figure_of(document, "tasks").text);
    if (is_done)
        pool_print_publication(document);
}

static bool revoke_member(struct pool_command *command, void *context, struct error *error)
{
    const struct revocation *revocation = context;
    struct session *session = &command->session;
    const wire_member *member = amendment_prepare(session, REACH_ALL, "revoke a member", error)
                                    ? find(session->charter, revocation, error)
                                    : NULL;
    if (!member)
        return false;
    const member_id id = member_id_of(member);
    if (member->role == WIRE__ROLE__TENANT)
        document_set(command->document, "tasks", document_count(census_count_tasks(session, id)));
    if (!revocation->is_dry_run && !amendment_remove(session, id, error))
        return false;
    document_set(command->document, "member",
                 roster_member(session, charter_member(session->charter, id)));
    if (revocation->is_dry_run) {
        pool_print(command, print_revocation);
        return true;
    }
    return pool_publish(command, REACH_ALL, print_revocation, error) &&
           pool_check_publication(command, REACH_ALL, error);
}

bool command_revoke(struct command_line *line, struct error *error)
{
    struct pool_command command = {0};
    struct revocation revocation = {.role = ANY_ROLE};
    option_operand(line, "NAME", &revocation.name);
    option_choice(line, OPTION("role", "ROLE", "if several members have that name"), role_names,
                  &revocation.role);
    option_switch(line, "dry-run", "only say how many tasks would be stopped and erased",
                  &revocation.is_dry_run);
    pool_add_options(line, &command);
    return options_parse(line, error) && pool_run(&command, revoke_member, &revocation, error);
}
