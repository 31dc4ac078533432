/* colloc fence */
#include "base/text.h"
#include "cli/commands.h"
#include "cli/pool/pool.h"
#include "cli/table.h"
#include "formats/document.h"
#include "host/session/amendment.h"
#include "host/session/roster.h"

struct fencing {
    const char *name;
    bool is_forced;
};

static void print_fencing(const json_t *document)
{
    const json_t *member = json_object_get(document, "member");
    printf("Fenced node %s (%s), for good. Its tasks start elsewhere, unless their failover is "
           "`never`.\n",
           text_of(member, "name"), text_of(member, "id"));
    if (json_is_true(json_object_get(document, "told")))
        puts("It has the charter, and stops its tasks.");
    pool_print_publication(document);
}

static bool fence(struct pool_command *command, void *context, struct error *error)
{
    const struct fencing *fencing = context;
    struct session *session = &command->session;
    const wire_member *node = amendment_prepare(session, REACH_ALL, "fence a node", error)
                                  ? session_find(session, WIRE__ROLE__NODE, fencing->name, error)
                                  : NULL;
    if (!node)
        return false;
    const member_id id = member_id_of(node);
    tidings_insist_on(session, id);
    const bool answers = session_station(session, id)->has_answered;
    if (answers && !fencing->is_forced)
        return error_set(error, ERROR_ANSWER_IS_NO,
                         "node %s still answers, and a fence says that it is off for good; switch "
                         "it off first, or add --force to have it stop its tasks",
                         text_quoted(fencing->name).text);
    if (session->charter->nodes.count > 1 && !tidings_reached_a_node(session) &&
        !fencing->is_forced)
        return error_set(error, ERROR_ANSWER_IS_NO,
                         "no node at all answers, so it may be this machine that is cut off; if "
                         "%s is off for certain, add --force",
                         text_quoted(fencing->name).text);
    if (!amendment_remove(session, id, error))
        return false;
    const bool is_told = answers && tidings_hand_to(session, id);
    if (answers && !is_told)
        SESSION_NOTE(session,
                     "%s did not take the charter, and may still run its tasks: switch "
                     "it off now",
                     text_quoted(fencing->name).text);
    document_set(command->document, "member",
                 roster_member(session, charter_member(session->charter, id)));
    document_set(command->document, "told", json_boolean(is_told));
    return pool_publish(command, REACH_ALL, print_fencing, error) &&
           pool_check_publication(command, REACH_ALL, error);
}

bool command_fence(struct command_line *line, struct error *error)
{
    struct pool_command command = {0};
    struct fencing fencing = {0};
    option_operand(line, "NODE", &fencing.name);
    option_switch(line, "force", "even if it answers; it is told first, and stops its tasks",
                  &fencing.is_forced);
    pool_add_options(line, &command);
    return options_parse(line, error) && pool_run(&command, fence, &fencing, error);
}
