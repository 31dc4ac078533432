/* colloc power */
#include "cli/commands.h"
#include "cli/daemons/daemon.h"

bool command_power(struct command_line *line, struct error *error)
{
    return daemon_command(line, WIRE__ROLE__POWER, error);
}
