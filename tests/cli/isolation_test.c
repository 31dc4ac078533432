/* The driver `exec` with all that it enforces. It takes root and cgroups. */
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "host/workload/regime.h"
#include "tests/cli/workshop.h"

#define LAB "--config", "lab/agent.ini"

static void add_confining_node(void)
{
    cr_assert_eq(chmod(".", 0755), 0);
    struct driver_config config = driver_config_default();
    struct error error;
    config.kind = DRIVER_EXEC;
    config.work_folder = workshop_path("work");
    if (!regime_check(&config, &error))
        cr_skip_test("%s", error.message);
    workshop_add_node("alpha", "driver = exec\nwork_folder = ../work\nmax_processes = 20\n");
}

TestSuite(isolation, .init = live_enter, .fini = workshop_leave, .timeout = 90);

/* A file of the process's cgroup, by its name under v1 or else under v2. */
static const char *cgroup_file(pid_t pid, const char *controller, const char *v1, const char *v2)
{
    const char *listing = scratch_read(live_text("/proc/%d/cgroup", pid));
    const bool is_v2 = scratch_exists("/sys/fs/cgroup/cgroup.controllers");
    const char *line =
        is_v2 ? strstr(listing, "0::") : strstr(listing, live_text(":%s:", controller));
    const char *group = strchr(line ? line : strstr(listing, live_text(":%s,", controller)), '/');
    return live_text("/sys/fs/cgroup/%s%.*s/%s", is_v2 ? "" : controller, (int)strcspn(group, "\n"),
                     group, is_v2 ? v2 : v1);
}

Test(isolation, a_task_over_its_memory_is_killed_and_reported_and_its_neighbour_runs_on)
{
    add_confining_node();
    colloc_ok(TASK("calm", "echo pid $$ > /dev/stdout; exec sleep 600", "--memory", "32Mi"));
    const pid_t calm = logged_pid("calm", "pid");
    expect_in(scratch_read(cgroup_file(calm, "cpu", "cpu.cfs_quota_us", "cpu.max")), "25000");
    cr_assert_str_eq(scratch_read(cgroup_file(calm, "pids", "pids.max", "pids.max")), "20\n");
    colloc_ok(TASK("reader", live_text("cat %s", cgroup_file(calm, "pids", "pids.max", "pids.max")),
                   "--kind", "job"));
    EVENTUALLY(*task_end_text("reader", "cause"));
    cr_assert_str_eq(colloc_ok("logs", SHOP, "reader"), "20\n", "a task can read cgroups' limits");

#define FILL(size) "dd", "if=/dev/zero", "of=/dev/null", "count=1", size
#define HOG(name)                                                                                  \
    "submit", SHOP, "--name", name, "--kind", "job", "--cpu", "1", "--memory", "32Mi", "--wait",   \
        "--"
    colloc_ok(HOG("modest"), FILL("bs=8M"));
    cr_assert_eq(colloc(HOG("hog"), FILL("bs=64M")).status, 128 + SIGKILL);
    cr_assert_str_eq(task_end_text("hog", "cause"), "out_of_memory");
    expect_in(colloc("logs", SHOP, "hog").err, "ran out of memory: its limit is 32Mi");

    /* The whole task goes, though the kernel may pick only the child. */
    colloc(HOG("parent"), "sh", "-c", "dd if=/dev/zero of=/dev/null count=1 bs=64M; sleep 600");
    cr_assert_str_eq(task_end_text("parent", "cause"), "out_of_memory");

    cr_assert(is_alive(calm));
    cr_assert_eq(number_at(task_named("calm"), "restarts"), 0);
}

Test(isolation, a_task_reaches_nothing_of_the_node_or_of_another_tenant)
{
    add_confining_node();
    workshop_add_tenant("lab");
    cr_assert_eq(chmod("alpha", 0755), 0); /* the key must be safe even so */
    scratch_write("alpha/notice", "for all to read\n");
    cr_assert_eq(chmod("alpha/notice", 0644), 0);
    submit_service("vault",
                   "echo secret > $HOME/kept; chmod 666 kept; echo pid $$; exec sleep 600");
    const pid_t vault = logged_pid("vault", "pid");
    char folder[256] = "";
    cr_assert_gt(readlink(live_text("/proc/%d/cwd", vault), folder, sizeof folder - 1), 0);
    cr_assert_str_eq(scratch_read(live_text("%s/kept", folder)), "secret\n");

    const char *script = live_text("export LC_ALL=C; cd %s; cat notice node.key node.db %s/kept "
                                   "/proc/%d/environ; ls node.db.workloads; "
                                   "kill -0 %d; echo groups $(id -G); grep -E 'NoNewPrivs|CapEff' "
                                   "/proc/self/status; ls /proc/$$/fd; env",
                                   workshop_path("alpha"), folder, vault, vault);
    colloc_ok("submit", LAB, "--name", "curious", "--kind", "job", "--cpu", "1", "--wait", "--",
              "sh", "-c", script);
    const char *seen = colloc_ok("logs", LAB, "curious");
    expect_in(seen, "for all to read\n");
    cr_assert_eq(count_in(seen, "Permission denied"), 5, "%s", seen);
    expect_in(seen, "Operation not permitted");
    expect_in(seen, "CapEff:\t0000000000000000\nNoNewPrivs:\t1\n0\n1\n2\n");
    cr_assert_not(strstr(seen, "2\n3\n") || strstr(seen, "COLLOC_CONFIG"), "%s", seen);
    char *rest;
    cr_assert_geq(strtol(strstr(seen, "groups ") + strlen("groups "), &rest, 10), 1900000000);
    cr_assert_eq(*rest, '\n');
}

Test(isolation, a_cancel_leaves_no_process_folder_or_cgroup)
{
    add_confining_node();
    const char *script = "trap '' TERM; mkdir -p a/b; ln -s $HOME/../users link; chmod 0 a; "
                         "(setsid env -i sleep 600 & echo far $!); echo pid $$; sleep 600";
    submit_service("spawner", script);
    const pid_t far = logged_pid("spawner", "far"), shell = logged_pid("spawner", "pid");
    const char *limit = cgroup_file(far, "pids", "pids.max", "pids.max");
    cr_assert(is_alive(far) && scratch_exists(limit));
    colloc_ok("cancel", SHOP, "spawner");
    cr_assert_not(is_alive(far) || is_alive(shell) || scratch_exists(limit));
    EVENTUALLY(strcmp(tool("ls", "work").out, "users\n") == 0);
    cr_assert_eq(count_in(tool("ls", "work/users").out, "\n"), 1);
}

Test(isolation, a_node_that_cannot_enforce_limits_does_not_start)
{
    cr_assert_eq(chmod(".", 0755), 0);
    live_join("admin/admin.ini", "node", "alpha", NULL);
    workshop_configure("alpha",
                       "driver = exec\nwork_folder = ../work\ncgroup = /colloc-no-such/group\n");
    expect_exit(colloc("node", "--config", "alpha/node.ini"), 3, "or choose isolation `");
}
