/* Gathers one task's log from every node on which it has run. Nobody keeps a list of those, so all
 * are asked. */
#pragma once

#include "host/session.h"
#include "host/workload/task_log.h"

struct found_line {
    struct log_line line;
    const char *node;
    size_t serial; /* keeps lines of one moment in order */
};

struct log_source {
    member_id node;
    const char *name;
    bool is_silent, has_more;
    uint64_t retry_ms;
    const wire_logs *last; /* its last answer, for the marks */
    struct arena arena;
};

/* Set the first two, and zero the rest. */
struct log_search {
    struct session *session;
    const char *task;
    VEC(struct log_source) sources;
    VEC(struct found_line) lines; /* of the last round, by their nodes' clocks */
    bool has_found_log;
    uint64_t requests;
    struct arena arena;
};

/* Finds what is new since the last round. A silent node is asked again only now and then. */
void log_search_round(struct log_search *search);
void log_search_free(struct log_search *search);
