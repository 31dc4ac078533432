#include "sim/sweep/folder.h"

#include <float.h>

#include "base/files.h"
#include "formats/csv_writer.h"
#include "formats/output.h"
#include "sim/sweep/summary.h"

static const char *const files[] = {"runs.csv", "trajectories.csv", "sweep.json", NULL};

/* A row of runs.csv is its number and grid, the axes, and then these. */
static const char *const later_columns[] = {
    "sample",   "repeat",    "instance_seed", "seed",        "status", "stop_reason", "equilibrium",
    "nodes",    "cost",      "optimum",       "ratio",       "trials", "moves",       "migrations",
    "messages", "conflicts", "seconds",       "cpu_seconds", "error"};

struct content {
    const struct sweep *sweep;
    const json_t *summary;
};

static void write_cell(struct csv_writer *csv, const json_t *value)
{
    char number[32] = "";
    if (json_is_number(value))
        snprintf(number, sizeof number, "%.*g", DBL_DIG, json_number_value(value));
    csv_writer_text(csv, json_is_string(value) ? json_string_value(value) : number);
}

static void write_run(struct csv_writer *csv, const struct sweep_run *run, size_t number)
{
    json_t *row = setting_describe(&run->setting);
    json_object_update(row, run->outcome);
    json_object_update_new(row, json_pack("{sI sI sI sI so?}", "sample", (json_int_t)run->sample,
                                          "repeat", (json_int_t)run->repeat, "instance_seed",
                                          (json_int_t)run->instance_seed, "seed",
                                          (json_int_t)run->seed, "ratio", sweep_run_ratio(run)));
    csv_writer_count(csv, number);
    csv_writer_text(csv, run->grid->name);
    for (size_t axis = 0; axis < AXIS_COUNT; axis++)
        write_cell(csv, json_object_get(row, axis_name(axis)));
    for (size_t i = 0; i < COUNT_OF(later_columns); i++)
        write_cell(csv, json_object_get(row, later_columns[i]));
    csv_writer_end_row(csv);
    json_decref(row);
}

static bool write_runs(const struct sweep *sweep, const char *draft, struct error *error)
{
    struct csv_writer csv;
    if (!csv_writer_open(&csv, draft, files[0], error))
        return false;
    csv_writer_text(&csv, "run");
    csv_writer_text(&csv, "grid");
    for (size_t axis = 0; axis < AXIS_COUNT; axis++)
        csv_writer_text(&csv, axis_name(axis));
    csv_writer_row(&csv, later_columns, COUNT_OF(later_columns));
    for (size_t i = 0; i < sweep->runs.count; i++)
        if (sweep->runs.items[i].outcome)
            write_run(&csv, &sweep->runs.items[i], i + 1);
    return csv_writer_close(&csv, error);
}

static bool write_trajectories(const struct sweep *sweep, const char *draft, struct error *error)
{
    struct csv_writer csv;
    if (!csv_writer_open(&csv, draft, files[1], error))
        return false;
    fputs("run,seconds,trials,moves,migrations,cost\n", csv.file);
    for (size_t i = 0; i < sweep->runs.count; i++) {
        const json_t *points = json_object_get(sweep->runs.items[i].outcome, "trajectory");
        for (size_t p = 0; p < json_array_size(points); p++) {
            const json_t *cells = json_array_get(points, p);
            csv_writer_count(&csv, i + 1);
            for (size_t c = 0; c < json_array_size(cells); c++)
                write_cell(&csv, json_array_get(cells, c));
            csv_writer_end_row(&csv);
        }
    }
    return csv_writer_close(&csv, error);
}

static bool write_draft(const void *opaque, const char *draft, struct error *error)
{
    const struct content *content = opaque;
    char *path = alloc_format("%s/%s", draft, files[2]), *text = document_text(content->summary);
    const bool done = write_runs(content->sweep, draft, error) &&
                      write_trajectories(content->sweep, draft, error) &&
                      file_replace(path, text, strlen(text), 0644, error);
    free(text);
    free(path);
    return done;
}

bool sweep_folder_check(const struct sweep *sweep, const char *folder, struct error *error)
{
    return output_check((struct output){folder, files}, (const char *const[]){sweep->path, NULL},
                        error);
}

bool sweep_folder_write(const struct sweep *sweep, const json_t *summary, const char *folder,
                        struct error *error)
{
    return output_write((struct output){folder, files}, write_draft,
                        &(struct content){sweep, summary}, error);
}
