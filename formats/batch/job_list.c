#include <strings.h>

#include "base/index.h"
#include "base/numbers.h"
#include "base/text.h"
#include "formats/batch/reader.h"

bool job_reader_add(struct job_reader *reader, size_t line, struct batch_job job,
                    struct error *error)
{
    if (reader->list->jobs.count == MAX_BATCH_JOBS)
        return error_set(error, ERROR_INPUT, "%s:%zu: is above the limit of %d jobs", reader->path,
                         line, MAX_BATCH_JOBS);
    reader->work_ms += job.duration_ms;
    if (reader->work_ms > MAX_BATCH_MS)
        return error_set(error, ERROR_INPUT,
                         "%s:%zu: the durations so far sum to more than the limit of 1e12 seconds",
                         reader->path, line);
    job.name = arena_text(&reader->list->names, job.name);
    vec_push(&reader->list->jobs, job);
    vec_push(&reader->lines, line);
    return true;
}

static bool check_names(const struct job_reader *reader, struct error *error)
{
    const batch_job_list *jobs = &reader->list->jobs;
    struct name_index names = {0};
    size_t j = 0, first = 0;
    while (j < jobs->count && (first = name_index_add(&names, jobs->items[j].name)) == j)
        j++;
    name_index_free(&names);
    return j == jobs->count ||
           error_set(error, ERROR_INPUT, "%s:%zu: job %s is on line %zu already; rename one",
                     reader->path, reader->lines.items[j], text_quoted(jobs->items[j].name).text,
                     reader->lines.items[first]);
}

struct placed_job {
    struct batch_job job;
    size_t position;
};

static int earliest_first(const void *first, const void *second)
{
    const struct placed_job *a = first, *b = second;
    return a->job.release_ms != b->job.release_ms ? COMPARE(a->job.release_ms, b->job.release_ms)
                                                  : COMPARE(a->position, b->position);
}

static void sort_by_release(batch_job_list *jobs)
{
    size_t ordered = 1;
    while (ordered < jobs->count &&
           jobs->items[ordered - 1].release_ms <= jobs->items[ordered].release_ms)
        ordered++;
    if (ordered >= jobs->count)
        return;
    struct placed_job *placed = alloc_zeroed(jobs->count, sizeof *placed);
    for (size_t j = 0; j < jobs->count; j++)
        placed[j] = (struct placed_job){jobs->items[j], j};
    qsort(placed, jobs->count, sizeof *placed, earliest_first);
    for (size_t j = 0; j < jobs->count; j++)
        jobs->items[j] = placed[j].job;
    free(placed);
}

static bool is_named_as_log(const char *path)
{
    const char *suffix = strcasestr(path, ".swf");
    return suffix && (suffix[4] == '\0' || strcasecmp(suffix + 4, ".gz") == 0);
}

bool job_list_read(struct job_list *list, const char *path, enum wide_jobs wide,
                   struct error *error)
{
    struct job_reader reader = {list, path, wide};
    struct decoded content;
    if (!encoding_read_file(path, &content, error))
        return false;
    list->is_log = is_named_as_log(path) || swf_recognise(content.text);
    const bool is_read = (list->is_log ? swf_read : job_sheet_read)(&reader, content, error) &&
                         check_names(&reader, error);
    vec_free(&reader.lines);
    if (!is_read)
        return false;
    sort_by_release(&list->jobs);
    return list->jobs.count > 0 ||
           error_set(error, ERROR_INPUT, "%s: lists no job%s; add a line for each", path,
                     list->untimed_count ? " with a run time" : "");
}

void job_list_free(struct job_list *list)
{
    vec_free(&list->jobs);
    arena_free(&list->names);
}
