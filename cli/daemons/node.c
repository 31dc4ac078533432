/* colloc node */
#include "cli/commands.h"
#include "cli/daemons/daemon.h"

bool command_node(struct command_line *line, struct error *error)
{
    return daemon_command(line, WIRE__ROLE__NODE, error);
}
