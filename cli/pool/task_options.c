#include "cli/pool/task_options.h"

#include <math.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/text.h"
#include "proto/spec.h"

#define LONGEST_DURATION_SECONDS (366 * 24 * 3600.0)

/* In the order of their constants on the wire. */
static const char *const kind_names[] = {"service", "job", NULL};
static const char *const failover_names[] = {"fenced", "restart", "never", NULL};

static void declare_room(struct command_line *line, struct task_options *options)
{
    struct wish *wish = &options->wish;
    option_text(line, OPTION("name", "NAME", "unique among this tenant's tasks"), &wish->name);
    option_text(line, OPTION("cpu", "AMOUNT", "its demand, like 2 or 500m"), &options->cpu);
    option_text(line, OPTION("memory", "AMOUNT", "its demand, like 4Gi"), &options->memory);
    option_list(line, OPTION("demand", "LIST", "of any resources, like gpu=1,disk=20Gi"),
                &wish->demand);
    option_count(line, OPTION("count", "N", "copies, named NAME-1 and so on"), 1, MAX_TENANT_TASKS,
                 &wish->count);
    option_switch(line, "parallel", "the copies work together, on distinct nodes",
                  &wish->is_parallel);
    option_list(line, OPTION("apart", "GROUPS", "whose tasks never share a node"), &wish->apart);
    option_list(line, OPTION("needs", "LABELS", "that its node must have"), &wish->needs);
    option_switch(line, "pinned", "it never moves", &wish->pinned);
    option_money(line, OPTION("move-cost", "AMOUNT", "of one migration (default: the charter's)"),
                 &wish->move_cost_micro);
    option_choice(line,
                  OPTION("failover", "MODE",
                         "when it starts anew if its node is lost (for a job that cannot move, "
                         "never)"),
                  failover_names, &options->failover);
}

static void declare_work(struct command_line *line, struct task_options *options)
{
    option_choice(line, OPTION("kind", "KIND", "whether the command is kept running, or runs once"),
                  kind_names, &options->kind);
    option_texts(line, OPTION("env", "NAME[=VALUE]", "a variable; with no value, yours"),
                 &options->environment);
    option_texts(line, OPTION("file", "[NAME=]PATH", "a small file to put into its folder"),
                 &options->files);
    option_count(line, OPTION("port", "PORT", "that no other task on its node has; it is in $PORT"),
                 1, MAX_PORT, &options->port);
    option_seconds(line, OPTION("stop-timeout", "SECONDS", "from SIGTERM to SIGKILL"),
                   &options->stop_seconds);
    option_seconds(line,
                   OPTION("settle", "SECONDS", "that a replica must run for, to count as steady"),
                   &options->settle_seconds);
    option_switch(line, "movable", "a job may be stopped, and run afresh on another node",
                  &options->is_movable);
    option_seconds(line, OPTION("duration", "SECONDS", "how long a job is likely to take"),
                   &options->duration_seconds);
}

void task_options_declare(struct command_line *line, struct task_options *options)
{
    *options = (struct task_options){.wish = {.count = 1, .move_cost_micro = NO_MOVE_COST},
                                     .stop_seconds = 10,
                                     .settle_seconds = 1};
    declare_room(line, options);
    declare_work(line, options);
}

void task_options_free(struct task_options *options)
{
    vec_free(&options->command);
    vec_free(&options->environment);
    vec_free(&options->files);
}

static int by_variable(const void *first, const void *second)
{
    return strcmp((const char *)((const byte_span *)first)->data,
                  (const char *)((const byte_span *)second)->data);
}

/* Variables and files are sorted, so that another order is not another version. */
static bool read_environment(struct arena *arena, const word_list *entries, wire_work *work,
                             struct error *error)
{
    work->environment = arena_alloc(arena, entries->count, sizeof *work->environment);
    VEC_EACH(slot, entries) {
        const char *entry = *slot;
        if (!strchr(entry, '=') && !getenv(entry))
            return error_set(error, ERROR_INPUT, "env %s is not set here; write NAME=VALUE",
                             text_quoted(entry).text);
        if (!strchr(entry, '='))
            entry = arena_format(arena, "%s=%s", entry, getenv(entry));
        if (!work_is_variable(span_of(entry)))
            return error_set(error, ERROR_INPUT,
                             "env %s needs a name of letters, digits and _, with no digit first",
                             text_quoted(*slot).text);
        work->environment[work->n_environment++] = span_of(entry);
    }
    qsort(work->environment, work->n_environment, sizeof *work->environment, by_variable);
    for (size_t i = 1; i < work->n_environment; i++) {
        const char *entry = (const char *)work->environment[i].data;
        const size_t length = strcspn(entry, "=");
        if (strncmp(entry, (const char *)work->environment[i - 1].data, length + 1) == 0)
            return error_set(error, ERROR_INPUT, "env %.*s is given twice", (int)length, entry);
    }
    return true;
}

/* NULL on failure. Of its mode, only whether it may be run is sent. */
static wire_work_file *read_file(struct arena *arena, const char *folder, const char *typed,
                                 struct error *error)
{
    const size_t prefix = strcspn(typed, "=/");
    const bool is_named = typed[prefix] == '=';
    const char *path = is_named ? typed + prefix + 1 : typed, *slash = strrchr(path, '/');
    char *name = is_named ? arena_format(arena, "%.*s", (int)prefix, typed)
                          : arena_text(arena, slash ? slash + 1 : path);
    if (folder && *path != '/')
        path = arena_format(arena, "%s/%s", folder, path);
    size_t size_bytes;
    char *bytes = file_read(path, MAX_WORK_FILE_BYTES, &size_bytes, error);
    if (!bytes)
        return NULL;
    struct stat status;
    const bool may_run = stat(path, &status) == 0 && (status.st_mode & S_IXUSR);
    const wire_work_file *file =
        WIRE(work_file, .name = name, .mode = may_run ? 0700 : 0600,
             .content = {size_bytes, arena_copy(arena, bytes, size_bytes + 1)});
    free(bytes);
    return arena_copy(arena, file, sizeof *file);
}

static int by_file_name(const void *first, const void *second)
{
    const wire_work_file *const *a = first, *const *b = second;
    return strcmp((*a)->name, (*b)->name);
}

static bool read_files(struct arena *arena, const struct task_options *options, wire_work *work,
                       struct error *error)
{
    if (options->files.count > MAX_WORK_FILES)
        return error_set(error, ERROR_INPUT, "%zu files are past the limit of %d for a task",
                         options->files.count, MAX_WORK_FILES);
    work->files = arena_alloc(arena, options->files.count, sizeof *work->files);
    VEC_EACH(typed, &options->files) {
        wire_work_file *file = read_file(arena, options->folder, *typed, error);
        if (!file)
            return false;
        work->files[work->n_files++] = file;
    }
    qsort(work->files, work->n_files, sizeof *work->files, by_file_name);
    return true;
}

/* One past the limit at most, for spec_fault to refuse. */
static uint32_t wait_ms_of(double seconds)
{
    return (uint32_t)MIN(ceil(seconds * 1000), MAX_WORK_WAIT_MS + 1.0);
}

static bool make_work(struct arena *arena, struct task_options *options, struct error *error)
{
    wire_work *work = arena_alloc(arena, 1, sizeof *work);
    *work = *WIRE(work, .kind = options->kind, .port = (uint32_t)options->port,
                  .stop_timeout_ms = wait_ms_of(options->stop_seconds),
                  .command = arena_alloc(arena, options->command.count, sizeof(byte_span)));
    VEC_EACH(word, &options->command)
        work->command[work->n_command++] = span_of(*word);
    options->wish.work = work;
    return read_environment(arena, &options->environment, work, error) &&
           read_files(arena, options, work, error);
}

static bool check_fit(const struct command_line *line, const struct task_options *options,
                      struct error *error)
{
    const bool has_command = options->command.count, is_job = options->kind == WIRE__WORK_KIND__JOB;
    const struct {
        const char *name;
        bool fits;
        const char *whom;
    } rules[] = {{"kind", has_command, "a task with a command"},
                 {"env", has_command, "a task with a command"},
                 {"file", has_command, "a task with a command"},
                 {"port", has_command, "a task with a command"},
                 {"stop-timeout", has_command, "a task with a command"},
                 {"settle", has_command && !is_job, "a service with a command"},
                 {"duration", is_job, "a task of kind job"},
                 {"movable", is_job && !options->wish.pinned, "a job that is not pinned"}};
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        if (option_given(line, rules[i].name) && !rules[i].fits)
            return error_set(error, ERROR_INPUT, "`%s` is only for %s", rules[i].name,
                             rules[i].whom);
    return options->duration_seconds <= LONGEST_DURATION_SECONDS ||
           error_set(error, ERROR_INPUT, "`duration` is past the limit of a year");
}

static void add_demand(struct arena *arena, struct wish *wish, const char *name, const char *amount)
{
    if (amount)
        wish->demand =
            arena_format(arena, "%s=%s,%s", name, amount, wish->demand ? wish->demand : "");
}

bool task_options_finish(struct command_line *line, struct task_options *options,
                         struct error *error)
{
    struct wish *wish = &options->wish;
    add_demand(&line->arena, wish, "memory", options->memory);
    add_demand(&line->arena, wish, "cpu", options->cpu);
    wish->failover = (wire_failover)options->failover;
    if (options->kind == WIRE__WORK_KIND__JOB) {
        wish->pinned |= !options->is_movable;
        wish->duration_ms =
            (uint64_t)ceil(MIN(options->duration_seconds, LONGEST_DURATION_SECONDS) * 1000);
        if (wish->pinned && !option_given(line, "failover"))
            wish->failover = WIRE__FAILOVER__NEVER;
    } else if (options->command.count) {
        wish->settle_ms = wait_ms_of(options->settle_seconds);
    }
    return check_fit(line, options, error) &&
           (!options->command.count || make_work(&line->arena, options, error));
}
