/* The commands and their options, for whatever describes them: the manual and completion. */
#pragma once

#include "cli/options.h"

struct command {
    const char *name;
    bool (*run)(struct command_line *line, struct error *error);
    const char *summary;
    bool is_unlisted;
};

/* The table in main.c. NULL past its end. */
const struct command *command_at(size_t position);

/* A line on which the command has declared its options, and done nothing else. To be freed. */
static inline struct command_line command_describe(const struct command *command)
{
    struct command_line line = {command->name, command->summary, .is_only_described = true};
    command->run(&line, &(struct error){0});
    return line;
}
