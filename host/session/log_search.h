/* Gathers tasks' logs from every node on which they have run. Nobody keeps a list of those, so all
 * are asked. */
#pragma once

#include "host/session/session.h"
#include "host/workload/task_log.h"

struct found_line {
    struct log_line line;
    const char *task, *node;
    size_t serial; /* keeps lines of one moment in order */
};

/* How far one task's log on one node has been read. */
struct bookmark {
    const wire_logs *marks; /* NULL until the node has had such a log */
    struct arena arena;
};

struct log_source {
    member_id node;
    const char *name;
    bool is_silent, has_more;
    uint64_t retry_ms;
    VEC(struct bookmark) bookmarks; /* beside the tasks */
};

/* Set the session, zero the rest, and add tasks at any time. Their names are borrowed. */
struct log_search {
    struct session *session;
    VEC(const char *) tasks;
    VEC(struct log_source) sources;
    VEC(struct found_line) lines; /* of the last round, by their nodes' clocks */
    bool has_found_log;
    uint64_t requests;
    struct arena arena;
};

/* Finds what is new since the last round. A silent node is asked again only now and then. */
void log_search_round(struct log_search *search);
void log_search_free(struct log_search *search);
