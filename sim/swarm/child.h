/* Starts a daemon that cannot outlive this process. */
#pragma once

#include <sys/types.h>

#include "base/error.h"

struct child_command {
    const char *program, *subcommand, *config_path;
    const char *log_path;     /* its output is added to this file */
    int listener;             /* a socket for it to inherit, or NO_SOCKET */
    const char *http_address; /* for its --http, or NULL */
};

/* Its process id, or zero on failure. It gets a process group of its own, so Ctrl-C at the terminal
 * reaches only the caller. It is killed when the calling thread ends. */
pid_t child_start(const struct child_command *command, struct error *error);

/* If its log is past the limit, that becomes LOG.1 and is emptied. The child may be running. */
enum { CHILD_LOG_BYTES = 1 << 20 };
void child_rotate_log(const struct child_command *command);
