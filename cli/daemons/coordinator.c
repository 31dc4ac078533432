/* colloc coordinator */
#include "cli/commands.h"
#include "cli/daemons/daemon.h"

bool command_coordinator(struct command_line *line, struct error *error)
{
    return daemon_command(line, WIRE__ROLE__COORDINATOR, error);
}
