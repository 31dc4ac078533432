/* The driver `exec` as any user can run it: supervisors, adoption and logs. */
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/cli/workshop.h"

#define JOB(name) "submit", SHOP, "--name", name, "--cpu", "1", "--kind", "job", "--wait"
#define LINGER "echo pid $$; echo supervisor $PPID; exec sleep 600"

TestSuite(exec, .init = live_enter, .fini = workshop_leave, .timeout = 90);

Test(exec, a_command_gets_its_words_variables_and_files_and_no_shell)
{
    workshop_add_node("alpha", UNCONFINED);
    scratch_write("greet",
                  "#!/bin/sh\nprintf '%s|' \"$@\" $MOOD $PORT $COLLOC_TASK $COLLOC_NODE; exit 7\n");
    scratch_write("bare", "echo interpreted\n");
    cr_assert(chmod("greet", 0755) == 0 && chmod("bare", 0755) == 0);
    cr_assert_eq(colloc(JOB("greet"), "--file", "greet", "--env", "MOOD=fine", "--port", "8123",
                        "--", "./greet", "$HOME; *", "")
                     .status,
                 7);
    cr_assert_str_eq(colloc_ok("logs", SHOP, "greet"), "$HOME; *||fine|8123|greet|alpha|\n");

    cr_assert_eq(colloc(JOB("missing"), "--", "no-such-program").status, 127);
    expect_in(task_end_text("missing", "text"), "cannot run \"no-such-program\": No such file");
    cr_assert_eq(colloc(JOB("bare"), "--file", "bare", "--", "./bare").status, 126);
    cr_assert_eq(colloc(JOB("shot"), "--", "sh", "-c", "kill -USR1 $$").status, 128 + SIGUSR1);
    EVENTUALLY(!*tool("find", "alpha/node.db.workloads/copies", "alpha/node.db.workloads/work",
                      "-mindepth", "1")
                     .out);
}

Test(exec, a_service_starts_again_after_longer_and_longer_waits)
{
    workshop_add_node("alpha", UNCONFINED);
    submit_service("flaky", "sleep 600 & echo child $!; date +'at %s%3N'; exit 3");
    const pid_t child = logged_pid("flaky", "child");
    const char *log;
    EVENTUALLY(count_in(log = colloc_ok("logs", SHOP, "flaky"), "at ") >= 4);
    long long last_ms = 0;
    for (long long least_ms = 50; least_ms <= 400; least_ms *= 2) {
        log = strstr(log, "at ") + strlen("at ");
        cr_assert_geq(strtoll(log, NULL, 10) - last_ms, least_ms);
        last_ms = strtoll(log, NULL, 10);
    }
    cr_assert_not(is_alive(child));
    EVENTUALLY(number_at(task_named("flaky"), "restarts") >= 3);
}

Test(exec, a_stop_gives_every_process_its_time_and_then_leaves_none)
{
    workshop_add_node("alpha", UNCONFINED);
    const char *polite = "setsid sh -c 'trap \"echo farewell; exit\" TERM; echo pid $$; "
                         "while :; do sleep 0.1; done' & wait";
    const char *stubborn = "trap '' TERM; (setsid env -i sleep 600 & echo far $!); " LINGER;
    colloc_ok(TASK("polite", polite, "--stop-timeout", "60"));
    submit_service("stubborn", stubborn);
    const pid_t pids[] = {logged_pid("polite", "pid"), logged_pid("stubborn", "far"),
                          logged_pid("stubborn", "pid")};
    colloc_ok("cancel", SHOP, "polite", "stubborn");
    cr_assert_not(is_alive(pids[0]) || is_alive(pids[1]) || is_alive(pids[2]));
    expect_in(colloc_ok("logs", SHOP, "polite"), "farewell\n");
}

Test(exec, workloads_outlive_their_daemon_which_adopts_them)
{
    workshop_add_node("alpha", UNCONFINED);
    submit_service("web", LINGER);
    submit_job("sum",
               live_text("echo pid $$; until [ -e %s ]; do sleep 0.05; done; echo 42; exit 5",
                         workshop_path("go")));
    const pid_t web = logged_pid("web", "pid"), sum = logged_pid("sum", "pid");
    live_stop("alpha", SIGTERM);
    live_start("alpha");
    live_stop("alpha", SIGKILL);
    scratch_write("go", "");
    EVENTUALLY(!is_alive(sum));
    live_start("alpha");

    EVENTUALLY(*task_end_text("sum", "cause") && strcmp(task_text("web", "state"), "running") == 0);
    cr_assert_eq(number_at(json_object_get(task_named("sum"), "last_end"), "exit_code"), 5);
    cr_assert_str_eq(colloc_ok("logs", SHOP, "sum"), live_text("pid %d\n42\n", sum));
    cr_assert(is_alive(web) && logged_pid("web", "pid") == web);
    colloc_ok("cancel", SHOP, "web");
    cr_assert_not(is_alive(web));
}

Test(exec, a_result_that_cannot_be_written_waits_until_it_can)
{
    workshop_add_node("alpha", UNCONFINED);
    submit_job("sum", LINGER);
    const pid_t sum = logged_pid("sum", "pid"), supervisor = logged_pid("sum", "supervisor");
    struct rlimit usual;
    cr_assert_eq(getrlimit(RLIMIT_FSIZE, &usual), 0);
    cr_assert_eq(prlimit(supervisor, RLIMIT_FSIZE, &(struct rlimit){0, usual.rlim_max}, NULL), 0);
    kill(sum, SIGUSR1);
    EVENTUALLY(!*tool("ls", "alpha/node.db.workloads/work").out); /* it tries to make room */
    cr_assert_str_eq(task_end_text("sum", "cause"), "");
    cr_assert_eq(prlimit(supervisor, RLIMIT_FSIZE, &usual, NULL), 0);
    EVENTUALLY(strcmp(task_end_text("sum", "cause"), "signalled") == 0);
}

/* To the next daemon, this is what a reboot looks like, but for the process that is left. */
Test(exec, without_its_supervisor_a_service_starts_anew_and_a_job_does_not)
{
    workshop_add_node("alpha", UNCONFINED);
    const char *script = "setsid sleep 600 & echo far $!; " LINGER;
    submit_service("web", script);
    submit_job("sum", LINGER);
    const pid_t far = logged_pid("web", "far"), web = logged_pid("web", "pid");
    const pid_t supervisors[] = {logged_pid("web", "supervisor"), logged_pid("sum", "supervisor")};
    live_stop("alpha", SIGKILL);
    cr_assert(kill(supervisors[0], SIGKILL) == 0 && kill(supervisors[1], SIGKILL) == 0);
    live_start("alpha");
    EVENTUALLY(logged_pid("web", "pid") != web && *task_end_text("sum", "cause"));
    cr_assert_not(is_alive(far) || is_alive(web));
    cr_assert_str_eq(task_end_text("sum", "cause"), "lost");
    cr_assert_eq(count_in(colloc_ok("logs", SHOP, "sum"), "pid "), 1);
}

Test(exec, a_daemon_stops_what_it_does_not_own_and_an_owner_can_stop_the_rest)
{
    workshop_add_node("alpha", UNCONFINED);
    workshop_add_node("plain", "");
    submit_service("web", LINGER);
    const pid_t first = logged_pid("web", "pid");
    cr_assert_neq(colloc("node", "--config", "alpha/node.ini", "--stop-workloads").status, 0);
    live_stop("alpha", SIGTERM);
    cr_assert(is_alive(first));
    expect_in(colloc_ok("node", "--config", "alpha/node.ini", "--stop-workloads"), "stopped: 1.");
    cr_assert_not(is_alive(first));
    live_start("alpha");
    EVENTUALLY(logged_pid("web", "pid") != first);

    /* As if alpha's database were lost, and the machine had joined again. */
    const pid_t second = logged_pid("web", "pid");
    live_stop("alpha", SIGTERM);
    live_stop("plain", SIGTERM);
    cr_assert_eq(rename("alpha/node.db.workloads", "plain/node.db.workloads"), 0);
    cr_assert_eq(symlink("../plain/node.db.workloads", "alpha/node.db.workloads"), 0);
    live_start("plain");
    EVENTUALLY(!is_alive(second));
}

Test(exec, logs_follow_a_task_across_a_move_and_are_its_tenant_s_alone)
{
    workshop_add_node("alpha", UNCONFINED);
    workshop_add_tenant("lab");
    colloc_ok(TASK(
        "tour", "echo on $COLLOC_NODE; echo pid $$ >&2; [ $COLLOC_NODE = beta ] || exec sleep 600",
        "--kind", "job", "--movable"));
    logged_pid("tour", "pid");
    workshop_add_node("beta", UNCONFINED);
    const struct program follower = colloc_start("logs", SHOP, "tour", "--follow");
    colloc_ok("drain", "alpha");
    const struct finished followed = program_wait(follower);
    expect_exit(
        followed, 0,
        "[tour on alpha: stopped]\n[tour on beta: starting]\n[tour on beta: exited with code 0]\n");
    cr_assert(strstr(followed.out, "on alpha\n") == followed.out &&
              count_in(followed.out, "on beta\n") == 1);
    cr_assert_str_eq(colloc_ok("logs", SHOP, "tour"), followed.out);

    /* The log of an earlier task of the name neither ends the wait, nor hides the copies. */
    colloc_ok(TASK("tour", "echo again", "--kind", "job", "--needs", "later=yes"));
    const struct program patient = colloc_start("logs", SHOP, "tour", "--follow");
    EVENTUALLY(lseek(fileno(patient.out_file), 0, SEEK_END) > 0);
    workshop_add_node("gamma", UNCONFINED "labels = later=yes\n");
    expect_in(live_output(program_wait(patient)), "again\n");
    colloc_ok(JOB("part"), "--", "true");
    colloc_ok("cancel", SHOP, "part");
    colloc_ok(JOB("part"), "--count", "2", "--", "printenv", "COLLOC_TASK");
    const char *parts = colloc_ok("logs", SHOP, "part", "--follow");
    cr_assert(strstr(parts, "part-1: part-1\n") && strstr(parts, "part-2: part-2\n"), "%s", parts);

    expect_exit(colloc("logs", "--config", "lab/agent.ini", "tour"), 1,
                "no node that answers has a log");
    expect_exit(colloc("logs", "tour"), 2, "takes a config with [agent]");
    live_stop("alpha", SIGTERM);
    expect_in(colloc("logs", SHOP, "tour", "--timeout", "0.3").err,
              "silent, and may have some of this log: alpha");
}

Test(exec, logs_are_safe_to_show_bounded_and_kept_for_a_while)
{
    workshop_add_node("alpha", UNCONFINED "log_size = 1Mi\n");
    colloc_ok(JOB("odd"), "--", "printf",
              "\\033[31mred\\033[0m \\033]0;title\\007 \\377\\000é\\r\\n");
    cr_assert_str_eq(colloc_ok("logs", SHOP, "odd"), "red \\x1b]0;title\\x07 \\xff\\x00é\n");
    expect_in(colloc_ok("logs", SHOP, "odd", "--raw"), "\033[31mred");
    const json_t *line =
        json_array_get(json_object_get(colloc_json("logs", SHOP, "odd"), "lines"), 1);
    cr_assert(!strcmp(text_at(line, "stream"), "stdout") &&
              !strcmp(text_at(line, "node"), "alpha"));

    colloc_ok(JOB("wide"), "--", "sh", "-c", "yes é | head -n 20000 | tr -d '\\n'; echo");
    cr_assert_eq(count_in(colloc_ok("logs", SHOP, "wide"), "é"), 20000);
    colloc_ok(JOB("long"), "--", "seq", "100000");
    cr_assert_str_eq(colloc_ok("logs", SHOP, "long", "--tail", "2"), "99999\n100000\n");
    char *rest = (char *)colloc_ok("logs", SHOP, "long");
    const long first = strtol(rest, &rest, 10), line_bytes = 25;
    cr_assert((100000 - first) * line_bytes <= 1 << 20 && (100000 - first) * line_bytes > 1 << 19,
              "%ld", first);
    for (long number = first + 1; number <= 100000; number++)
        if (strtol(rest, &rest, 10) != number)
            cr_assert_fail("line %ld is missing", number);

    submit_service("web", LINGER);
    logged_pid("web", "pid");
    live_stop("alpha", SIGTERM);
    workshop_configure("alpha", "log_keep = 1ms\n");
    live_start("alpha");
    EVENTUALLY(colloc("logs", SHOP, "odd").status == 1);
    expect_in(colloc_ok("logs", SHOP, "web"), "pid ");
}

Test(exec, a_mistake_in_a_driver_s_settings_is_named)
{
    static const char *const mistakes[][2] = {
        {"driver = docker\n", "driver: \"docker\" is not a driver; use none, exec or hook"},
        {"users = 0-100\n", "is not a range of user ids"},
        {"log_size = 1\n", "is not a size of 64Ki or more"},
        {"driver = exec\ndriver = none\n", "driver is already set on line"},
        {"labels = colloc/runs=commands\n", "comes with a driver"},
        {"driver = hook\n", "needs `hook_start = PROGRAM`"},
        {"driver = hook\nhook_start = node.ini\n", "hook_start: cannot run alpha/node.ini"},
    };
    live_join("admin/admin.ini", "node", "alpha", NULL);
    const char *sound = scratch_read("alpha/node.ini");
    for (size_t i = 0; i < sizeof mistakes / sizeof *mistakes; i++) {
        scratch_write("alpha/node.ini", sound);
        workshop_configure("alpha", mistakes[i][0]);
        expect_exit(colloc("node", "--config", "alpha/node.ini"), 2, mistakes[i][1]);
    }
}

Test(exec, a_kept_swarm_runs_commands_and_takes_them_down_with_it)
{
    scratch_write("nodes.csv", "name,cpu,memory\nA,4,4Gi\nB,4,4Gi\n");
    expect_exit(colloc("swarm", "--nodes", "nodes.csv", "--driver", "exec"), 2, "--keep");
    const struct program swarm =
        colloc_start("swarm", "--keep", "pool", "--nodes", "nodes.csv", "--tenants", "1",
                     "--driver", "exec", "--isolation", "none");
    EVENTUALLY(scratch_exists("pool/admin.ini"));
    setenv("COLLOC_CONFIG", "pool/tenants/unassigned-1.ini", true);
    colloc_ok("submit", "--name", "web", "--cpu", "1", "--no-wait", "--", "sh", "-c",
              "echo $$; exec sleep 600");
    pid_t web;
    EVENTUALLY((web = (pid_t)strtol(colloc("logs", "web").out, NULL, 10)));
    cr_assert(is_alive(web));
    kill(swarm.pid, SIGTERM);
    expect_exit(program_wait(swarm), 0, "");
    cr_assert_not(is_alive(web));
}
