/* The document and the folder of a comparison. */
#include "formats/csv_writer.h"
#include "formats/quantity.h"
#include "formats/result.h"
#include "formats/result_folder.h"
#include "sim/arrivals/comparison.h"

static const char *const files[] = {"series.csv", "result.json", NULL};

static const char *rules_name_of(const struct compared *row)
{
    return row->terms.rules ? row->terms.rules->name : NO_RULES_NAME;
}

static json_t *seconds_of(uint64_t ms)
{
    return document_ratio(ms, 1000);
}

static json_t *describe_bound(const struct moving_bound *bound)
{
    json_t *described = alloc_require(json_object());
    document_set(described, "moments", document_count(bound->moments));
    document_set(described, "spans", document_count(bound->spans));
    document_set(described, "unfinished_spans", document_count(bound->unfinished_spans));
    return described;
}

static void set_figures(json_t *object, const struct compared *row)
{
    const struct meter_counts *counts = &row->counts;
    const int128 cost_micro = gauge_mean(&row->cost_micro);
    const int128 bound_micro = gauge_mean(&row->bound.cost_micro);
    document_set(object, "policy", json_string(row->terms.policy.name));
    document_set(object, "rules", json_string(rules_name_of(row)));
    document_set(object, "mean_cost", document_money(cost_micro));
    document_set(object, "mean_lower_bound", document_money(bound_micro));
    document_set(object, "ratio", document_ratio(cost_micro, bound_micro));
    document_set(object, "peak_cost", document_money(row->cost_micro.peak));
    document_set(object, "mean_nodes_used", document_money(gauge_mean(&row->nodes_micro)));
    document_set(object, "peak_nodes_used", document_count(row->nodes_micro.peak / ONE_MICRO));
    document_set(object, "refusals", document_count(counts->refusals));
    document_set(object, "never_placed", document_count(counts->unplaced));
    document_set(object, "mean_waiting", document_money(gauge_mean(&row->waiting_micro)));
    document_set(object, "longest_wait", seconds_of(counts->longest_wait_ms));
    document_set(object, "moves", document_count(counts->moves));
    document_set(object, "migrations", document_count(counts->migrations));
    document_set(object, "migrations_per_arrival",
                 document_ratio(counts->migrations, counts->arrivals));
    document_set(object, "bound", describe_bound(&row->bound));
}

/* Least waiting first, as tasks that do not run are cheap. */
static bool is_better(const struct compared *first, const struct compared *second)
{
    const int128 waiting = gauge_mean(&first->waiting_micro) - gauge_mean(&second->waiting_micro);
    const bool has_refusals = first->counts.refusals || second->counts.refusals;
    return has_refusals && waiting
               ? waiting < 0
               : gauge_mean(&first->cost_micro) < gauge_mean(&second->cost_micro);
}

json_t *comparison_document(const struct comparison *comparison, json_t *options)
{
    const struct timeline *timeline = comparison->timeline;
    const struct compared *best = comparison->rows.items;
    json_t *document = document_new(), *rows = alloc_require(json_array());
    for (size_t i = 0; i < comparison->rows.count; i++) {
        const struct compared *row = &comparison->rows.items[i];
        json_t *described = alloc_require(json_object());
        set_figures(described, row);
        document_set(described, "seconds", document_seconds(row->seconds));
        document_append(rows, described);
        best = is_better(row, best) ? row : best;
    }
    document_set(document, "options", json_incref(options));
    document_set(document, "start", seconds_of(timeline->window.begin_ms));
    document_set(document, "end", seconds_of(timeline->window.end_ms));
    document_set(document, "arrivals", document_count(best->counts.arrivals));
    document_set(document, "zero_length_tasks", document_count(timeline->fleeting_count));
    set_figures(document, best);
    document_set(document, "policies", rows);
    return document;
}

bool comparison_check_folder(const char *folder, const struct inventory_source *inputs,
                             struct error *error)
{
    const char *const paths[] = {inputs->nodes_path, inputs->tasks_path, NULL};
    return output_check((struct output){folder, files}, paths, error);
}

static void write_series(struct csv_writer *csv, const struct compared *row)
{
    const struct window window = row->cost_micro.window;
    const struct gauge *const gauges[] = {&row->cost_micro, &row->bound.cost_micro,
                                          &row->nodes_micro, &row->waiting_micro};
    for (size_t slice = 0; slice < window_slice_count(window); slice++) {
        csv_writer_text(csv, row->terms.policy.name);
        csv_writer_text(csv, rules_name_of(row));
        csv_writer_text(csv, seconds_text(window_slice_begin_ms(window, slice)).text);
        for (size_t i = 0; i < COUNT_OF(gauges); i++)
            csv_writer_text(csv, money_text(gauge_slice_mean(gauges[i], slice)).text);
        csv_writer_end_row(csv);
    }
}

struct content {
    const struct comparison *comparison;
    const json_t *document;
};

static bool write_files(const void *context, const char *draft, struct error *error)
{
    static const char *const columns[] = {"policy",      "rules",      "seconds", "cost",
                                          "lower_bound", "nodes_used", "waiting"};
    const struct content *content = context;
    struct csv_writer csv;
    if (!csv_writer_open(&csv, draft, files[0], error))
        return false;
    csv_writer_row(&csv, columns, COUNT_OF(columns));
    VEC_EACH(row, &content->comparison->rows)
        write_series(&csv, row);
    return csv_writer_close(&csv, error) && result_write_document(content->document, draft, error);
}

bool comparison_write(const struct comparison *comparison, const json_t *document,
                      const char *folder, struct error *error)
{
    return result_folder_write((struct output){folder, files}, write_files,
                               &(struct content){comparison, document}, error);
}
