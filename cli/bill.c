#include "cli/commands.h"

bool command_bill(struct command_line *line, struct error *error)
{
    (void)line;
    return error_set(error, ERROR_INPUT, "`colloc bill` is not built yet");
}
