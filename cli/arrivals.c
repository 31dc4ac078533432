#include "cli/commands.h"

bool command_arrivals(struct command_line *line, struct error *error)
{
    (void)line;
    return error_set(error, ERROR_INPUT, "`colloc arrivals` is not built yet");
}
