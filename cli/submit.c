/* colloc submit */
#include "base/text.h"
#include "cli/commands.h"
#include "cli/pool.h"
#include "host/wishes.h"
#include "proto/spec.h"

/* In the order of wire_failover. */
static const char *const failover_names[] = {"fenced", "restart", "never", NULL};

struct submission {
    struct wish wish;
    double wait_seconds;
    bool skips_wait;
};

static bool follow(struct pool_command *command, const struct submission *submission,
                   const spec_list *specs, struct error *error)
{
    struct id_index ids = {0};
    VEC_EACH(spec, specs)
        id_index_put(&ids, (*spec)->task, 0);
    struct task_listing listing = {0};
    const wire_task_status *pending = NULL;
    const uint64_t limit_ms =
        submission->skips_wait ? 0 : (uint64_t)(submission->wait_seconds * 1000);
    bool done =
        tenancy_wait(&command->session, &ids, UNTIL_PLACED, limit_ms, &listing, &pending, error);
    if (done) {
        tenancy_describe(&command->session, &listing, command->document);
        pool_print(command, pool_print_tasks);
    }
    if (done && pending && !submission->skips_wait)
        done = error_set(error, ERROR_ANSWER_IS_NO,
                         "task %s is not placed: %s. The agent keeps trying, until `colloc cancel`",
                         text_quoted(pending->spec->name).text, tenancy_reason(pending));
    task_listing_free(&listing);
    id_index_free(&ids);
    return done;
}

static bool submit(struct pool_command *command, void *context, struct error *error)
{
    const struct submission *submission = context;
    struct session *session = &command->session;
    spec_list specs = {0};
    const bool done = tenancy_begin(session, "submit tasks", error) &&
                      wishes_read(session, &submission->wish, &specs, error) &&
                      tenancy_submit(session, &specs, error) &&
                      follow(command, submission, &specs, error);
    vec_free(&specs);
    return done;
}

static bool check_choice(const struct command_line *line, const struct wish *wish,
                         struct error *error)
{
    static const char *const of_one_task[] = {"name",  "cpu",   "memory", "demand", "count",
                                              "apart", "needs", "pinned", "job"};
    for (size_t i = 0; wish->tasks_path && i < COUNT_OF(of_one_task); i++)
        if (option_given(line, of_one_task[i]))
            return error_set(error, ERROR_INPUT, "--%s: with --tasks, the file's columns say that",
                             of_one_task[i]);
    return wish->tasks_path || (wish->name && wish->demand) ||
           error_set(error, ERROR_INPUT,
                     "give --name and a demand such as --cpu 2, or --tasks FILE; see `colloc "
                     "submit --help`");
}

static void add_demand(struct arena *arena, struct wish *wish, const char *name, const char *amount)
{
    if (amount)
        wish->demand =
            arena_format(arena, "%s=%s,%s", name, amount, wish->demand ? wish->demand : "");
}

bool command_submit(struct command_line *line, struct error *error)
{
    struct pool_command command = {0};
    struct submission submission = {.wish = {.count = 1, .move_cost_micro = NO_MOVE_COST},
                                    .wait_seconds = 10};
    struct wish *wish = &submission.wish;
    const char *cpu = NULL, *memory = NULL;
    unsigned failover = WIRE__FAILOVER__FENCED;
    option_text(line, OPTION("name", "NAME", "unique among this tenant's tasks"), &wish->name);
    option_text(line, OPTION("cpu", "AMOUNT", "its demand, like 2 or 500m"), &cpu);
    option_text(line, OPTION("memory", "AMOUNT", "its demand, like 4Gi"), &memory);
    option_list(line, OPTION("demand", "LIST", "of any resources, like gpu=1,disk=20Gi"),
                &wish->demand);
    option_count(line, OPTION("count", "N", "copies, named NAME-1 and so on"), 1, MAX_TENANT_TASKS,
                 &wish->count);
    option_switch(line, "job", "the copies are one parallel job, on distinct nodes", &wish->is_job);
    option_list(line, OPTION("apart", "GROUPS", "whose tasks never share a node"), &wish->apart);
    option_list(line, OPTION("needs", "LABELS", "that its node must have"), &wish->needs);
    option_switch(line, "pinned", "it never moves", &wish->pinned);
    option_money(line, OPTION("move-cost", "AMOUNT", "of one migration (default: the charter's)"),
                 &wish->move_cost_micro);
    option_choice(line, OPTION("failover", "MODE", "when it starts anew if its node is lost"),
                  failover_names, &failover);
    option_text(line, OPTION("tasks", "FILE", "many at once, from a tasks.csv"), &wish->tasks_path);
    option_seconds(line, OPTION("wait", "SECONDS", "for all to be placed"),
                   &submission.wait_seconds);
    option_switch(line, "no-wait", "return once the agent has stored them", &submission.skips_wait);
    pool_add_options(line, &command);
    if (!options_parse(line, error))
        return false;
    wish->failover = (wire_failover)failover;
    add_demand(&line->arena, wish, "memory", memory);
    add_demand(&line->arena, wish, "cpu", cpu);
    return check_choice(line, wish, error) && pool_run(&command, submit, &submission, error);
}
