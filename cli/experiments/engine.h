/* --engine and --faults, for the commands that simulate. */
#pragma once

#include "cli/options.h"

enum engine { ENGINE_DIRECT, ENGINE_PROTOCOL };

extern const char *const engine_names[];

void engine_add_options(struct command_line *line, unsigned *engine, unsigned *faults);
