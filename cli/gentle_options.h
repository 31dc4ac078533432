/* --min-stay, --moves-per-day and --replica-gap, for the commands that make or change a charter. */
#pragma once

#include "cli/options.h"
#include "proto/gentleness.h"

/* What the target holds is the default; the help leaves out GENTLENESS_STAYS. */
void gentle_add_options(struct command_line *line, struct gentleness *target);

bool gentle_options_given(const struct command_line *line);
