/* What a task runs: its limits, and the check that every member makes of it. */
#pragma once

#include <stdbool.h>

#include "proto/wire.h"

enum {
    MAX_WORK_WORDS = 1024,           /* in its command, and in its environment */
    MAX_WORK_TEXT_BYTES = 32 * 1024, /* of each of the two, with a zero after every word */
    MAX_WORK_FILES = 16,
    MAX_WORK_FILE_BYTES = 128 * 1024, /* of all together */
    MAX_WORK_WAIT_MS = 3600 * 1000,   /* to stop, and to settle */
    MAX_PORT = 65535,
};

/* A service that has been restarted this often without once being steady keeps failing. */
enum { FAILURES_TO_HALT = 3 };

/* What is wrong with it, as the end of a sentence that starts with the task; or NULL. */
const char *work_fault(const wire_work *work);

/* NAME=VALUE, with a name that a shell would take. */
bool work_is_variable(byte_span entry);

static inline bool spec_is_job(const wire_spec *spec)
{
    return spec->work && spec->work->kind == WIRE__WORK_KIND__JOB;
}

static inline bool spec_is_replica(const wire_spec *spec)
{
    return spec->service && *spec->service;
}

/* Zero if it has none. */
static inline uint32_t spec_port(const wire_spec *spec)
{
    return spec->work ? spec->work->port : 0;
}

/* Without its environment and files, which are large and may be secret. It borrows the rest. */
static inline wire_work work_outline(const wire_work *work)
{
    wire_work outline = *work;
    outline.n_environment = outline.n_files = 0;
    return outline;
}

static inline bool run_keeps_failing(const wire_run *run)
{
    return run && run->failures >= FAILURES_TO_HALT;
}
