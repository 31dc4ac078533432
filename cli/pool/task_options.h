/* What can be said of one task, as the options of `submit` or as the keys of a task file. */
#pragma once

#include "cli/options.h"
#include "host/session/wishes.h"

struct task_options {
    struct wish wish;
    const char *cpu, *memory;
    unsigned kind, failover;
    bool is_movable;
    word_list command, environment, files;
    uint64_t port;
    double stop_seconds, settle_seconds, duration_seconds;
    const char *folder; /* that the paths of files start from; NULL for the present one */
};

/* They must stay where they are. */
void task_options_declare(struct command_line *line, struct task_options *options);
void task_options_free(struct task_options *options);

/* Once they are parsed: checks them, reads the files, and completes the wish in the line's arena.
 */
bool task_options_finish(struct command_line *line, struct task_options *options,
                         struct error *error);
