/* Finds the subcommand, runs it, and turns its error into a message and an exit status. */
#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "base/text.h"
#include "cli/catalogue.h"
#include "cli/commands.h"
#include "cli/terminal.h"
#include "host/workload/supervisor.h"

static const struct command commands[] = {
    {"import", command_import,
     "Turn a Kubernetes, RVTools, Proxmox or Ganeti export into an inventory"},
    {"plan", command_plan, "Find a cheaper packing of an inventory, and the moves that reach it"},
    {"report", command_report, "Write a result as one HTML page that works offline"},
    {"export", command_export, "Write a plan as a script of its platform's commands"},
    {"check", command_check, "Say whether a plan still holds for a fresh inventory"},
    {"bill", command_bill, "Split the nodes' prices among tasks and tenants"},
    {"failover", command_failover,
     "Prove whether the tasks of any K failed nodes can restart elsewhere"},
    {"swarm", command_swarm, "Play the game with a real process for each node and tenant"},
    {"sim", command_sim, "Play the game over an inventory in memory"},
    {"sweep", command_sweep, "Play a grid of experiments from one file, and report on them"},
    {"arrivals", command_arrivals, "Replay arrivals and departures under placement policies"},
    {"batch", command_batch, "Replay jobs on machines that take time to start: cost against delay"},
    {"efficiency", command_efficiency, "Compare packing heuristics by the tasks that a host holds"},
    {"generate", command_generate,
     "Write an inventory whose best packing is known, or jobs on a graph"},
    {"init", command_init, "Found a pool, and make its administrator's folder"},
    {"invite", command_invite, "Invite a member to a pool, or accept its reply"},
    {"join", command_join, "Answer an invitation, and make this machine's key and files"},
    {"charter", command_charter, "Show or change a pool's members and terms"},
    {"revoke", command_revoke, "Remove a tenant and its tasks, or another member that is no node"},
    {"drain", command_drain, "Move every task off a node, and keep it empty"},
    {"pause", command_pause, "Stop all moves for gain in a pool"},
    {"resume", command_resume, "Let tasks move for gain again"},
    {"fence", command_fence, "Declare that a node is off for good"},
    {"submit", command_submit, "Run a tenant's services and jobs, or reserve room"},
    {"cancel", command_cancel, "Give up a tenant's tasks"},
    {"status", command_status, "Show a pool, or a tenant's tasks"},
    {"logs", command_logs, "Show what a task has written, on every node where it has run"},
    {"endpoints", command_endpoints, "Say where a tenant's services listen"},
    {"doctor", command_doctor, "Test keys, reach, clocks, disk and cgroups, and say what to do"},
    {"node", command_node, "Run the daemon that owns one machine's tasks"},
    {"agent", command_agent, "Run the daemon that places and moves one tenant's tasks"},
    {"coordinator", command_coordinator, "Run the daemon that observes a pool"},
    {"power", command_power, "Run the daemon that switches machines on and off"},
    {SUPERVISE_COMMAND, command_supervise, "Run one workload for a node's daemon", true},
    {SWEEP_COMMAND, command_sweep_logs, "Remove old logs for a node's daemon", true},
    {"manual", command_manual, "Write the man pages", true},
    {"complete", command_complete, "List what may come next, for a shell's completion", true},
};

const struct command *command_at(size_t position)
{
    return position < COUNT_OF(commands) ? &commands[position] : NULL;
}

static void print_help(FILE *stream)
{
    fputs("Usage: colloc COMMAND [OPTION...]\n\n"
          "A peer-to-peer scheduler: tenants move their own tasks to where they pay less,\n"
          "and that packs the pool.\n\n"
          "Commands:\n",
          stream);
    for (size_t i = 0; i < COUNT_OF(commands); i++)
        if (!commands[i].is_unlisted)
            fprintf(stream, "  %-12s %s\n", commands[i].name, commands[i].summary);
    fputs("\n`colloc COMMAND --help` lists a command's options, and `colloc --version` the "
          "version.\n"
          "SECONDS and HOURS also take a unit: 500ms, 90s, 5min, 2h, 7d.\n"
          "Exit status: 0 done, 1 the answer is no, 2 bad input, 3 a failure at run time.\n",
          stream);
}

static bool run_command(int count, const char **arguments, int *exit_status, struct error *error)
{
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        if (strcmp(arguments[0], commands[i].name) != 0)
            continue;
        struct command_line line = {commands[i].name, commands[i].summary, count, arguments};
        const bool done = commands[i].run(&line, error);
        *exit_status = line.exit_status;
        command_line_free(&line);
        return done;
    }
    return error_set(error, ERROR_INPUT, "%s is not a command; see `colloc --help`",
                     text_quoted(arguments[0]).text);
}

static bool dispatch(int count, const char **arguments, int *exit_status, struct error *error)
{
    const char *first = arguments[0];
    if (strcmp(first, "help") == 0 && count > 1)
        return run_command(2, (const char *[]){arguments[1], "--help", NULL}, exit_status, error);
    if (strcmp(first, "help") == 0 || strcmp(first, "--help") == 0 || strcmp(first, "-h") == 0)
        print_help(stdout);
    else if (strcmp(first, "--version") == 0)
        puts("colloc " COLLOC_VERSION);
    else
        return run_command(count, arguments, exit_status, error);
    return true;
}

/* A socket or a file must not get the number of a standard stream that came to us closed. Writing
 * to the stand-in still fails. */
static void fill_closed_streams(void)
{
    for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
        if (fcntl(fd, F_GETFD) < 0)
            open("/dev/null", O_RDONLY);
}

int main(int argc, char **argv)
{
    fill_closed_streams();
    if (argc < 2) {
        print_help(stderr);
        return ERROR_INPUT;
    }
    struct error error = {0};
    int exit_status = 0;
    if (dispatch(argc - 1, (const char **)argv + 1, &exit_status, &error))
        error.kind = ERROR_NONE;
    if (fflush(stdout) != 0 || ferror(stdout))
        error_format_errno(&error, "cannot write to standard output");
    if (error.kind != ERROR_NONE)
        terminal_error(error.message);
    return error.kind == ERROR_NONE ? exit_status : (int)error.kind;
}
