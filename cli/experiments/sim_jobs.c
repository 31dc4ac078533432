#include "cli/experiments/sim_jobs.h"

#include "cli/table.h"
#include "cli/terminal.h"
#include "core/jobs/response.h"
#include "formats/jobs_result.h"
#include "formats/links.h"
#include "formats/output.h"

void sim_jobs_add_options(struct command_line *line, struct sim_jobs *jobs)
{
    option_text(line, OPTION("links", "FILE", "CSV with a row per link between two nodes"),
                &jobs->links_path);
    option_text(line, OPTION("job-links", "FILE", "CSV with a row per link between a job's tasks"),
                &jobs->job_links_path);
}

static bool check_options(const struct run *run, const struct command_line *line, const char *cause,
                          struct error *error)
{
    static const char *const of_solvers[] = {"solver", "degree", "max-depth"};
    const char *option = run->quiet_trials ? "stop" : run->policy.spreads ? NULL : "arrivals";
    for (size_t i = 0; i < COUNT_OF(of_solvers); i++)
        if (option_given(line, of_solvers[i]))
            option = of_solvers[i];
    return !option ||
           error_set(error, ERROR_INPUT,
                     "--%s: is for single tasks, but %s, so jobs move whole; leave it out", option,
                     cause);
}

static bool check_size(const struct sim_jobs *jobs, const struct inventory *inventory,
                       const char *cause, struct error *error)
{
    if (inventory->cluster.machine_count > JOB_GAME_MAX_NODES ||
        inventory->cluster.task_count > JOB_GAME_MAX_TASKS)
        return error_set(error, ERROR_INPUT,
                         "%s, so jobs move whole, and the limits are %d nodes and %d tasks", cause,
                         JOB_GAME_MAX_NODES, JOB_GAME_MAX_TASKS);
    VEC_EACH(job, &jobs->graphs.jobs)
        if (job->tasks.count > JOB_GAME_MAX_JOB_TASKS)
            return error_set(
                error, ERROR_INPUT,
                "%s:%u: job %s passes the limit of %d tasks for a job that moves whole",
                inventory->tasks_path,
                inventory->tasks[job->tasks.items[JOB_GAME_MAX_JOB_TASKS]].line,
                text_quoted(inventory_job_name(inventory, job)).text, JOB_GAME_MAX_JOB_TASKS);
    return true;
}

static bool read_links(struct sim_jobs *jobs, struct inventory *inventory, struct error *error)
{
    const size_t shown_count = inventory->notes.count;
    const bool done = links_read(&jobs->graphs, inventory, jobs->links_path, error) &&
                      job_links_read(&jobs->graphs, inventory, jobs->job_links_path, error);
    for (size_t i = shown_count; i < inventory->notes.count; i++)
        terminal_note(inventory->notes.items[i]);
    return done;
}

static bool check_out(const struct sim_jobs *jobs, const char *out, struct error *error)
{
    const char *const inputs[] = {jobs->links_path, jobs->job_links_path, NULL};
    if (!out || output_check((struct output){out, result_files}, inputs, error))
        return true;
    error_prefix(error, "--out");
    return false;
}

static bool has_jobs(const struct inventory *inventory)
{
    for (size_t t = 0; t < inventory->cluster.task_count; t++)
        if (inventory->tasks[t].job)
            return true;
    return false;
}

bool sim_jobs_prepare(struct sim_jobs *jobs, struct run *run, const struct command_line *line,
                      bool is_direct, struct error *error)
{
    struct inventory *inventory = &run->inventory;
    const bool is_game = is_direct && run->rules.search == MOVES_BY_TRIAL;
    if (!jobs->links_path != !jobs->job_links_path)
        return error_set(error, ERROR_INPUT, "give both --links and --job-links, or neither");
    if (jobs->links_path && !is_game)
        return error_set(error, ERROR_INPUT,
                         "--links needs --engine direct, and --rules game or paper");
    if (!jobs->links_path && !has_jobs(inventory))
        return true;
    jobs->graphs = inventory_graphs(inventory);
    const uint32_t uneven = inventory_uneven_job(inventory);
    jobs->move_whole = is_game && (jobs->links_path || uneven != NO_TASK);
    if (!jobs->move_whole)
        return true;

    document_set(run->options, "game", json_string(jobs->links_path ? "general" : "parallel"));
    const char *cause = jobs->links_path
                            ? "there are --links"
                            : arena_format(&inventory->arena, "job %s is not uniform",
                                           text_quoted(inventory->tasks[uneven].job).text);
    return check_options(run, line, cause, error) && check_size(jobs, inventory, cause, error) &&
           (!jobs->links_path ||
            (check_out(jobs, run->out, error) && read_links(jobs, inventory, error)));
}

struct history sim_jobs_play(struct sim_jobs *jobs, const struct run *run,
                             const struct play_options *options)
{
    job_play_free(&jobs->play);
    jobs->play =
        play_jobs(&run->mending.start.cluster, &jobs->graphs, options, USUAL_RESPONSE_WORK);
    const struct history history = jobs->play.history;
    jobs->play.history = (struct history){.stop_reason = history.stop_reason};
    return history;
}

static const char *reason_for(enum job_state state)
{
    return state == JOB_NO_EMBEDDING
               ? "no distinct nodes have the room and the links for it, where the others are"
               : "the search for nodes with the room and the links for it was cut short";
}

bool sim_jobs_check_embedded(const struct sim_jobs *jobs, const struct run *run,
                             struct error *error)
{
    if (!jobs->move_whole || jobs->play.history.stop_reason != STOP_EQUILIBRIUM)
        return true;
    for (size_t j = 0; j < jobs->graphs.jobs.count; j++)
        if (!job_state_is_embedded(jobs->play.states[j]))
            return error_set(
                error, ERROR_ANSWER_IS_NO, "job %s is not embedded: %s",
                text_quoted(inventory_job_name(&run->inventory, &jobs->graphs.jobs.items[j])).text,
                reason_for(jobs->play.states[j]));
    return true;
}

/* What keeps one task off the nodes says little about its job. */
static void explain_unplaced(const struct sim_jobs *jobs, const struct inventory *inventory,
                             const json_t *unplaced)
{
    for (size_t i = 0; i < json_array_size(unplaced); i++) {
        json_t *entry = json_array_get(unplaced, i);
        const uint32_t task = name_index_get(&inventory->task_names, text_of(entry, "task"));
        const enum job_state state = jobs->play.states[jobs->graphs.job_of_task[task]];
        if (inventory->tasks[task].job && state != JOB_UNTRIED)
            document_set(entry, "reason",
                         json_sprintf("its job is not embedded: %s", reason_for(state)));
    }
}

void sim_jobs_describe(const struct sim_jobs *jobs, const struct result *result, json_t *document)
{
    const struct inventory *inventory = result->inventory;
    if (!jobs->graphs.job_of_task)
        return;
    jobs_describe(document, inventory, &jobs->graphs, result->homes, jobs->links_path != NULL);
    if (!jobs->move_whole)
        return;
    jobs_describe_turns(document, inventory, &jobs->graphs, result->history, &jobs->play.turns,
                        jobs->play.cycle_start);
    explain_unplaced(jobs, inventory, json_object_get(document, "unplaced"));
}

void sim_jobs_free(struct sim_jobs *jobs)
{
    graphs_free(&jobs->graphs);
    job_play_free(&jobs->play);
}
