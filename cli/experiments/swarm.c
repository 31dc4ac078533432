/* colloc swarm */
#include "sim/swarm/swarm.h"

#include <signal.h>
#include <sys/stat.h>

#include "base/text.h"
#include "cli/commands.h"
#include "cli/experiments/swarm_dashboard.h"
#include "cli/run.h"
#include "cli/table.h"
#include "cli/terminal.h"
#include "formats/document.h"
#include "sim/swarm/service.h"

static const char *const swarm_drivers[] = {"none", "exec", NULL};

struct launch {
    struct command_line *line;
    struct run run;
    struct driver_config driver;
    const char *program, *keep_path;
    struct swarm_dashboard dashboard;
    bool is_return; /* of a pool that was kept before */
};

#define NOTE(launch, ...) terminal_note(arena_format(&(launch)->line->arena, __VA_ARGS__))

static bool keep_playing(const struct history_point *now)
{
    run_show_progress(now);
    return !terminal_interrupted();
}

static void catch_signals(void)
{
    terminal_catch_interrupts();
    signal(SIGPIPE, SIG_IGN); /* a note to a closed pipe must not cut the clean-up short */
    signal(SIGCHLD, SIG_DFL); /* if it came to us ignored, we would not learn how children end */
}

static bool play(struct launch *launch, struct keep *keep, struct error *error)
{
    const struct run *run = &launch->run;
    document_set(run->options, "driver", json_string(driver_names[launch->driver.kind]));
    const struct swarm_options options = {.program = launch->program,
                                          .rules = &run->rules,
                                          .policy = &run->policy,
                                          .solver = run->solver,
                                          .failures = (uint32_t)run->live_failures,
                                          .gentleness = run->gentleness,
                                          .time_limit_seconds = run->time_limit_seconds,
                                          .quiet_trials = run->quiet_trials,
                                          .progress = keep_playing,
                                          .note = terminal_note,
                                          .keep = keep,
                                          .driver = &launch->driver,
                                          .dashboard_address = launch->dashboard.address,
                                          .show = swarm_dashboard_show};
    catch_signals();
    struct history history = {0};
    const bool done = swarm_play(&run->mending.start, &options, &history, error) &&
                      run_finish(run, &history, error);
    history_free(&history);
    return done;
}

static bool require(const char *path, const char *option, struct error *error)
{
    return path || error_set(error, ERROR_INPUT,
                             "--%s FILE: is required; see `colloc swarm --help`", option);
}

static bool is_blank(const char *path)
{
    struct stat status;
    return !path || strcmp(path, "/dev/null") == 0 ||
           (stat(path, &status) == 0 && S_ISREG(status.st_mode) && status.st_size == 0);
}

static bool prepare_for_keeping(struct run *run, struct error *error)
{
    if (is_blank(run->source.tasks_path))
        run->source.tasks_path = NULL;
    return run_prepare(run, error);
}

/* In a pool that stays up, a tenant with no task can submit some. */
static void add_idle_tenants(struct launch *launch)
{
    struct inventory *inventory = &launch->run.inventory;
    if (inventory->cluster.task_count && !option_given(launch->line, "tenants"))
        return;
    for (size_t i = 1; i <= launch->run.tenant_count; i++)
        inventory_tenant(inventory,
                         arena_format(&launch->line->arena, UNASSIGNED_TENANT "-%zu", i));
}

/* A task with no room, or a time limit, is no reason to take the pool down. */
static bool found_pool(struct launch *launch, struct keep *keep, struct error *error)
{
    if (!launch->run.source.nodes_path)
        return error_set(error, ERROR_INPUT, "%s: holds no pool yet; give --nodes FILE to make one",
                         keep->path);
    if (!prepare_for_keeping(&launch->run, error))
        return false;
    add_idle_tenants(launch);
    if (!run_mend_live(&launch->run, error))
        return false;
    if (!play(launch, keep, error)) {
        if (error->kind != ERROR_ANSWER_IS_NO || terminal_interrupted())
            return false;
        terminal_note(error->message);
    }
    fflush(stdout);
    return true;
}

static void note_ignored_inventory(struct launch *launch, const struct keep *keep)
{
    struct run *run = &launch->run;
    struct error fault;
    run->out = NULL;
    const char *verdict;
    if (!run->source.nodes_path)
        verdict = "--tasks is ignored";
    else if (!prepare_for_keeping(run, &fault))
        verdict = arena_format(&launch->line->arena,
                               "this inventory cannot be read (%s), and is ignored", fault.message);
    else if (keep_was_made_from(keep, &run->inventory))
        verdict = "this inventory is the one that it was made from, and is ignored";
    else
        verdict =
            "this inventory differs from the one that it was made from, and is ignored; "
            "change the pool with `colloc submit`, `cancel` and `charter`, or give a new folder";
    NOTE(launch, "%s holds a pool, which comes back as it was left; %s", keep->path, verdict);
}

static void note_ignored_options(struct launch *launch, const struct keep *keep)
{
    static const char *const first_only[] = {"out",      "rules",         "weight",     "min-gain",
                                             "solver",   "degree",        "max-depth",  "tenants",
                                             "stop",     "time-limit",    "overcommit", "reserve",
                                             "max-fill", "failures",      "driver",     "isolation",
                                             "min-stay", "moves-per-day", "replica-gap"};
    if (launch->run.source.nodes_path || launch->run.source.tasks_path)
        note_ignored_inventory(launch, keep);
    for (size_t i = 0; i < COUNT_OF(first_only); i++)
        if (option_given(launch->line, first_only[i]))
            NOTE(launch, "--%s is ignored: it counts only when a pool is made", first_only[i]);
}

static void print_nothing(const json_t *document)
{
    (void)document;
}

static void announce(const json_t *document, void *context)
{
    const struct launch *launch = context;
    const char *folder = launch->keep_path, *name;
    if (launch->is_return)
        document_print(document, launch->run.json, print_nothing);
    fflush(stdout);
    const json_t *path;
    json_object_foreach(json_object_get(document, "tenants"), name, path)
    {
        if (json_is_string(path) && strchr(json_string_value(path) + strlen(folder), '%'))
            NOTE(launch, "tenant %s has %s", text_quoted(name).text, json_string_value(path));
    }
    if (launch->is_return)
        swarm_dashboard_announce(launch->dashboard.address);
    folder = text_shell_word(&launch->line->arena, folder);
    NOTE(launch,
         "the pool is up until Ctrl-C or SIGTERM; give commands --config %s/admin.ini or "
         "%s/tenants/NAME.ini",
         folder, folder);
}

static bool run_kept(struct launch *launch, struct error *error)
{
    const struct service_options options = {launch->program, terminal_interrupted,
                                            terminal_note,   announce,
                                            launch,          launch->dashboard.address};
    struct keep keep;
    bool done = keep_open(&keep, launch->keep_path, error);
    launch->is_return = keep.daemon_count > 0;
    if (done && launch->is_return) {
        note_ignored_options(launch, &keep);
        catch_signals();
    } else if (done) {
        done = found_pool(launch, &keep, error);
    }
    done = done && (terminal_interrupted() || service_run(&keep, &options, error));
    keep_close(&keep);
    return done;
}

static bool run_once(struct launch *launch, struct error *error)
{
    const struct inventory_source *source = &launch->run.source;
    if (launch->driver.kind != DRIVER_NONE)
        return error_set(
            error, ERROR_INPUT,
            "--driver: an inventory's tasks have no commands; add --keep DIR, and submit some");
    return require(source->nodes_path, "nodes", error) &&
           require(source->tasks_path, "tasks", error) && run_prepare(&launch->run, error) &&
           run_mend_live(&launch->run, error) && play(launch, NULL, error);
}

bool command_swarm(struct command_line *line, struct error *error)
{
    struct launch launch = {line, .run.tenant_count = USUAL_TENANT_COUNT,
                            .driver = driver_config_default()};
    run_add_options(line, &launch.run);
    option_waive(line, "nodes", "CSV with a row per machine (required for a new pool)");
    option_waive(line, "tasks", "CSV with a row per VM, pod or process (required without --keep)");
    option_text(line, OPTION("keep", "DIR", "stay up for commands, and come back from this folder"),
                &launch.keep_path);
    option_choice(line, OPTION("driver", "NAME", "what runs submitted commands"), swarm_drivers,
                  &launch.driver.kind);
    option_choice(line, OPTION("isolation", "LEVEL", "of those commands; all but none need root"),
                  isolation_names, &launch.driver.isolation);
    swarm_dashboard_add_option(line, &launch.dashboard);
    const bool done = options_parse(line, error) &&
                      swarm_dashboard_open(&launch.dashboard, error) &&
                      run_find_program(&line->arena, &launch.program, error) &&
                      (launch.keep_path ? run_kept(&launch, error) : run_once(&launch, error));
    swarm_dashboard_close(&launch.dashboard);
    run_free(&launch.run);
    return done;
}
