/* colloc cancel */
#include "base/text.h"
#include "cli/commands.h"
#include "cli/pool/pool.h"
#include "cli/table.h"
#include "formats/document.h"
#include "host/session/task_document.h"

struct cancellation {
    const word_list *names;
    double wait_seconds;
    bool skips_wait;
};

static void print_cancellation(const json_t *document)
{
    const size_t left = json_array_size(json_object_get(document, "tasks"));
    printf("Cancelled: %s. Not gone yet: %zu.\n", figure_of(document, "cancelled").text, left);
    if (left)
        pool_print_tasks(document);
}

static bool cancel(struct pool_command *command, void *context, struct error *error)
{
    const struct cancellation *cancellation = context;
    const word_list *names = cancellation->names;
    struct session *session = &command->session;
    struct id_index ids = {0};
    struct task_listing listing = {0};
    const uint64_t limit_ms =
        cancellation->skips_wait ? 0 : (uint64_t)(cancellation->wait_seconds * 1000);
    bool done = tenancy_begin(session, "cancel tasks", error) &&
                tenancy_cancel(session, names->items, names->count, &ids, error) &&
                tenancy_wait_until_gone(session, &ids, limit_ms, &listing, error);
    const wire_task_status *pending = listing.tasks.count ? listing.tasks.items[0] : NULL;
    if (done) {
        document_set(command->document, "cancelled", document_count(ids.count));
        task_document_describe(session, &listing, command->document);
        pool_print(command, print_cancellation);
    }
    if (done && pending && !cancellation->skips_wait)
        done =
            error_set(error, ERROR_ANSWER_IS_NO,
                      "task %s is cancelled, but not gone yet: %s. The agent keeps at it",
                      text_quoted(pending->spec->name).text, task_reason(&session->arena, pending));
    task_listing_free(&listing);
    id_index_free(&ids);
    return done;
}

bool command_cancel(struct command_line *line, struct error *error)
{
    struct pool_command command = {.is_for_tenant = true};
    struct cancellation cancellation = {&line->operands, .wait_seconds = 15};
    option_operands(line, "NAME...");
    option_wait(line, "until all are gone", &cancellation.wait_seconds);
    option_switch(line, "no-wait", "return once the agent has stored it", &cancellation.skips_wait);
    pool_add_options(line, &command);
    return options_parse(line, error) && pool_run(&command, cancel, &cancellation, error);
}
