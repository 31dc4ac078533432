#include "cli/experiments/swarm_dashboard.h"

#include <poll.h>
#include <unistd.h>

#include "base/clock.h"
#include "cli/terminal.h"

enum { NO_PORT = UINT16_MAX + 1, CATCH_UP_MS = 1500, POLL_MS = 100 };

void swarm_dashboard_add_option(struct command_line *line, struct swarm_dashboard *dashboard)
{
    dashboard->port = NO_PORT;
    option_count(line, OPTION("dashboard", "PORT", "show it live on 127.0.0.1; 0 for any port"), 0,
                 UINT16_MAX, &dashboard->port);
}

bool swarm_dashboard_open(struct swarm_dashboard *dashboard, struct error *error)
{
    if (dashboard->port == NO_PORT)
        return true;
    struct error cause;
    dashboard->reservation =
        address_reserve_on_loopback((uint16_t)dashboard->port, &dashboard->chosen, &cause);
    if (dashboard->reservation == NO_SOCKET)
        return error_set(error, ERROR_RUNTIME, "--dashboard: %s; give another port, or 0 for any",
                         cause.message);
    dashboard->address = dashboard->chosen.text;
    return true;
}

void swarm_dashboard_close(struct swarm_dashboard *dashboard)
{
    if (dashboard->address)
        close(dashboard->reservation);
}

void swarm_dashboard_announce(const char *address)
{
    if (!address)
        return;
    char *note = alloc_format("the dashboard is at http://%s/", address);
    terminal_note(note);
    free(note);
}

/* A job in the background would be stopped if it read. */
static bool can_ask(void)
{
    const pid_t foreground = tcgetpgrp(STDIN_FILENO);
    return isatty(STDIN_FILENO) && (foreground < 0 || foreground == getpgrp());
}

static void await_enter(const char *prompt)
{
    terminal_note(prompt);
    struct pollfd input = {STDIN_FILENO, POLLIN};
    for (char key = 0; key != '\n' && !terminal_interrupted() && can_ask();)
        if (poll(&input, 1, POLL_MS) > 0 && read(STDIN_FILENO, &key, 1) <= 0)
            return;
}

void swarm_dashboard_show(enum swarm_moment moment, const struct swarm_options *options)
{
    if (terminal_interrupted() || (moment == SWARM_PLAYED && options->keep))
        return;
    if (moment == SWARM_SET)
        swarm_dashboard_announce(options->dashboard_address);
    if (!can_ask())
        clock_sleep_ms(CATCH_UP_MS);
    else if (moment == SWARM_SET)
        await_enter("open it, and press Enter to start the game");
    else
        await_enter("the game is over; press Enter to stop the swarm and see its result");
}
