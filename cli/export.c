#include "cli/commands.h"

bool command_export(struct command_line *line, struct error *error)
{
    (void)line;
    return error_set(error, ERROR_INPUT, "`colloc export` is not built yet");
}
