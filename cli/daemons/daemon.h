/* What `node`, `agent` and `coordinator` share. */
#pragma once

#include "cli/options.h"
#include "proto/wire.h"

bool daemon_command(struct command_line *line, wire_role role, struct error *error);
