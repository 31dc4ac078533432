#include "cli/experiments/sim_runs.h"

#include <inttypes.h>

#include "base/clock.h"
#include "base/files.h"
#include "cli/summary_games.h"
#include "cli/table.h"
#include "cli/terminal.h"
#include "formats/csv_writer.h"
#include "formats/document.h"
#include "formats/quantity.h"
#include "formats/result_folder.h"
#include "sim/protocol/coverage.h"

static const char *const files[] = {"runs.csv", "runs.json", NULL};

struct row {
    uint64_t seed;
    struct history_point end;
    struct history_traffic traffic;
    enum stop_reason stop_reason;
    enum equilibrium equilibrium;
    const char *violation; /* empty if the promises held */
};

struct runs {
    VEC(struct row) rows;
    struct coverage coverage;
    uint64_t cut_short, cycles;
    json_t *document;
    struct arena arena;
};

static void add_row(struct runs *runs, uint64_t seed, const struct simulation *simulation)
{
    const struct history *history = &simulation->history;
    vec_push(&runs->rows, (struct row){seed, *vec_last(&history->trajectory), history->traffic,
                                       history->stop_reason, history->equilibrium,
                                       arena_text(&runs->arena, simulation->violation)});
    vec_last(&runs->rows)->end.cost_micro += simulation->spares_micro;
    coverage_add(&runs->coverage, simulation);
    runs->cycles += history->stop_reason == STOP_CYCLE;
    runs->cut_short +=
        history->stop_reason == STOP_TIME_LIMIT || history->stop_reason == STOP_INTERRUPTED;
}

static json_t *describe_failures(const struct runs *runs)
{
    json_t *failures = alloc_require(json_array());
    VEC_EACH(row, &runs->rows) {
        if (!*row->violation)
            continue;
        json_t *failure = alloc_require(json_object());
        document_set(failure, "seed", document_count(row->seed));
        document_set(failure, "violation", json_string(row->violation));
        document_append(failures, failure);
    }
    return failures;
}

static json_t *describe_reach(const struct coverage *coverage, bool of_faults)
{
    json_t *counts = alloc_require(json_object());
    for (size_t i = 0; i < coverage_count(); i++) {
        const struct reach reach = coverage_at(coverage, i);
        if (reach.is_fault == of_faults)
            document_set(counts, reach.name, document_count(reach.count));
    }
    return counts;
}

static json_t *describe(const struct runs *runs, const struct run *run, bool is_protocol,
                        double seconds)
{
    int128 least_micro = runs->rows.items[0].end.cost_micro, most_micro = 0, sum_micro = 0;
    VEC_EACH(row, &runs->rows) {
        least_micro = MIN(least_micro, row->end.cost_micro);
        most_micro = MAX(most_micro, row->end.cost_micro);
        sum_micro += row->end.cost_micro;
    }
    json_t *document = document_new();
    document_set(document, "options", json_incref(run->options));
    document_set(document, "runs", document_count(runs->rows.count));
    document_set(document, "cut_short", document_count(runs->cut_short));
    if (runs->cycles)
        document_set(document, "cycles", document_count(runs->cycles));
    document_set(document, "min_cost", document_money(least_micro));
    document_set(document, "mean_cost", document_money(sum_micro / (int128)runs->rows.count));
    document_set(document, "max_cost", document_money(most_micro));
    document_set(document, "seconds", document_seconds(seconds));
    document_set(document, "failures", describe_failures(runs));
    if (is_protocol) {
        document_set(document, "simulated_seconds", document_seconds(runs->coverage.seconds));
        document_set(document, "faults", describe_reach(&runs->coverage, true));
        document_set(document, "recoveries", describe_reach(&runs->coverage, false));
    }
    return document;
}

static void print_counts(const json_t *document, const char *key, const char *heading)
{
    json_t *counts = json_object_get(document, key);
    if (!counts)
        return;
    struct table table = {"lr", .has_heading = true};
    table_cell(&table, "%s", heading);
    table_cell(&table, "times");
    for (void *at = json_object_iter(counts); at; at = json_object_iter_next(counts, at)) {
        table_cell(&table, "%s", json_object_iter_key(at));
        table_cell(&table, "%s", figure_of(counts, json_object_iter_key(at)).text);
    }
    table_print(&table);
    putchar('\n');
}

static void print_runs(const json_t *document)
{
    static const char *const lines[][2] = {{"runs", "runs"},
                                           {"cut short", "cut_short"},
                                           {"cycles", "cycles"},
                                           {"least cost", "min_cost"},
                                           {"mean cost", "mean_cost"},
                                           {"most cost", "max_cost"},
                                           {"simulated seconds", "simulated_seconds"},
                                           {"seconds", "seconds"}};
    print_counts(document, "faults", "fault");
    print_counts(document, "recoveries", "recovery");
    struct table table = {"lr"};
    for (size_t i = 0; i < COUNT_OF(lines); i++) {
        if (json_object_get(document, lines[i][1])) {
            table_cell(&table, "%s", lines[i][0]);
            table_cell(&table, "%s", figure_of(document, lines[i][1]).text);
        }
    }
    summary_add_optimum(&table, document);
    table_cell(&table, "failed");
    table_cell(&table, "%zu", json_array_size(json_object_get(document, "failures")));
    table_print(&table);
}

static void write_row(struct csv_writer *csv, const struct row *row)
{
    char seconds[32];
    snprintf(seconds, sizeof seconds, "%.6f", row->end.seconds);
    csv_writer_count(csv, row->seed);
    csv_writer_text(csv, money_text(row->end.cost_micro).text);
    csv_writer_count(csv, row->end.trials);
    csv_writer_count(csv, row->end.moves);
    csv_writer_count(csv, row->end.migrations);
    csv_writer_text(csv, seconds);
    csv_writer_text(csv, *row->violation ? "violation" : stop_reason_name(row->stop_reason));
    csv_writer_text(csv, equilibrium_name(row->equilibrium));
    csv_writer_count(csv, row->traffic.messages);
    csv_writer_count(csv, row->traffic.conflicts);
    csv_writer_count(csv, row->traffic.broken_deals);
    csv_writer_text(csv, row->violation);
    csv_writer_end_row(csv);
}

static bool write_runs(const void *content, const char *draft, struct error *error)
{
    static const char *const columns[] = {"seed",       "cost",      "trials",       "moves",
                                          "migrations", "seconds",   "stop_reason",  "equilibrium",
                                          "messages",   "conflicts", "broken_deals", "violation"};
    const struct runs *runs = content;
    struct csv_writer csv;
    if (!csv_writer_open(&csv, draft, files[0], error))
        return false;
    csv_writer_row(&csv, columns, COUNT_OF(columns));
    VEC_EACH(row, &runs->rows)
        write_row(&csv, row);

    char *path = alloc_format("%s/%s", draft, files[1]), *text = document_text(runs->document);
    const bool done =
        csv_writer_close(&csv, error) && file_replace(path, text, strlen(text), 0644, error);
    free(path);
    free(text);
    return done;
}

static bool check_answer(const struct runs *runs, uint64_t count, struct error *error)
{
    VEC_EACH(row, &runs->rows)
        if (*row->violation)
            return error_set(error, ERROR_ANSWER_IS_NO,
                             "%" PRIu64 " runs broke a promise; the first has --seed %" PRIu64
                             ": %s",
                             runs->coverage.failures, row->seed, row->violation);
    if (runs->cycles)
        return error_set(error, ERROR_ANSWER_IS_NO,
                         "not converged: %" PRIu64 " runs ended in a cycle", runs->cycles);
    const uint64_t unfinished = runs->cut_short + count - runs->rows.count;
    return !unfinished ||
           error_set(error, ERROR_ANSWER_IS_NO,
                     "not converged: %" PRIu64 " runs were cut short or not begun", unfinished);
}

bool sim_runs(const struct run *run, const struct series *series, struct error *error)
{
    const struct output output = {run->out, files};
    const char *const inputs[] = {run->source.nodes_path, run->source.tasks_path, NULL};
    bool done = !run->out || output_check(output, inputs, error);
    struct runs runs = {0};
    const double start_seconds = clock_now_seconds();
    for (uint64_t i = 0; done && i < series->count && (i == 0 || !terminal_interrupted()); i++) {
        struct simulation simulation;
        done = series->simulate(series->context, run->seed + i, &simulation, error);
        if (done)
            add_row(&runs, run->seed + i, &simulation);
        history_free(&simulation.history);
    }
    if (done && runs.rows.count) {
        runs.document =
            describe(&runs, run, series->is_protocol, clock_now_seconds() - start_seconds);
        series->amend(series->context, runs.document);
        done = !run->out || result_folder_write(output, write_runs, &runs, error);
        document_print(runs.document, run->json, print_runs);
        done = done && check_answer(&runs, series->count, error);
    }
    json_decref(runs.document);
    vec_free(&runs.rows);
    arena_free(&runs.arena);
    return done;
}
