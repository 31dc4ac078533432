#include <fnmatch.h>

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

/* For each job, whether another's name has the same short hash. Few do, and a table of these alone
 * fits the cache where one of a million names does not. */
static bool *find_suspects(const batch_job_list *jobs)
{
    const uint64_t slot_count = 8 * jobs->count;
    uint32_t *slots = alloc_zeroed(jobs->count, sizeof *slots);
    uint8_t *sharers = alloc_zeroed(slot_count, sizeof *sharers);
    bool *suspects = alloc_zeroed(jobs->count, sizeof *suspects);
    for (size_t j = 0; j < jobs->count; j++) {
        uint64_t hash = 0;
        for (const char *c = jobs->items[j].name; *c; c++)
            hash = hash * 257 + (unsigned char)*c;
        slots[j] = (uint32_t)((uint128)mix64(hash) * slot_count >> 64);
    }
    for (size_t j = 0; j < jobs->count; j++)
        sharers[slots[j]] += sharers[slots[j]] < 2;
    for (size_t j = 0; j < jobs->count; j++)
        suspects[j] = sharers[slots[j]] > 1;
    free(sharers);
    free(slots);
    return suspects;
}

static bool check_names(const struct job_reader *reader, struct error *error)
{
    const batch_job_list *jobs = &reader->list->jobs;
    bool *suspects = find_suspects(jobs);
    struct name_index names = {0};
    size_t again = 0, first = 0;
    for (size_t known = 0; again < jobs->count; again++)
        if (suspects[again] && name_index_add(&names, jobs->items[again].name) != known++)
            break;
    name_index_free(&names);
    free(suspects);
    if (again == jobs->count)
        return true;
    while (strcmp(jobs->items[first].name, jobs->items[again].name) != 0)
        first++;
    return error_set(error, ERROR_INPUT, "%s:%zu: job %s is on line %zu already; rename one",
                     reader->path, reader->lines.items[again],
                     text_quoted(jobs->items[again].name).text, reader->lines.items[first]);
}

static bool is_sorted(const batch_job_list *jobs)
{
    for (size_t j = 1; j < jobs->count; j++)
        if (jobs->items[j].release_ms < jobs->items[j - 1].release_ms)
            return false;
    return true;
}

/* By radix, which keeps ties in order and takes time in step with the jobs. */
static void sort_by_release(batch_job_list *jobs)
{
    enum { BITS = 10, DIGITS = 1 << BITS };
    struct batch_job *sorted = NULL;
    for (int shift = 0; !is_sorted(jobs); shift += BITS) {
        size_t next[DIGITS + 1] = {0};
        sorted = alloc_resize(sorted, jobs->capacity, sizeof *sorted);
        for (size_t j = 0; j < jobs->count; j++)
            next[(jobs->items[j].release_ms >> shift) % DIGITS + 1]++;
        for (size_t digit = 1; digit < DIGITS; digit++)
            next[digit] += next[digit - 1];
        for (size_t j = 0; j < jobs->count; j++)
            sorted[next[(jobs->items[j].release_ms >> shift) % DIGITS]++] = jobs->items[j];
        struct batch_job *spare = jobs->items;
        jobs->items = sorted;
        sorted = spare;
    }
    free(sorted);
}

static bool is_named_as_log(const char *path)
{
    return fnmatch("*.swf", path, FNM_CASEFOLD) == 0 ||
           fnmatch("*.swf.gz", path, FNM_CASEFOLD) == 0;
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
