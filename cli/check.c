#include "cli/commands.h"

bool command_check(struct command_line *line, struct error *error)
{
    (void)line;
    return error_set(error, ERROR_INPUT, "`colloc check` is not built yet");
}
