/* The readers of job lists, CSV and SWF, and every policy on what they accept. */
#include <assert.h>
#include <unistd.h>

#include "base/text.h"
#include "formats/batch/job_list.h"
#include "tests/fuzz/fuzz.h"

static void check_jobs(const batch_job_list *jobs)
{
    int64_t last_ms = 0;
    VEC_EACH(job, jobs) {
        assert(text_is_name(job->name) && job->duration_ms >= 0);
        assert(job->release_ms >= last_ms && job->release_ms <= MAX_BATCH_MS);
        last_ms = job->release_ms;
    }
}

static void check_replay(const batch_job_list *jobs, struct batch_terms terms)
{
    const struct batch_load load = batch_load_of(jobs);
    struct batch_schedule schedule = {0};
    const struct batch_figures figures = batch_replay(jobs, &terms, &schedule);
    assert(figures.cost_ms >= load.work_ms + terms.setup_ms);
    assert(figures.max_delay_ms <= batch_delay_bound_ms(&terms, load.longest_ms));
    batch_schedule_free(&schedule);
}

/* One short line may split into millions of jobs, which is within the limit but slow. */
static bool has_large_number(const uint8_t *data, size_t size_bytes)
{
    size_t digits = 0;
    for (size_t i = 0; i < size_bytes && digits < 3; i++)
        digits = data[i] >= '0' && data[i] <= '9' ? digits + 1 : 0;
    return digits == 3 || memchr(data, 'e', size_bytes) || memchr(data, 'E', size_bytes) ||
           memchr(data, '\0', size_bytes);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size_bytes)
{
    const struct memory_file file = memory_file_of(data, data + size_bytes);
    const enum wide_jobs wide = has_large_number(data, size_bytes) ? WIDE_WHOLE : WIDE_SPLIT;
    struct job_list list = {0};
    struct error error = {0};
    if (job_list_read(&list, file.path, wide, &error)) {
        check_jobs(&list.jobs);
        for (enum batch_policy policy = 0; policy < BATCH_POLICIES_END; policy++) {
            check_replay(&list.jobs, (struct batch_terms){policy, 3000, 700000, 1, size_bytes % 2});
            check_replay(&list.jobs,
                         (struct batch_terms){policy, MAX_BATCH_TERM_MS, 1, MAX_BATCH_TERM_MS});
        }
    } else {
        assert(error.kind == ERROR_INPUT);
        check_message(error.message);
    }
    job_list_free(&list);
    close(file.fd);
    return 0;
}

void seeds_make(void)
{
    static const char *const texts[] = {
        "name,release,duration\na,0,10\n\"b, c\",2.5,0\nd,1,1e3\n",
        "Jobs\r\nName;Release;Duration;Note\r\na;1,5;1.200,5;x\r\n",
        "; Version: 2.2\n"
        "1 0 -1 14 4 -1 -1 -1 -1 -1 1 1 1 -1 -1 -1 -1 -1\n"
        "2 7.5 -1 -1 -1 -1 -1 2 -1 -1 5 1 1 -1 -1 -1 -1 -1 ; cut\n",
    };
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        seed_write(texts[i], strlen(texts[i]));
}
