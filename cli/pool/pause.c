/* colloc pause, and colloc resume */
#include "cli/commands.h"
#include "cli/pool/pool.h"
#include "formats/document.h"
#include "host/session/amendment.h"

static void print_pause(const json_t *document)
{
    puts(json_is_true(json_object_get(document, "paused"))
             ? "No task moves for gain until `colloc resume`. Arrivals, restarts and drains go on."
             : "Tasks move for gain again.");
    pool_print_publication(document);
}

static bool set_paused(struct pool_command *command, void *context, struct error *error)
{
    const bool pauses = *(const bool *)context;
    struct session *session = &command->session;
    if (!amendment_prepare(session, REACH_ALL, pauses ? "pause moves" : "resume moves", error))
        return false;
    struct draft draft = draft_amend(session->charter);
    draft.terms->paused = pauses;
    document_set(command->document, "paused", json_boolean(pauses));
    return amendment_sign(session, &draft, error) &&
           pool_publish(command, REACH_ALL, print_pause, error) &&
           pool_check_publication(command, REACH_ALL, error);
}

static bool run(struct command_line *line, bool pauses, struct error *error)
{
    struct pool_command command = {0};
    pool_add_options(line, &command);
    return options_parse(line, error) && pool_run(&command, set_paused, &pauses, error);
}

bool command_pause(struct command_line *line, struct error *error)
{
    return run(line, true, error);
}

bool command_resume(struct command_line *line, struct error *error)
{
    return run(line, false, error);
}
