/* A live pool whose nodes run commands, with the tenant "shop", who joins after the first. */
#pragma once

#include <criterion/criterion.h>

#include "tests/support/live_pool.h"

#define SHOP "--config", "shop/agent.ini"
#define UNCONFINED "driver = exec\nisolation = none\n"

/* A shell script as one of shop's tasks, with any more options after it. */
#define TASK(name, script, ...)                                                                    \
    "submit", SHOP, "--name", name, "--cpu", "250m", "--no-wait", __VA_ARGS__, "--", "sh", "-c",   \
        script
#define submit_service(name, script) colloc_ok(TASK(name, script, "--stop-timeout", "0.2"))
#define submit_job(name, script) colloc_ok(TASK(name, script, "--kind", "job"))

/* As live_leave, and it stops every workload. */
void workshop_leave(void);

/* Adds these lines to the node's section. */
void workshop_configure(const char *node, const char *lines);
void workshop_add_node(const char *node, const char *lines);
/* For one that has joined already. It adds no tenant. */
void workshop_accept_node(const char *node, const char *reply, const char *lines);
void workshop_add_tenant(const char *name);

/* Of shop's task, as `status` has it. A text is empty if there is none. */
const json_t *task_named(const char *name);
const char *task_text(const char *name, const char *key);
const char *task_end_text(const char *name, const char *key);

/* Waits for the task to write "LABEL NUMBER" on a line, and returns the last such number. */
pid_t logged_pid(const char *name, const char *label);
bool is_alive(pid_t pid);
size_t count_in(const char *text, const char *part);

/* The absolute path of a file in the scratch folder. */
const char *workshop_path(const char *name);
