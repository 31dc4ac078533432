/* colloc submit */

#include "base/files.h"
#include "base/text.h"
#include "cli/commands.h"
#include "cli/pool/pool.h"
#include "cli/pool/task_file.h"
#include "cli/pool/task_options.h"
#include "formats/quantity.h"
#include "host/session/awaiting.h"
#include "host/session/task_document.h"

struct submission {
    struct task_options task;
    const char *tasks_path;
    double wait_seconds; /* zero if it is not given */
    bool skips_wait;
    int *exit_status;
};

static bool is_task_file(const char *path)
{
    return file_has_extension(path, ".ini");
}

static bool read_specs(struct session *session, const struct submission *submission,
                       spec_list *specs, struct error *error)
{
    const char *path = submission->tasks_path;
    if (!path)
        return wishes_add(session, &submission->task.wish, specs, error);
    return is_task_file(path)
               ? task_file_read(session, path, specs, error)
               : wishes_read_csv(session, path, &submission->task.wish, specs, error);
}

static bool follow(struct pool_command *command, const struct submission *submission,
                   const spec_list *specs, struct error *error)
{
    struct awaiting awaiting = {.specs = specs,
                                .awaits_results = submission->wait_seconds > 0,
                                .limit_seconds = submission->wait_seconds,
                                .only_looks = submission->skips_wait};
    const bool done = awaiting_run(&command->session, &awaiting, error);
    if (done || error->kind == ERROR_ANSWER_IS_NO) {
        task_document_describe(&command->session, &awaiting.listing, command->document);
        pool_print(command, pool_print_tasks);
    }
    *submission->exit_status = awaiting.exit_code;
    task_listing_free(&awaiting.listing);
    return done;
}

static bool submit(struct pool_command *command, void *context, struct error *error)
{
    const struct submission *submission = context;
    struct session *session = &command->session;
    spec_list specs = {0};
    const bool done = tenancy_begin(session, "submit tasks", error) &&
                      read_specs(session, submission, &specs, error) &&
                      tenancy_submit(session, &specs, error) &&
                      follow(command, submission, &specs, error);
    vec_free(&specs);
    return done;
}

static bool check_choice(const struct command_line *line, const struct submission *submission,
                         size_t task_option_count, struct error *error)
{
    const struct task_options *task = &submission->task;
    const char *path = submission->tasks_path;
    if (submission->skips_wait && option_given(line, "wait"))
        return error_set(error, ERROR_INPUT, "give --wait or --no-wait, not both");
    if (!path)
        return (task->wish.name && (task->wish.demand || task->cpu || task->memory)) ||
               error_set(error, ERROR_INPUT,
                         "give --name and a demand such as --cpu 2, or --tasks FILE; see `colloc "
                         "submit --help`");
    for (size_t i = 0; i < task_option_count; i++) {
        const char *name = option_name_at(line, i);
        const bool suits_csv = strcmp(name, "failover") == 0 || strcmp(name, "move-cost") == 0;
        if (option_given(line, name) && (is_task_file(path) || !suits_csv))
            return error_set(error, ERROR_INPUT, "--%s: with --tasks, the file's %s say that", name,
                             is_task_file(path) ? "keys" : "columns");
    }
    return !task->command.count ||
           error_set(error, ERROR_INPUT, "with --tasks, commands stand in an INI file");
}

bool command_submit(struct command_line *line, struct error *error)
{
    struct pool_command command = {.is_for_tenant = true};
    struct submission submission = {.exit_status = &line->exit_status};
    task_options_declare(line, &submission.task);
    const size_t task_option_count = line->rules.count;
    option_text(line, OPTION("tasks", "FILE", "many at once, from a tasks.csv or a NAME.ini"),
                &submission.tasks_path);
    option_wait(line, "until services run and jobs have ended, and exit with a job's code",
                &submission.wait_seconds);
    option_switch(line, "no-wait", "return once the agent has stored them", &submission.skips_wait);
    option_command(line, &submission.task.command);
    pool_add_options(line, &command);
    const bool done = options_parse(line, error) &&
                      check_choice(line, &submission, task_option_count, error) &&
                      task_options_finish(line, &submission.task, error) &&
                      pool_run(&command, submit, &submission, error);
    task_options_free(&submission.task);
    return done;
}
