/* The process that sees one run of a hook through. */
#pragma once

#include <stdint.h>
#include <sys/types.h>

enum { RUN_REPORT_FORMAT = 1 };

/* The whole content of a machine's lock file, once a run has ended. */
struct run_report {
    uint32_t format;
    enum { RUN_EXITED, RUN_SIGNALLED, RUN_TIMED_OUT, RUN_NOT_STARTED } ending;
    uint64_t ticket;
    int64_t number; /* the exit status, the signal or errno */
};

struct keeper_brief {
    char *const *arguments; /* the first is the program's absolute path */
    char *const *environment;
    const char *folder; /* to run in */
    int lock_fd, log_fd;
    uint64_t ticket, timeout_ms;
};

/* As fork returns to the parent. The keeper shares the lock, which is to be taken already. */
pid_t keeper_start(const struct keeper_brief *brief);
