#include "cli/commands.h"

bool command_import(struct command_line *line, struct error *error)
{
    (void)line;
    return error_set(error, ERROR_INPUT, "`colloc import` is not built yet");
}
