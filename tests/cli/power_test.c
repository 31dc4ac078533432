/* Power with real daemons. A machine is a node process, which `acquire` starts after a delay. */
#include <signal.h>
#include <sys/stat.h>

#include "host/member/store.h"
#include "proto/codec.h"
#include "tests/cli/workshop.h"

static void write_program(const char *name, const char *script)
{
    scratch_write(name, live_text("#!/bin/sh\ncd '%s' || exit\n%s\n", workshop_path(""), script));
    cr_assert_eq(chmod(name, 0755), 0);
}

static const char *text_in(const char *path)
{
    return scratch_exists(path) ? scratch_read(path) : "";
}

/* `release` looks for running jobs, and keeps the database as the power cut would leave it. */
static void write_hooks(void)
{
    write_program("boot", "[ ! -e $1.pid ] || { echo $1 was on already >> faults; exit; }\n"
                          "touch $1.pid\n"
                          "(sh -c \"sleep $2; exec timeout 150 '" COLLOC_PROGRAM
                          "' node --config $1/node.ini\" &\n"
                          " echo $! > $1.pid; wait; rm $1.pid) >> $1.log 2>&1 &");
    write_program("halt",
                  "while [ -e $1.pid ]; do kill $(cat $1.pid); sleep 0.05; done 2>/dev/null");
    write_program("acquire",
                  "echo $1 >> acquires\n"
                  "[ ! -e refuse ] || { echo no capacity for $COLLOC_NODE >&2; exit 3; }\n"
                  "while [ -e hold ]; do sleep 0.05; done\n"
                  "./boot $1 0.3");
    write_program("release", "! ls running.$1.* 2>/dev/null || echo $1 ran a job >> faults\n"
                             "copy=$(mktemp -d left.XXXXXX) && cp $1/node.db* $copy\n"
                             "./halt $1; echo $copy >> releases");
}

static const json_t *machine(const char *name)
{
    return live_named(json_object_get(colloc_json("status"), "power"), "machines", name);
}

static size_t count_off(void)
{
    const json_t *machines =
        json_object_get(json_object_get(colloc_json("status"), "power"), "machines");
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(machines); i++)
        count += strcmp(text_at(json_array_get(machines, i), "state"), "off") == 0;
    return count;
}

/* The node `base` runs no commands, and stays on. */
static void found_pool(size_t machine_count, const char *setup, const char *settings)
{
    write_hooks();
    live_add("node", "base", NULL);
    workshop_add_tenant("shop");
    for (size_t i = 1; i <= machine_count; i++) {
        const char *name = live_text("m%zu", i);
        const char *reply = live_join("admin/admin.ini", "node", name, NULL);
        workshop_configure(name, UNCONFINED);
        expect_exit(tool("./boot", name, "0"), 0, "");
        EVENTUALLY(scratch_exists(live_text("%s/node.db.charter", name)));
        colloc_ok("invite", "--accept", reply, "--wait");
        colloc_ok("charter", "--node", name, "--setup", setup, "--wait");
    }
    expect_in(colloc_ok("status"), "Can be released: base, m1");
    const char *reply = live_join("admin/admin.ini", "power", "switch", NULL);
    scratch_write(
        "switch/power.ini",
        live_text("%sacquire = ../acquire\nrelease = ../release\nidle_timeout = 500ms\n%s",
                  scratch_read("switch/power.ini"), settings));
    live_start("switch");
    colloc_ok("invite", "--accept", reply, "--wait");
    EVENTUALLY(count_off() == machine_count);
}

static void leave(void)
{
    remove("hold");
    live_stop_all();
    for (int i = 1; i <= 3 && scratch_exists("halt"); i++)
        tool("./halt", live_text("m%d", i));
    live_leave();
}

static void expect_closed_and_empty(const char *folder)
{
    struct error error;
    record_list records = {0};
    struct store *store = store_open(live_text("%s/node.db", folder), 0, &error);
    cr_assert(store && store_load(store, STORE_WITHOUT_JOURNAL, &records, &error), "%s",
              error.message);
    VEC_EACH(record, &records)
        cr_assert(record->kind != RECORD_HELD && record->kind != RECORD_RESERVATION &&
                      record->kind != RECORD_GIFT && record->kind != RECORD_RESULT,
                  "a node was released with a record of kind %d", record->kind);
    struct arena arena = {0};
    const struct record *door = records_find(&records, RECORD_DOOR, 0);
    cr_assert(door && ((wire_door *)DECODE(&arena, door, door->value))->is_closed);
    arena_free(&arena);
    records_free(&records);
    store_close(&store);
}

static void expect_clean_releases(size_t least_count)
{
    cr_assert_str_empty(text_in("faults"));
    cr_assert_geq(count_in(text_in("releases"), "\n"), least_count);
    for (const char *line = text_in("releases"); *line; line = strchr(line, '\n') + 1)
        expect_closed_and_empty(live_text("%.*s", (int)strcspn(line, "\n"), line));
}

TestSuite(power, .init = live_enter, .fini = leave, .timeout = 140);

Test(power, a_burst_of_jobs_grows_the_pool_and_each_runs_once_though_power_is_killed)
{
    enum { JOBS = 8 };
    found_pool(3, "1s", "max_machines = 2\n");
    const char *status = colloc_ok("status");
    expect_in(status, "(0 silent, 3 off)");
    cr_assert_null(json_string_value(
        json_object_get(json_object_get(colloc_json("status"), "failover"), "stale")));
    cr_assert_null(strstr(colloc("doctor").out, "m1"));

    scratch_write("hold", "");
    write_program("job", "touch running.$COLLOC_NODE.$COLLOC_TASK; echo $COLLOC_TASK >> runs\n"
                         "while [ ! -e finish ]; do sleep 0.05; done\n"
                         "rm running.$COLLOC_NODE.$COLLOC_TASK");
    colloc_ok("submit", SHOP, "--name", "burst", "--count", "8", "--cpu", "3", "--kind", "job",
              "--duration", "1min", "--no-wait", "--", workshop_path("job"));
    EVENTUALLY(count_in(text_in("acquires"), "\n") == 2);
    live_stop("switch", SIGKILL);
    expect_in(colloc_ok("status", "--timeout", "0.5"), "Power switch does not answer");
    live_start("switch");
    EVENTUALLY(strcmp(text_at(machine("m1"), "state"), "acquiring") == 0);
    remove("hold");

    EVENTUALLY(count_in(text_in("runs"), "\n") == 4);
    scratch_write("finish", "");
    EVENTUALLY(count_in(text_in("runs"), "\n") >= JOBS && count_off() == 3);
    for (int i = 1; i <= JOBS; i++) {
        const char *name = live_text("burst-%d", i);
        cr_assert_eq(count_in(text_in("runs"), live_text("%s\n", name)), 1);
        cr_assert_str_eq(task_end_text(name, "cause"), "exited");
    }
    cr_assert_eq(count_in(text_in("acquires"), "m3"), 0);
    expect_clean_releases(5);
}

Test(power, a_hook_that_fails_or_hangs_is_shown_and_retried)
{
    found_pool(1, "10s", "hook_timeout = 1500ms\n");
    scratch_write("refuse", "");
    scratch_write("hold", "");
    expect_exit(
        colloc("submit", SHOP, "--name", "room", "--count", "2", "--cpu", "8", "--wait=0.3"), 1,
        "Power may yet start a machine");
    EVENTUALLY(strstr(colloc_ok("status"), "acquire exited with status 3: \"no capacity for m1\""));
    remove("refuse");
    EVENTUALLY(strstr(text_at(machine("m1"), "fault"), "acquire timed out, and was killed"));
    remove("hold");
    EVENTUALLY(number_at(colloc_json("status"), "tasks") == 2);
    cr_assert_eq(number_at(machine("m1"), "failures"), 0);
    expect_clean_releases(3);
}

Test(power, a_closed_node_that_still_runs_is_not_fenced)
{
    found_pool(1, "10s", "");
    live_stop("switch", SIGTERM);
    expect_exit(tool("./boot", "m1", "0"), 0, "");
    EVENTUALLY(count_in(text_in("m1.log"), "starting node") == 2);
    expect_exit(colloc("fence", "m1"), 1, "node \"m1\" still answers");
}

Test(power, refuses_bad_settings_by_name)
{
    live_add("node", "base", NULL);
    expect_exit(colloc("charter", "--node", "base", "--setup", "soon"), 2,
                "--setup: \"soon\" is not");
    colloc_ok("invite", "--accept", live_join("admin/admin.ini", "power", "switch", NULL),
              "--timeout", "0.2");
    const char *const faults[][2] = {
        {"", "needs `acquire = PROGRAM`, or `dry_run = yes`"},
        {"acquire = wake --now", "acquire: \"switch/wake --now\" is not a file that can be run"},
        {"epsilon = 1.5", "epsilon: \"1.5\" is not a number between 0 and 1"},
        {"max_machines = 0", "max_machines: \"0\" is not a whole number above zero"},
        {"policy = psychic", "policy: \"psychic\" is not a policy; use clairvoyant, "},
    };
    const char *config = scratch_read("switch/power.ini");
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        scratch_write("switch/power.ini", live_text("%s%s\n", config, faults[i][0]));
        expect_exit(colloc("power", "--config", "switch/power.ini"), 2, faults[i][1]);
    }
}

/* The examples, against stand-ins for the commands that they call. */

TestSuite(power_examples, .init = scratch_enter, .fini = live_leave, .timeout = 60);

static void stand_in(const char *command, const char *script)
{
    mkdir("bin", 0755);
    scratch_write(live_text("bin/%s", command),
                  live_text("#!/bin/sh\necho %s \"$@\" >> calls\n%s\n", command, script));
    cr_assert_eq(chmod(live_text("bin/%s", command), 0755), 0);
}

static struct finished run_example(const char *program, const char *node)
{
    remove("calls");
    return tool("env", live_text("PATH=bin:%s", getenv("PATH")), live_text("COLLOC_NODE=%s", node),
                live_text(COLLOC_SOURCE "/examples/power/%s", program), node);
}

Test(power_examples, ipmi_falls_back_from_wake_on_lan_and_waits_until_the_machine_is_off)
{
    stand_in("sleep", "");
    stand_in("wakeonlan", "[ -e deaf ] || echo on > state");
    stand_in("ipmitool", "case $* in *status) echo Chassis Power is $(cat state);;\n"
                         "*' on') echo on > state;; *soft) echo off > state;; esac");
    scratch_write("state", "off");
    expect_exit(run_example("ipmi/acquire", "n2"), 0, "");
    expect_in(scratch_read("calls"), "wakeonlan 00:00:5e:00:53:02\n");
    cr_assert_null(strstr(scratch_read("calls"), "power on"));
    expect_exit(run_example("ipmi/release", "n2"), 0, "");
    expect_in(scratch_read("calls"), "-H bmc-n2.example -U admin -E chassis power soft\n");
    scratch_write("deaf", "");
    expect_exit(run_example("ipmi/acquire", "n3"), 0, "");
    expect_in(scratch_read("calls"), "-H bmc-n3.example -U admin -E chassis power on\n");
    expect_exit(run_example("ipmi/release", "n9"), 1, "n9 is not in ");
}

Test(power_examples, aws_starts_and_stops_and_passes_a_failure_on)
{
    stand_in("aws", "[ ! -e full ] || { echo InsufficientInstanceCapacity >&2; exit 254; }");
    expect_exit(run_example("aws/release", "n3"), 0, "");
    cr_assert_str_eq(scratch_read("calls"),
                     "aws ec2 stop-instances --instance-ids i-0123456789abcdef1\n"
                     "aws ec2 wait instance-stopped --instance-ids i-0123456789abcdef1\n");
    expect_exit(run_example("aws/acquire", "n2"), 0, "");
    expect_in(scratch_read("calls"),
              "aws ec2 start-instances --instance-ids i-0123456789abcdef0\n");
    scratch_write("full", "");
    expect_exit(run_example("aws/acquire", "n2"), 254, "InsufficientInstanceCapacity");
}

Test(power_examples, the_list_of_machines_may_have_been_saved_on_windows)
{
    stand_in("aws", "");
    expect_exit(tool("cp", "-r", COLLOC_SOURCE "/examples/power/aws", "."), 0, "");
    scratch_write("aws/machines", "# node instance\r\n1.0 i-1 # spare\r\n1 i-2\r\n");
    expect_exit(
        tool("env", live_text("PATH=bin:%s", getenv("PATH")), "COLLOC_NODE=1", "aws/acquire"), 0,
        "");
    expect_in(scratch_read("calls"), "start-instances --instance-ids i-2\n");
}
