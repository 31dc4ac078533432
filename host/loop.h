/* The one loop that drives any role, by the rule of proto/driver.h.
 *
 * It works in batches. Once a step has written, the effects of that step and of all later ones are
 * held, and one commit at the end of the batch releases them. */
#pragma once

#include "host/member/store.h"
#include "host/monitor.h"
#include "host/net/transport.h"
#include "host/power/switchboard.h"
#include "host/workload/workloads.h"

/* node_new or another role's, with the rest of its arguments in `context`. */
typedef struct role *role_maker(const struct role_setup *setup, const void *context,
                                struct error *error);

struct loop_setup {
    role_maker *make_role;
    const void *context;
    const struct identity *identity;
    const char *address; /* to advertise, or NULL */
    struct store *store;
    const char *database_path; /* to keep a bulletin beside, or NULL */
    struct transport *transport;
    struct workloads *workloads;     /* a node's; else NULL */
    struct switchboard *switchboard; /* power's, unless on a dry run; else NULL */
    struct monitor *monitor;         /* or NULL */
};

/* Runs until a descriptor given to transport_wake_on is readable. False if the role cannot be made
 * from the store, at the start or after a failed write. */
bool loop_run(const struct loop_setup *setup, struct error *error);
