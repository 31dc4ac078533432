/* The scripts run against stand-ins that record their arguments, and reach nothing. */
#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "base/clock.h"
#include "tests/support/program.h"

#define NODES "name,cpu,state\nold,99,draining\nnew,99,on\n"
#define HEAD "name,cpu,node,ref\n"
#define TARGET "-o'$(touch pwned)\"\\"
#define ODD_NODES "name,cpu,state\n`touch pwned`,99,draining\n\"-o'$(touch pwned)\"\"\\\",99,on\n"

/* Each call is a line of `calls`: [NODE:]TOOL|ARGUMENT|... A test's file `behave` can do more. */
static const char stand_in[] = "#!/bin/sh\n"
                               "IFS='|'; call=\"${AT:+$AT:}${0##*/}|$*\"; unset IFS\n"
                               "printf '%s\\n' \"$call\" >>calls\n"
                               ". ./behave\n";

/* Like the real one, it takes options up to `--`, and hands the rest to a shell. */
static const char ssh[] = "#!/bin/sh\n"
                          "while [ \"$1\" != -- ]; do shift; done\n"
                          "AT=${2#root@}; export AT; shift 2\n"
                          "[ ! -e \"down-$AT\" ] || exit 255\n"
                          "exec sh -c \"$*\"\n";

static void start(void)
{
    static const char *const tools[] = {"bin/qm",      "bin/pct",          "bin/govc",
                                        "bin/kubectl", "bin/gnt-instance", "bin/ssh"};
    scratch_enter();
    cr_assert_eq(mkdir("bin", 0700), 0);
    for (size_t i = 0; i < COUNT_OF(tools); i++) {
        scratch_write(tools[i], strcmp(tools[i], "bin/ssh") == 0 ? ssh : stand_in);
        cr_assert_eq(chmod(tools[i], 0700), 0);
    }
    scratch_write("behave", "");
    char *path = alloc_format("bin:%s", getenv("PATH"));
    setenv("PATH", path, 1);
    setenv("COLLOC_WAIT_SECONDS", "0", 1);
    free(path);
}

TestSuite(export, .timeout = 120, .init = start, .fini = scratch_leave);

static void plan(const char *nodes, const char *tasks)
{
    scratch_write("nodes.csv", nodes);
    scratch_write("tasks.csv", tasks);
    expect_exit(colloc("plan", "--nodes", "nodes.csv", "--tasks", "tasks.csv", "--out", "out"), 0,
                "");
}

#define export(...) colloc("export", "out", "--out", "go.sh", __VA_ARGS__)
#define go(...) (scratch_write("calls", ""), tool("sh", __VA_ARGS__))

static size_t count_calls(const char *part)
{
    size_t count = 0;
    for (const char *at = scratch_read("calls"); (at = strstr(at, part)); at++)
        count++;
    return count;
}

static void expect_call(const char *call)
{
    char *line = alloc_format("%s\n", call);
    cr_assert_eq(count_calls(line), 1, "%s among:\n%s", call, scratch_read("calls"));
    free(line);
}

Test(export, proxmox_runs_on_the_source_as_each_guest_needs)
{
    plan(NODES, HEAD "a,1,old,qemu/101\nb,1,old,qemu/102 stopped local-disks\n"
                     "c,1,old,lxc/103 local-disks\nd,1,old,lxc/104 stopped\n105,1,old,\ne,1,,\n");
    expect_exit(export("--max-per-node", "3"), 0, "task \"e\" has no node yet");
    const struct finished finished = go("go.sh");
    expect_exit(finished, 0, "");
    expect_call("old:qm|migrate|101|new|--online");
    expect_call("old:qm|migrate|102|new|--with-local-disks");
    expect_call("old:pct|migrate|103|new|--restart");
    expect_call("old:pct|migrate|104|new");
    expect_call("old:qm|migrate|105|new|--online");
    expect_in(finished.out, "Wave 2 of 2\n");
    expect_in(finished.out, "Done. These nodes can be released:\n  old\n");

    scratch_write("bin/uname", "#!/bin/sh\necho old.example\n");
    cr_assert_eq(chmod("bin/uname", 0700), 0);
    scratch_write("down-old", "");
    expect_exit(go("go.sh"), 0, "");
    cr_assert(count_calls("|migrate|") == 5 && count_calls("old:") == 0);
    scratch_write("down-new", "");
    expect_exit(go("go.sh"), 1, "Cannot run commands on node new");
    cr_assert_str_empty(scratch_read("calls"));
}

Test(export, a_guest_under_ha_is_awaited)
{
    plan(NODES, HEAD "a,1,old,qemu/101\n");
    expect_exit(export("--format", "qm"), 0, "");
    scratch_write("behave", "[ \"$1\" != config ] || echo 'lock: migrate'");
    expect_exit(go("go.sh"), 1, "in vain for guest 101 to arrive on new");
    setenv("COLLOC_WAIT_SECONDS", "60", 1);
    scratch_write("behave", "[ \"$1\" != config ] || ! mkdir asked");
    expect_exit(go("go.sh"), 0, "");
    cr_assert_eq(count_calls("new:qm|config|101\n"), 2);
}

Test(export, govc_gets_one_vm_and_keeps_its_pool)
{
    plan(NODES, HEAD "a,1,old,vm/vm-42\nb,1,old,vm/50123456-89ab-cdef-0123-456789abcdef\n"
                     "vm-42,1,old,vm\nweb*[1]?,1,old,\nc,1,old,vm name=x%2Fy%20z\n");
    expect_exit(export("--format", "rvtools"), 0, "");
    scratch_write("behave", "case $1 in find) echo VirtualMachine:vm-7 ;;\n"
                            "object.collect) echo ResourcePool:resgroup-9 ;; esac");
    expect_exit(go("go.sh"), 0, "");
#define MIGRATE "govc|vm.migrate|-pool|ResourcePool:resgroup-9|-host|new|"
    expect_call(MIGRATE "VirtualMachine:vm-42");
    expect_call(MIGRATE "-vm.uuid|50123456-89ab-cdef-0123-456789abcdef");
    expect_call(MIGRATE "\\vm-42");
    expect_call(MIGRATE "web\\*\\[1]\\?");
    expect_call(MIGRATE "x%2fy z");
    cr_assert_eq(count_calls("object.collect|-s|VirtualMachine:vm-7|resourcePool\n"), 4);

    scratch_write("behave", "[ \"$1\" != find ] || printf 'VirtualMachine:vm-%s\\n' 7 8");
    expect_exit(go("go.sh"), 1, "More than one VM has the");
    cr_assert_eq(count_calls("vm.migrate"), count_calls("new|VirtualMachine:vm-42"));
}

Test(export, ganeti_sends_drbd_to_its_secondary_and_fails_over_what_is_stopped)
{
    plan(NODES, HEAD "a,1,old,instance\nb,1,old,instance drbd\nc,1,old,instance stopped\n"
                     "d,1,old,instance drbd stopped\n");
    expect_exit(export("--max-per-node", "4"), 0, "");
    scratch_write("behave", "[ \"$1\" != list ] || echo new");
    expect_exit(go("go.sh"), 0, "");
    expect_call("gnt-instance|migrate|-f|-n|new|a");
    expect_call("gnt-instance|migrate|-f|b");
    expect_call("gnt-instance|failover|-f|-n|new|c");
    expect_call("gnt-instance|failover|-f|d");
    scratch_write("behave", "[ \"$1\" != list ] || echo old");
    expect_exit(go("go.sh"), 1, "The secondary node of b is old, not new");
    cr_assert_eq(count_calls("|-f|b"), 0);
}

Test(export, kubernetes_cordons_all_and_then_drains_one_at_a_time)
{
    plan("name,cpu,state\nx,9,draining\ny,9,draining\nnew,9,on\nempty,1,on\ngone,9,off\n",
         HEAD "a,3,x,pod/n/a emptydir\nb,3,y,pod/n/b unmanaged\nc,3,new,pod/n/c emptydir\n");
    const struct finished finished = export("--max-parallel", "2");
    expect_exit(finished, 0, "the scheduler picks the targets");
    expect_exit(finished, 0, "\"b\" has no controller");
    expect_exit(go("go.sh"), 0, "");
    expect_call("kubectl|drain|x|--ignore-daemonsets|--delete-emptydir-data|--timeout=0s");
    expect_call("kubectl|drain|y|--ignore-daemonsets|--force|--timeout=0s");
    expect_call("kubectl|cordon|empty");
    cr_assert_eq(count_calls("|cordon|"), 3);
    cr_assert_null(strstr(strstr(scratch_read("calls"), "|drain|"), "|cordon|"));

    scratch_write("behave", "case $1 in drain) touch evicted ;;\n"
                            "get) [ ! -e evicted ] || echo pod/a ;; esac");
    expect_exit(go("go.sh"), 1, "in vain for the evicted pods to find nodes");
    cr_assert_eq(count_calls("|drain|"), 1);
}

static void export_three_waves_of_two(void)
{
    plan(NODES, "name,cpu,node,count\nt,1,old,6\n");
    expect_exit(export("--format", "ganeti"), 0, "");
}

Test(export, stops_at_a_failure_says_where_and_goes_on_from_there)
{
    export_three_waves_of_two();
    scratch_write("behave", "[ \"$5\" != t-3 ] || exit 7");
    struct finished finished = go("go.sh");
    expect_exit(finished, 1, "Step 3 failed with status 7: t-3 from old to new\n");
    expect_exit(finished, 1, "Stopped in wave 2 of 3. Failed steps: 3.\n");
    expect_exit(finished, 1, "To go on from there: sh go.sh 2 4\n");
    cr_assert(count_calls("|migrate|") == 4 && !strstr(finished.out, "Done"));
    expect_exit(go("go.sh", "2", "4"), 1, "To go on from there: sh go.sh 2 4\n");
    cr_assert_eq(count_calls("|migrate|"), 1);

    scratch_write("behave", "");
    expect_exit(go("go.sh", "2", "4"), 0, "");
    cr_assert(count_calls("|migrate|") == 3 && count_calls("t-3") && !count_calls("t-4"));
    expect_exit(go("go.sh", "--help"), 2, "Usage");
    expect_exit(go("go.sh", "4"), 2, "There is no wave 4");
    cr_assert_str_empty(scratch_read("calls"));
}

Test(export, a_wave_runs_together_and_ctrl_c_lets_it_end)
{
    export_three_waves_of_two();
    scratch_write("behave", "touch \"$5\"; until [ -e finish ]; do sleep 0.05; done");
    scratch_write("calls", "");
    signal(SIGINT, SIG_DFL); /* a shell cannot trap a signal that comes to it ignored */
    const struct program script = tool_start("sh", (const char *const[]){"go.sh", NULL});
    while (!scratch_exists("t-1") || !scratch_exists("t-2"))
        clock_sleep_ms(10);
    kill(script.pid, SIGINT);
    scratch_write("finish", "");
    expect_exit(program_wait(script), 1, "To go on from there: sh go.sh 1 1 2\n");
    cr_assert_eq(count_calls("|migrate|"), 2);
}

static const char *const odd_names[] = {"<script>", "=1+1", "$(touch pwned)", "-rf",
                                        "a\"b,c",   "Кот",  "数据",           "it's",
                                        "done",     "~/x",  "‘q’ %s\\",       "#x"};
static const char *const formats[] = {"proxmox", "govc", "gnt-instance", "kubectl"};

/* Proxmox's commands take numbers, so only its refs are set. */
static void plan_odd_names(bool has_numbers)
{
    FILE *file = fopen("odd.csv", "we");
    cr_assert(file);
    fputs(HEAD, file);
    for (size_t i = 0; i < COUNT_OF(odd_names); i++) {
        fputs(strchr(odd_names[i], '"') ? "\"a\"\"b,c\"" : odd_names[i], file);
        fprintf(file, has_numbers ? ",1,`touch pwned`,qemu/%zu\n" : ",1,`touch pwned`,\n", 100 + i);
    }
    fclose(file);
    plan(ODD_NODES, scratch_read("odd.csv"));
}

Test(export, names_stay_text_and_are_never_options)
{
    static const char *const calls[] = {
        "`touch pwned`:qm|migrate|100|--online|--|" TARGET,
        "govc|vm.migrate|-host|-o'$(touch pwned)\"%5c|--|-rf",
        "gnt-instance|migrate|-f|-n|" TARGET "|--|-rf",
        "kubectl|cordon|`touch pwned`",
    };
    for (size_t f = 0; f < COUNT_OF(formats); f++) {
        plan_odd_names(f == 0);
        expect_exit(export("--format", formats[f]), 0, "");
        const struct finished finished = go("go.sh");
        expect_exit(finished, 0, "");
        expect_call(calls[f]);
        expect_in(finished.out, "released:\n  `touch pwned`\n");
        for (size_t i = 0; i < COUNT_OF(odd_names) && strcmp(formats[f], "kubectl") != 0; i++) {
            char *label = alloc_format(": %s from `touch pwned` to " TARGET "\n", odd_names[i]);
            expect_in(finished.out, label);
            free(label);
            if (strcmp(formats[f], "gnt-instance") == 0)
                expect_call(odd_names[i]);
        }
        cr_assert_not(scratch_exists("pwned"));
    }
}

Test(export, scripts_pass_shellcheck)
{
    if (tool("shellcheck", "--version").status != 0)
        cr_skip_test("shellcheck is not installed");
    for (size_t f = 0; f < COUNT_OF(formats); f++) {
        plan_odd_names(f == 0);
        expect_exit(colloc("export", "out", "--format", formats[f], "--out", formats[f]), 0, "");
    }
    plan("name,cpu\nA,9\n", "name,cpu,node\nx,1,A\n");
    expect_exit(export("--format", "ganeti"), 0, "");
    const struct finished finished =
        tool("shellcheck", "go.sh", formats[0], formats[1], formats[2], formats[3]);
    cr_assert_eq(finished.status, 0, "%s", finished.out);
    cr_assert_str_eq(go("go.sh").out, "There is nothing to move.\n");
}

Test(export, prints_the_script_or_a_document_and_runs_nothing)
{
    plan(NODES, HEAD "a,1,old,qemu/101\n");
    const json_t *document = scratch_json(colloc("export", "out", "--json").out);
    cr_assert_str_eq(json_string_value(json_object_get(document, "script")),
                     colloc("export", "out").out);
    cr_assert_eq(json_array_size(json_object_get(document, "waves")), 1);
    cr_assert_not(scratch_exists("calls"));
}

Test(export, says_that_the_plan_leaves_a_rule_broken)
{
    scratch_write("nodes.csv", NODES);
    scratch_write("tasks.csv", "name,cpu,node,pinned\nx,1,old,yes\ny,1,old,\n");
    expect_exit(colloc("plan", "--nodes", "nodes.csv", "--tasks", "tasks.csv", "--out", "out"), 1,
                "");
    expect_exit(export("--format", "ganeti"), 0,
                "leaves rules broken (1); the first is that task \"x\"");
    expect_in(go("go.sh").out, "Note: the plan leaves rules broken");
}

Test(export, keeps_spares_and_says_when_safety_is_not_assured)
{
    scratch_write("nodes.csv", "name,cpu,price\nA,10,1\nB,10,1\nspare,10,1\ndear,10,9\n");
    scratch_write("tasks.csv", "name,cpu,node\na,6,A\nb,6,B\n");
    expect_exit(colloc("plan", "--nodes", "nodes.csv", "--tasks", "tasks.csv", "--out", "out",
                       "--failures", "1"),
                0, "");
    expect_exit(export("--format", "kubernetes"), 0, "run `colloc failover --failures 1`");
    cr_assert(strstr(scratch_read("go.sh"), "'dear'") && !strstr(scratch_read("go.sh"), "'spare'"));
    expect_exit(colloc("plan", "--nodes", "nodes.csv", "--tasks", "tasks.csv", "--out", "out",
                       "--failures", "3"),
                1, "");
    expect_exit(export("--format", "ganeti"), 0, "--failures 3, but its end is not proved safe");
    cr_assert_not(strstr(scratch_read("go.sh"), "can be released"));
}

Test(export, refuses_what_it_cannot_say_safely)
{
    static const char *const cases[][3] = {
        {HEAD "web,1,old,\n", "proxmox", "tasks.csv:2: task \"web\" cannot be named to qm"},
        {HEAD "web,1,old,qemu/1;x\n", "proxmox", "cannot be named to qm"},
        {HEAD "web,1,old,vm/*\n", "govc", "cannot be named to govc"},
        {HEAD "web,1,old,lxc/101\n", "ganeti", "\"lxc/101\" is not of ganeti"},
        {HEAD "web,1,old,lxc/101 stoped\n", "qm", "\"stoped\" is not a flag"},
        {HEAD "web,1,old,vm name=a%0Ab\n", "govc", "is not a flag"},
        {HEAD "a,1,new,vm\nb,1,old,vm name=a\n", "govc", "\"b\" cannot be told from \"a\""},
        {HEAD "a,1,old,\n", "xen", "use proxmox (qm)"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        plan(NODES, cases[i][0]);
        expect_exit(export("--format", cases[i][1]), 2, cases[i][2]);
    }
    expect_exit(colloc("export", "out"), 2, "--format: is required");
    expect_exit(colloc("export", "out", "--out", "out/moves.csv"), 2, "is an input");
    scratch_write("out/before/nodes.csv", "name,cpu,state\nold,99,draining\nnew,0.5,on\n");
    expect_exit(export("--format", "ganeti"), 2, "step 1 of moves.csv is not safe");
    cr_assert_not(scratch_exists("go.sh"));
}
