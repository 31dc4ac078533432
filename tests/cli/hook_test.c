/* The driver `hook`, with hooks whose machines are files: NAME.state holds what status prints. */
#include <signal.h>
#include <sys/stat.h>

#include "tests/cli/workshop.h"

#define MACHINE(name, ...) "submit", SHOP, "--name", name, "--cpu", "1.5", "--no-wait", __VA_ARGS__

static void write_hook(const char *name, const char *script)
{
    scratch_write(name, live_text("#!/bin/sh\ncd %s || exit\nat=$COLLOC_TASK\n%s\n",
                                  workshop_path(""), script));
    cr_assert_eq(chmod(name, 0755), 0);
}

static void add_hook_node(const char *timeout)
{
    write_hook("start",
               "[ $1 != refuse ] || { echo no such image >&2; exit 9; }\n"
               "[ $1 != hang ] || { sleep 600 & echo pid $!; wait; }\n"
               "echo \"$*|$COLLOC_CPU|$COLLOC_MEMORY|$COLLOC_ENV_MOOD|$MOOD|\" >> $at.starts\n"
               "cat $COLLOC_FOLDER/* 2>/dev/null; echo supervisor $PPID; echo running > $at.state");
    write_hook("stop", "echo >> $at.stops; [ -e $at.stuck ] || rm -f $at.state");
    write_hook("status", "echo >> $at.looks; cat $at.state 2>/dev/null || echo absent");
    workshop_add_node(
        "alpha", live_text("driver = hook\nhook_start = ../start\nhook_stop = ../stop\n"
                           "hook_status = ../status\nhook_interval = 100ms\nhook_timeout = %s\n",
                           timeout));
}

static size_t lines_of(const char *path)
{
    return scratch_exists(path) ? count_in(scratch_read(path), "\n") : 0;
}

static void set_state(const char *task, const char *state)
{
    scratch_write("draft", state);
    cr_assert_eq(rename("draft", live_text("%s.state", task)), 0);
}

static void await_more_looks(const char *path)
{
    const size_t before = lines_of(path);
    EVENTUALLY(lines_of(path) >= before + 2);
}

TestSuite(hook, .init = live_enter, .fini = workshop_leave, .timeout = 90);

Test(hook, runs_a_job_once_and_reports_its_code)
{
    add_hook_node("20s");
    scratch_write("disk.xml", "<domain/>\n");
    colloc_ok(MACHINE("vm", "--kind", "job", "--memory", "1Ki", "--env", "MOOD=fine", "--file",
                      "disk.xml", "--", "image", "word"));
    const pid_t supervisor = logged_pid("vm", "supervisor");
    EVENTUALLY(strcmp(task_text("vm", "state"), "running") == 0);
    expect_in(colloc_ok("logs", SHOP, "vm"), "<domain/>\n");

    /* Neither a new supervisor nor an answer that makes no sense disturbs it. */
    set_state("vm", "perhaps\n");
    cr_assert_eq(kill(supervisor, SIGKILL), 0);
    await_more_looks("vm.looks");
    cr_assert_eq(lines_of("vm.stops"), 0);
    set_state("vm", "exited 4\n");
    EVENTUALLY(*task_end_text("vm", "cause"));
    cr_assert_eq(number_at(json_object_get(task_named("vm"), "last_end"), "exit_code"), 4);
    cr_assert_str_eq(scratch_read("vm.starts"), "image word|1.500|1024|fine||\n");
    cr_assert_not(scratch_exists("vm.state"));
    expect_in(live_stop("alpha", SIGTERM).err, "status hook printed \"perhaps\"");
}

Test(hook, restarts_a_service_and_confirms_a_stop_only_when_status_does)
{
    add_hook_node("20s");
    colloc_ok(MACHINE("vm", "--", "image"));
    EVENTUALLY(scratch_exists("vm.state"));
    set_state("vm", "out-of-memory\n");
    EVENTUALLY(lines_of("vm.starts") == 2 &&
               strcmp(task_end_text("vm", "cause"), "out_of_memory") == 0);

    scratch_write("vm.stuck", "");
    colloc_ok("cancel", SHOP, "vm", "--no-wait");
    await_more_looks("vm.stops");
    cr_assert(task_named("vm"));
    remove("vm.stuck");
    EVENTUALLY(!task_named("vm"));
    cr_assert_not(scratch_exists("vm.state"));
}

Test(hook, a_start_that_fails_or_hangs_is_reported_and_cleared_up)
{
    add_hook_node("1s");
    colloc_ok(MACHINE("slow", "--kind", "job", "--", "hang"));
    colloc_ok(MACHINE("bad", "--kind", "job", "--", "refuse"));
    EVENTUALLY(*task_end_text("bad", "cause") && *task_end_text("slow", "cause"));
    expect_in(task_end_text("bad", "text"), "start hook failed with status 9");
    expect_in(colloc_ok("logs", SHOP, "bad"), "no such image");
    expect_in(task_end_text("slow", "text"), "start hook took too long");
    EVENTUALLY(!is_alive(logged_pid("slow", "pid")));
    cr_assert(lines_of("bad.stops") && lines_of("slow.stops"));
}
