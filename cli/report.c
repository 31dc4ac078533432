#include "cli/commands.h"

bool command_report(struct command_line *line, struct error *error)
{
    (void)line;
    return error_set(error, ERROR_INPUT, "`colloc report` is not built yet");
}
