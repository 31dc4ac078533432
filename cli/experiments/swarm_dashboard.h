/* `swarm --dashboard PORT`. */
#pragma once

#include "cli/options.h"
#include "host/net/address.h"
#include "sim/swarm/swarm.h"

struct swarm_dashboard {
    uint64_t port;
    const char *address; /* NULL unless it is open */
    struct local_address chosen;
    int reservation;
};

void swarm_dashboard_add_option(struct command_line *line, struct swarm_dashboard *dashboard);

/* Reserves the port, if one was asked for, so that a taken one is refused before anything starts.
 */
bool swarm_dashboard_open(struct swarm_dashboard *dashboard, struct error *error);
void swarm_dashboard_close(struct swarm_dashboard *dashboard);

/* Says where it is, unless the address is NULL. */
void swarm_dashboard_announce(const char *address);

/* A small swarm is over before anyone has opened a browser. So on a terminal this waits for Enter,
 * and otherwise just long enough for an open page to catch up. */
void swarm_dashboard_show(enum swarm_moment moment, const struct swarm_options *options);
