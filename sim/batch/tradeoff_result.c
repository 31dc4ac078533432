/* The document and the folder of `colloc batch`. */
#include "formats/csv_writer.h"
#include "formats/document.h"
#include "formats/result.h"
#include "formats/result_folder.h"
#include "sim/batch/tradeoff.h"

enum { NAMES_AHEAD = 8 };

static const char *const files[] = {"schedule.csv", "machines.csv", "result.json", NULL};

json_t *tradeoff_time(int64_t ms)
{
    return ms == BATCH_NEVER ? json_null() : document_money((int128)ms * 1000);
}

static void set_figures(json_t *object, const struct tradeoff *tradeoff,
                        const struct tradeoff_point *point)
{
    const struct batch_terms *terms = &point->terms;
    const struct batch_figures *figures = &point->figures;
    const int64_t bound_ms = tradeoff->load.work_ms + terms->setup_ms;
    document_set(object, "policy", json_string(batch_policy_name(terms->policy)));
    document_set(object, "work_stealing", json_boolean(terms->steals_work));
    document_set(object, "epsilon",
                 batch_policy_has_epsilon(terms->policy) ? document_money(terms->epsilon_micro)
                                                         : json_null());
    document_set(
        object, "idle_timeout",
        tradeoff_time(terms->policy == BATCH_IDLE_TIMEOUT ? terms->idle_timeout_ms : BATCH_NEVER));
    document_set(object, "cost", tradeoff_time(figures->cost_ms));
    document_set(object, "lower_bound", tradeoff_time(bound_ms));
    document_set(object, "ratio", document_ratio(figures->cost_ms, bound_ms));
    document_set(object, "mean_delay", tradeoff_time(figures->mean_delay_ms));
    document_set(object, "p99_delay", tradeoff_time(figures->p99_delay_ms));
    document_set(object, "max_delay", tradeoff_time(figures->max_delay_ms));
    document_set(object, "delay_bound",
                 tradeoff_time(batch_delay_bound_ms(terms, tradeoff->load.longest_ms)));
    document_set(object, "within_max_delay", json_boolean(tradeoff_keeps_limit(tradeoff, point)));
    document_set(object, "machines", document_count(figures->machines));
    document_set(object, "peak_machines", document_count(figures->peak_machines));
}

json_t *tradeoff_document(const struct tradeoff *tradeoff, json_t *options)
{
    json_t *document = document_new(), *replays = alloc_require(json_array());
    document_set(document, "options", json_incref(options));
    document_set(document, "jobs", document_count(tradeoff->list->jobs.count));
    document_set(document, "jobs_without_run_time", document_count(tradeoff->list->untimed_count));
    document_set(document, "wide_jobs", document_count(tradeoff->list->wide_count));
    document_set(document, "work", tradeoff_time(tradeoff->load.work_ms));
    document_set(document, "release_span", tradeoff_time(tradeoff->load.span_ms));
    document_set(document, "shortest_job", tradeoff_time(tradeoff->load.shortest_ms));
    document_set(document, "longest_job", tradeoff_time(tradeoff->load.longest_ms));
    for (size_t i = 0; i < tradeoff->points.count; i++) {
        const struct tradeoff_point *point = &tradeoff->points.items[i];
        json_t *described = alloc_require(json_object());
        set_figures(described, tradeoff, point);
        document_set(described, "seconds", document_seconds(point->seconds));
        document_append(replays, described);
        if (i == tradeoff->chosen)
            set_figures(document, tradeoff, point);
    }
    document_set(document, "replays", replays);
    return document;
}

bool tradeoff_check_folder(const char *folder, const char *jobs_path, struct error *error)
{
    return output_check((struct output){folder, files}, (const char *const[]){jobs_path, NULL},
                        error);
}

/* Millions are written, and this is several times as fast as printf or money_text. */
static void write_thousandths(struct csv_writer *csv, int64_t milli)
{
    char text[24] = "", *start = text + sizeof text - 1;
    int places = 3;
    for (; places > 0 && milli % 10 == 0; places--)
        milli /= 10;
    for (int written = 0; milli > 0 || written <= places; written++, milli /= 10) {
        if (written == places && places > 0)
            *--start = '.';
        *--start = (char)('0' + milli % 10);
    }
    csv_writer_text(csv, start);
}

static void write_machine(struct csv_writer *csv, size_t machine)
{
    write_thousandths(csv, 1000 * ((int64_t)machine + 1));
}

static bool write_schedule(const struct tradeoff *tradeoff, const char *draft, struct error *error)
{
    struct csv_writer csv;
    if (!csv_writer_open(&csv, draft, files[0], error))
        return false;
    fputs("job,machine,start,end\n", csv.file);
    for (size_t j = 0; j < tradeoff->list->jobs.count; j++) {
        const struct batch_job *job = &tradeoff->list->jobs.items[j];
        const struct job_start start = tradeoff->schedule.starts[j];
        /* Sorting may have scattered the names. */
        if (j + NAMES_AHEAD < tradeoff->list->jobs.count)
            __builtin_prefetch(job[NAMES_AHEAD].name);
        csv_writer_text(&csv, job->name);
        write_machine(&csv, start.machine);
        write_thousandths(&csv, start.start_ms);
        write_thousandths(&csv, start.start_ms + job->duration_ms);
        csv_writer_end_row(&csv);
    }
    return csv_writer_close(&csv, error);
}

static bool write_machines(const struct batch_schedule *schedule, const char *draft,
                           struct error *error)
{
    struct csv_writer csv;
    if (!csv_writer_open(&csv, draft, files[1], error))
        return false;
    fputs("machine,on,off\n", csv.file);
    for (size_t m = 0; m < schedule->machines.count; m++) {
        write_machine(&csv, m);
        write_thousandths(&csv, schedule->machines.items[m].on_ms);
        write_thousandths(&csv, schedule->machines.items[m].off_ms);
        csv_writer_end_row(&csv);
    }
    return csv_writer_close(&csv, error);
}

struct content {
    const struct tradeoff *tradeoff;
    const json_t *document;
};

static bool write_files(const void *context, const char *draft, struct error *error)
{
    const struct content *content = context;
    return write_schedule(content->tradeoff, draft, error) &&
           write_machines(&content->tradeoff->schedule, draft, error) &&
           result_write_document(content->document, draft, error);
}

bool tradeoff_write(const struct tradeoff *tradeoff, const json_t *document, const char *folder,
                    struct error *error)
{
    return result_folder_write((struct output){folder, files}, write_files,
                               &(struct content){tradeoff, document}, error);
}
