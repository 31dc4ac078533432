/* All that a supervisor waits for: its child, its daemon's word, and output to put in the log. The
 * rest of it is straight code that calls vigil_wait. */
#pragma once

#include <sys/types.h>

#include "host/workload/dossier.h"
#include "host/workload/log_writer.h"

struct outlet {
    enum log_stream stream;
    int read_fd, write_fd;
    size_t length;
    char text[MAX_LOG_TEXT_BYTES]; /* the start of a line */
};

struct vigil {
    bool must_stop;
    bool is_halted, is_abandoned; /* why, if not for a stop: a halt, or its folder is gone */
    pid_t child;                  /* zero once it has ended, with this status: */
    int child_status;
    bool has_children;
    struct log_writer log;
    void (*each_second)(void *context);
    void *context;

    int signal_fd;
    struct outlet outlets[2];
    uint64_t second_ends_ms, logged_bytes; /* in this second */
};

bool vigil_open(struct vigil *vigil, struct error *error);
void vigil_close(struct vigil *vigil);

/* Returns when anything has happened, and within a second. True if `fd`, which may be -1, is
 * readable. */
bool vigil_wait(struct vigil *vigil, uint64_t timeout_ms, int fd);

/* For the whole time, unless `ends_at_stop`. */
void vigil_rest(struct vigil *vigil, uint64_t duration_ms, bool ends_at_stop);

/* As fork. The child has a session of its own, default signals, the log for its output, no input,
 * and no other descriptor past an exec. It dies with the supervisor, unless it changes its user. */
pid_t vigil_fork(struct vigil *vigil);

/* Logs all output so far, and then the supervisor's own line. */
void vigil_note(struct vigil *vigil, enum log_stream stream, const char *text);

void vigil_ring(char kind, const char *text);
