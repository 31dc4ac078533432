/* A tenant's commands, through its own agent on this machine. */
#pragma once

#include <jansson.h>

#include "host/session/session.h"

typedef VEC(wire_spec *) spec_list;

/* What the agent last said of some tasks, by name. A zeroed one is empty. */
struct task_listing {
    VEC(const wire_task_status *) tasks;
    bool is_early; /* the agent has yet to hear from the nodes */
    struct arena arena;
};
void task_listing_free(struct task_listing *listing);

/* Does it run on this machine at this moment? */
bool tenancy_has_agent(const struct session *session);

/* Comes before the rest. It waits a little for an agent that has only just started or joined. */
bool tenancy_begin(struct session *session, const char *purpose, struct error *error);

/* All or none. The specs have their ids. */
bool tenancy_submit(struct session *session, const spec_list *specs, struct error *error);

/* All or none. A service's name stands for all its replicas. Adds the tasks to `ids`. */
bool tenancy_cancel(struct session *session, const char *const *names, size_t count,
                    struct id_index *ids, struct error *error);

/* A zeroed one passes the latest task of each name. */
struct task_filter {
    const struct id_index *ids; /* if either of these is given, only the tasks that are in one */
    const struct name_index *services;
    bool has_superseded, only_with_port;
};
bool tenancy_list(struct session *session, const struct task_filter *filter,
                  struct task_listing *listing, struct error *error);

/* If the time is up first, the listing has those that are left. */
bool tenancy_wait_until_gone(struct session *session, const struct id_index *ids, uint64_t limit_ms,
                             struct task_listing *listing, struct error *error);

bool tenancy_describe_counters(struct session *session, json_t *document, struct error *error);
