#include "cli/commands.h"

bool command_failover(struct command_line *line, struct error *error)
{
    (void)line;
    return error_set(error, ERROR_INPUT, "`colloc failover` is not built yet");
}
