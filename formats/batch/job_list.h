/* The jobs that `colloc batch` replays, from CSV or from a log in the Standard Workload Format. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "core/batch/replay.h"

enum { MAX_BATCH_JOBS = 10000000 };

/* What becomes of a log's job on several processors: one job, or one for each processor. */
enum wide_jobs { WIDE_WHOLE, WIDE_SPLIT };

struct job_list {
    batch_job_list jobs; /* in order of release, and then of the file; no two share a name */
    bool is_log;
    size_t wide_count, untimed_count; /* of a log's jobs; those with no run time are left out */
    struct arena names;
};

/* Reads into a zeroed one, which is to be freed either way. The file may be gzipped. */
bool job_list_read(struct job_list *list, const char *path, enum wide_jobs wide,
                   struct error *error);
void job_list_free(struct job_list *list);
