/* colloc supervise and colloc sweep-logs, which a node's daemon runs. */
#include "cli/commands.h"
#include "host/workload/supervisor.h"

bool command_supervise(struct command_line *line, struct error *error)
{
    const char *folder = NULL;
    option_operand(line, "FOLDER", &folder);
    return options_parse(line, error) && supervisor_run(folder, error);
}

/* The folder is there for whoever looks at a list of processes. */
bool command_sweep_logs(struct command_line *line, struct error *error)
{
    option_operand(line, "FOLDER", &(const char *){NULL});
    return options_parse(line, error) && supervisor_sweep_logs(error);
}
