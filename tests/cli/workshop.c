#include "tests/cli/workshop.h"

#include <limits.h>
#include <unistd.h>

#include "base/files.h"
#include "host/workload/workloads.h"

static const char *nodes[8];
static size_t node_count;

void workshop_leave(void)
{
    live_stop_all();
    for (size_t i = 0; i < node_count; i++) {
        struct error error;
        cr_expect(workloads_halt(live_text("%s/node.db", nodes[i]), true, &(size_t){0}, &error),
                  "%s", error.message);
    }
    live_leave();
}

void workshop_configure(const char *node, const char *lines)
{
    const char *path = live_config(node);
    scratch_write(path, live_text("%s\n[node]\n%s", scratch_read(path), lines));
}

void workshop_accept_node(const char *node, const char *reply, const char *lines)
{
    workshop_configure(node, lines);
    live_start(node);
    colloc_ok("invite", "--accept", reply, "--wait");
    nodes[node_count++] = node;
}

void workshop_add_node(const char *node, const char *lines)
{
    workshop_accept_node(node, live_join("admin/admin.ini", "node", node, NULL), lines);
    if (node_count == 1)
        workshop_add_tenant("shop");
}

/* An agent that is turned away rests for seconds, so it starts only once it is accepted. */
void workshop_add_tenant(const char *name)
{
    colloc_ok("invite", "--accept", live_join("admin/admin.ini", "tenant", name, NULL), "--wait");
    live_start(name);
}

const json_t *task_named(const char *name)
{
    return live_named(colloc_json("status", SHOP), "tasks", name);
}

const char *task_text(const char *name, const char *key)
{
    return text_at(task_named(name), key);
}

const char *task_end_text(const char *name, const char *key)
{
    return text_at(json_object_get(task_named(name), "last_end"), key);
}

pid_t logged_pid(const char *name, const char *label)
{
    const char *start = live_text("%s ", label), *found, *last = "";
    EVENTUALLY((found = strstr(colloc("logs", SHOP, name).out, start)));
    for (; found; found = strstr(last, start))
        last = found + strlen(start);
    const pid_t pid = (pid_t)strtol(last, NULL, 10);
    cr_assert_gt(pid, 1, "%s", last);
    return pid;
}

bool is_alive(pid_t pid)
{
    char *status =
        file_read(live_text("/proc/%d/stat", pid), PATH_MAX, &(size_t){0}, &(struct error){0});
    const bool lives = status && !strstr(status, ") Z ");
    free(status);
    return lives;
}

size_t count_in(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

const char *workshop_path(const char *name)
{
    char here[PATH_MAX];
    cr_assert(getcwd(here, sizeof here));
    return live_text("%s/%s", here, name);
}
