/* colloc drain */
#include "cli/commands.h"
#include "cli/pool/pool.h"
#include "cli/table.h"
#include "formats/document.h"
#include "host/session/amendment.h"
#include "host/session/drainage.h"

struct request {
    const char *name;
    bool undoes, is_forced;
    double wait_seconds;
};

static void print_moves(const json_t *moves)
{
    static const char *const keys[] = {"tenant", "task", "from", "to"};
    struct table table = {"llll", .has_heading = true};
    table_headings(&table, keys);
    for (size_t i = 0; i < json_array_size(moves); i++) {
        for (size_t k = 0; k < COUNT_OF(keys); k++) {
            const char *text = text_of(json_array_get(moves, i), keys[k]);
            table_cell(&table, "%s", *text ? text : "-");
        }
    }
    table_print(&table);
    putchar('\n');
}

static void print_drain(const json_t *document)
{
    if (json_array_size(json_object_get(document, "moves")))
        print_moves(json_object_get(document, "moves"));
    if (json_is_true(json_object_get(document, "empty")))
        printf("Node %s is empty, and takes no task until `colloc drain --undo`.\n",
               text_of(document, "node"));
    pool_print_publication(document);
}

static void print_undoing(const json_t *document)
{
    printf("The charter no longer drains node %s.\n", text_of(document, "node"));
    pool_print_publication(document);
}

/* Then it lets other commands in, as a drain may take long. */
static bool set_draining(struct pool_command *command, member_id node, bool is_draining,
                         struct error *error)
{
    struct session *session = &command->session;
    struct draft draft = draft_amend(session->charter);
    draft_member(&draft, node)->draining = is_draining;
    if (!amendment_sign(session, &draft, error) || !tidings_publish(session, REACH_ALL, error))
        return false;
    session_release(session);
    tidings_describe(session, command->document);
    return true;
}

static bool undo(struct pool_command *command, struct drainage *drainage, struct error *error)
{
    struct session *session = &command->session;
    const member_id id = drainage->asked.items[0];
    if (!set_draining(command, id, false, error))
        return false;
    const struct sighting *node =
        tidings_receipt(session, id) == RECEIPT_HELD ? drainage_look(drainage) : NULL;
    if (node && node->machine.state != NODE_ON)
        SESSION_NOTE(session, "the node stays %s, as its own config file says",
                     node_state_name(node->machine.state));
    pool_print(command, print_undoing);
    return pool_check_publication(command, REACH_ALL, error);
}

static bool drain(struct pool_command *command, struct drainage *drainage,
                  const struct request *request, struct error *error)
{
    tidings_insist_on(&command->session, drainage->asked.items[0]);
    const bool is_off = tidings_receipt(&command->session, drainage->asked.items[0]) == RECEIPT_OFF;
    if ((!is_off && !drainage_check(drainage, request->is_forced, error)) ||
        !set_draining(command, drainage->asked.items[0], true, error))
        return false;
    const bool is_empty =
        is_off || drainage_run(drainage, (uint64_t)(request->wait_seconds * 1000), error);
    document_set(command->document, "empty", json_boolean(is_empty));
    drainage_describe(drainage, command->document);
    pool_print(command, print_drain);
    return is_empty;
}

static bool work(struct pool_command *command, void *context, struct error *error)
{
    const struct request *request = context;
    struct session *session = &command->session;
    const wire_member *node = amendment_prepare(session, REACH_ALL, "drain a node", error)
                                  ? session_find(session, WIRE__ROLE__NODE, request->name, error)
                                  : NULL;
    if (!node)
        return false;
    document_set(command->document, "node", json_string(node->name));
    struct drainage drainage = drainage_open(session, member_id_of(node));
    const bool done = request->undoes ? undo(command, &drainage, error)
                                      : drain(command, &drainage, request, error);
    drainage_close(&drainage);
    return done;
}

bool command_drain(struct command_line *line, struct error *error)
{
    struct pool_command command = {0};
    struct request request = {.wait_seconds = 300};
    option_operand(line, "NODE", &request.name);
    option_switch(line, "undo", "let it take tasks again", &request.undoes);
    option_switch(line, "force", "even if the pool then survives fewer failures",
                  &request.is_forced);
    option_wait(line, "until it is empty", &request.wait_seconds);
    pool_add_options(line, &command);
    return options_parse(line, error) && pool_run(&command, work, &request, error);
}
