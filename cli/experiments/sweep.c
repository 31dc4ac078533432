/* colloc sweep */
#include <inttypes.h>
#include <signal.h>

#include "cli/commands.h"
#include "cli/experiments/sweep_table.h"
#include "cli/run.h"
#include "cli/table.h"
#include "cli/terminal.h"
#include "formats/quantity.h"
#include "formats/report/report.h"
#include "sim/sweep/folder.h"
#include "sim/sweep/outcome.h"
#include "sim/sweep/runners.h"
#include "sim/sweep/summary.h"

enum { MAX_JOBS = 512, MOST_SHARDS_NAMED = 40 };

struct request {
    struct command_line *line;
    const char *path, *out, *data;
    word_list grid_names, overrides;
    struct shard shard;
    uint64_t job_count;
    bool merges, retries, json;

    struct sweep sweep;
    struct recollection found;
    struct journal journal;
    run_queue queue;
};

#define FORMAT(request, ...) arena_format(&(request)->line->arena, __VA_ARGS__)

static const char *parse_shard(const char *text, void *target)
{
    struct shard *shard = target;
    char *copy = alloc_text(text), *count = copy;
    const char *number = strsep(&count, "/");
    const bool is_good = count && count_parse(count, 1, MAX_SHARDS, &shard->count) &&
                         count_parse(number, 1, shard->count, &shard->number);
    free(copy);
    return is_good ? NULL : "use I/N, with I from 1 to N and N up to 10000, like 2/8";
}

static bool parse_request(struct request *request, struct error *error)
{
    struct command_line *line = request->line;
    option_operand(line, "FILE", &request->path);
    option_text(line,
                REQUIRED_OPTION("out", "DIR", "write runs.csv and the report here, or go on there"),
                &request->out);
    option_text(line, OPTION("data", "DIR", "look for traces here, and not beside FILE"),
                &request->data);
    option_texts(line, OPTION("grid", "NAME", "only this grid; give it once for each"),
                 &request->grid_names);
    option_texts(line, OPTION("set", "KEY=VALUES", "change a key in every grid, like samples=3"),
                 &request->overrides);
    option_count(line, OPTION("max-parallel", "N", "runs at a time"), 1, MAX_JOBS,
                 &request->job_count);
    option_custom(line, OPTION("shard", "I/N", "play only the Ith of N parts, for a later --merge"),
                  parse_shard, &request->shard);
    option_switch(line, "merge", "play nothing, and write the results of the shards",
                  &request->merges);
    option_switch(line, "retry", "play again the runs that failed or were cut short",
                  &request->retries);
    option_json(line, &request->json);
    if (!options_parse(line, error))
        return false;
    if (request->merges && (option_given(line, "shard") || request->retries))
        return error_set(error, ERROR_INPUT, "--merge plays nothing, so it takes no --%s",
                         request->retries ? "retry" : "shard");
    return true;
}

static struct texts texts_of(word_list words)
{
    return (struct texts){words.items, words.count};
}

static bool lay_out(struct request *request, struct error *error)
{
    struct sweep *sweep = &request->sweep;
    if (!sweep_read(sweep, request->path, texts_of(request->overrides), error) ||
        !sweep_lay_out(sweep, texts_of(request->grid_names), request->data, error))
        return false;
    VEC_EACH(grid, &sweep->grids)
        if (grid->absent_path)
            terminal_note(FORMAT(request,
                                 "the grid %s is skipped: there is no %s; --data names the folder "
                                 "that holds %s",
                                 grid->name, grid->absent_path, grid->trace_name));
    if (sweep->runs.count == 0)
        return error_set(error, ERROR_INPUT, "%s: no grid is left to run", request->path);
    if (sweep_folder_check(sweep, request->out, error))
        return true;
    error_prefix(error, "--out");
    return false;
}

static bool recall(struct request *request, struct error *error)
{
    const struct recollection *found = &request->found;
    if (!journals_recall(&request->sweep, request->out, &request->found, error))
        return false;
    if (found->stale_count)
        terminal_note(FORMAT(request,
                             "the sweep has changed: it no longer asks for %zu of the runs that "
                             "%s remembers, and they are left out",
                             found->stale_count, request->out));
    if (found->damaged_count)
        terminal_note(FORMAT(request, "%s/journal has damaged lines, which are ignored: %zu",
                             request->out, found->damaged_count));
    return true;
}

static void fill_queue(struct request *request)
{
    size_t done_count = 0;
    VEC_EACH(run, &request->sweep.runs) {
        if (shard_number_of(run, request->shard.count) != request->shard.number)
            continue;
        if (!run->outcome || (request->retries && outcome_status(run->outcome) != RUN_OK))
            vec_push(&request->queue, run);
        else
            done_count++;
    }
    if (done_count)
        terminal_note(FORMAT(request, "%zu of %zu runs are already done", done_count,
                             done_count + request->queue.count));
}

static bool goes_on(const struct history_point *now)
{
    (void)now;
    return !terminal_interrupted();
}

static bool show_progress(void *context, size_t finished_count)
{
    const struct request *request = context;
    const size_t count = request->queue.count;
    const struct sweep_run *run = request->queue.items[MIN(finished_count, count - 1)];
    terminal_progress("%zu of %zu runs  %s, %" PRId64 " tasks", finished_count, count,
                      run->grid->name, run->setting.of[AXIS_TASKS]);
    return !terminal_interrupted();
}

static bool remember(void *context, const struct sweep_run *run, struct error *error)
{
    return journal_add(&((struct request *)context)->journal, run, error);
}

static bool play_shard(struct request *request, struct error *error)
{
    if (!journal_open(&request->journal, request->out, request->shard, error))
        return false;
    fill_queue(request);
    const char *program;
    if (!run_find_program(&request->line->arena, &program, error))
        return false;
    const struct runner_options options = {
        request->job_count, {program, goes_on, terminal_note}, show_progress, remember, request};
    terminal_catch_interrupts();
    signal(SIGPIPE, SIG_IGN); /* a note to a closed pipe must not end a run */
    const bool done = runners_play(&request->queue, &options, error);
    terminal_progress_clear();
    return done;
}

static const char *name_lack(struct request *request, struct shard shard, size_t run_count)
{
    VEC_EACH(begun, &request->found.shards)
        if (begun->number == shard.number && begun->count == shard.count)
            return FORMAT(request, "%" PRIu64 "/%" PRIu64 " (%zu to run)", shard.number,
                          shard.count, run_count);
    return FORMAT(request, "%" PRIu64 "/%" PRIu64, shard.number, shard.count);
}

/* If the folder has seen several divisions, it speaks of the finest. */
static bool check_shards(struct request *request, struct error *error)
{
    uint64_t count = 0;
    VEC_EACH(shard, &request->found.shards)
        count = MAX(count, shard->count);
    if (count == 0)
        return error_set(error, ERROR_INPUT,
                         "%s/journal holds no shard; give the folder that --out named for them",
                         request->out);
    size_t *lacks = arena_alloc(&request->line->arena, count + 1, sizeof *lacks), short_count = 0;
    VEC_EACH(run, &request->sweep.runs)
        lacks[shard_number_of(run, count)] += !run->outcome;
    const char *names = "";
    for (struct shard shard = {1, count}; shard.number <= count; shard.number++)
        if (lacks[shard.number] && ++short_count <= MOST_SHARDS_NAMED)
            names = FORMAT(request, "%s%s%s", names, *names ? ", " : "",
                           name_lack(request, shard, lacks[shard.number]));
    if (short_count > MOST_SHARDS_NAMED)
        names = FORMAT(request, "%s and %zu more", names, short_count - MOST_SHARDS_NAMED);
    return short_count == 0 ||
           error_set(error, ERROR_ANSWER_IS_NO,
                     "nothing is merged. Play each missing shard with --shard, or all without "
                     "--merge. Missing: %s",
                     names);
}

static bool check_answer(const json_t *document, struct error *error)
{
    if (outcome_number(document, "pending") > 0)
        return error_set(error, ERROR_ANSWER_IS_NO,
                         "interrupted; the same command goes on from here");
    const json_t *first = json_array_get(json_object_get(document, "failures"), 0);
    return !first ||
           error_set(error, ERROR_ANSWER_IS_NO,
                     "not every run is ok, and --retry plays those again; the first is "
                     "run %s, of the grid %s: %s",
                     figure_of(first, "run").text, text_of(first, "grid"), text_of(first, "error"));
}

static bool write_results(const struct request *request, const json_t *summary, struct error *error)
{
    if (!sweep_folder_write(&request->sweep, summary, request->out, error))
        return false;
    json_t *report = report_document(request->out, error);
    const bool done = report && report_write(report, request->out, error);
    json_decref(report);
    return done;
}

static bool finish(const struct request *request, struct error *error)
{
    const bool is_part = option_given(request->line, "shard");
    json_t *document =
        is_part ? sweep_tally(&request->sweep, request->shard) : sweep_summary(&request->sweep);
    if (is_part)
        document_set(
            document, "shard",
            json_sprintf("%" PRIu64 "/%" PRIu64, request->shard.number, request->shard.count));
    const bool is_written = is_part || write_results(request, document, error);
    document_print(document, request->json, sweep_table_print);
    if (is_written && !is_part && !request->json)
        puts("runs.csv has a row for each, and " REPORT_FILE " has the figures.");
    const bool done = is_written && check_answer(document, error);
    json_decref(document);
    return done;
}

bool command_sweep(struct command_line *line, struct error *error)
{
    struct request request = {line, .shard = {1, 1}, .job_count = MIN(run_core_count(), MAX_JOBS)};
    const bool done =
        parse_request(&request, error) && lay_out(&request, error) && recall(&request, error) &&
        (request.merges ? check_shards(&request, error) : play_shard(&request, error)) &&
        finish(&request, error);
    journal_close(&request.journal);
    vec_free(&request.queue);
    vec_free(&request.found.shards);
    vec_free(&request.grid_names);
    vec_free(&request.overrides);
    sweep_free(&request.sweep);
    return done;
}
