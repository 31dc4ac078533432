/* Runs a dispatcher over a list of jobs, in a world where every prediction comes true. */
#pragma once

#include "base/vec.h"
#include "core/batch/terms.h"

struct batch_job {
    int64_t release_ms, duration_ms;
    const char *name; /* the replay does not read it */
};

/* In order of release, at least one, and within MAX_BATCH_MS. */
typedef VEC(struct batch_job) batch_job_list;

struct batch_load {
    int64_t work_ms, span_ms; /* the paper's W, and its L: from the first release to the last */
    int64_t shortest_ms, longest_ms;
};

struct batch_load batch_load_of(const batch_job_list *jobs);

struct job_start {
    int64_t start_ms;
    size_t machine;
};

struct rental {
    int64_t on_ms, off_ms;
};

struct batch_schedule {
    struct job_start *starts; /* one for each job */
    VEC(struct rental) machines;
};

struct batch_figures {
    int64_t cost_ms; /* machine time, setups included */
    size_t machines, peak_machines;
    int64_t mean_delay_ms, p99_delay_ms, max_delay_ms;
};

/* Fills a zeroed schedule. A machine that its policy never stops goes off after the last job. */
struct batch_figures batch_replay(const batch_job_list *jobs, const struct batch_terms *terms,
                                  struct batch_schedule *schedule);
void batch_schedule_free(struct batch_schedule *schedule);
