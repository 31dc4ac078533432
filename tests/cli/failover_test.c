#include <criterion/criterion.h>
#include <string.h>

#include "tests/support/program.h"

#define HERE "failover", "--nodes", "nodes.csv", "--tasks", "tasks.csv"
#define failover(...) colloc(HERE, __VA_ARGS__)
#define THREE_NODES "name,cpu\nA,10\nB,10\nC,10\n"

TestSuite(failover_command, .timeout = 120, .init = scratch_enter, .fini = scratch_leave);

static json_t *document;

static void expect_json(const json_t *object, const char *key, const char *expected)
{
    char *text = json_dumps(json_object_get(object, key), JSON_COMPACT | JSON_ENCODE_ANY);
    cr_assert(text, "there is no %s", key);
    for (char *quote = strchr(text, '"'); quote; quote = strchr(quote, '"'))
        *quote = '\'';
    cr_assert_str_eq(text, expected, "%s is %s", key, text);
    free(text);
}

static void expect_verdict(struct finished finished, const char *verdict)
{
    document = scratch_json(finished.out);
    cr_assert_str_eq(json_string_value(json_object_get(document, "verdict")), verdict);
    cr_assert_eq(finished.status, strcmp(verdict, "safe") != 0, "%s", finished.err);
}

Test(failover_command, names_the_large_node_that_the_small_ones_cannot_replace)
{
    lay_out("name,cpu\nsmall,16\nlarge,64\nother,16\n", "name,cpu,node,count\nvm,4,large,10\n");
    expect_verdict(failover("--failures", "1", "--json"), "unsafe");
    expect_json(document, "failed_nodes", "['large']");
    expect_json(json_object_get(document, "worst_failure"), "room_left", "{'cpu':-8}");
    cr_assert_eq(json_array_size(json_object_get(document, "stranded_tasks")), 2);
    const struct finished table = failover("--failures", "1");
    expect_exit(table, 1, "not safe: the loss of node \"large\" leaves tasks");
    cr_assert(strstr(table.out, "cpu short by 8"), "%s", table.out);
}

Test(failover_command, shows_bytes_with_a_suffix)
{
    lay_out("name,cpu,memory,disk\nA,8,270067539968,1G\nB,8,270067539968,1G\n",
            "name,cpu,memory,disk,node\na,0.5,4Gi,600M,A\nb,1,4Gi,600M,B\n");
    const struct finished table = failover("--failures", "1");
    expect_exit(table, 1, "not safe: the loss of node \"");
    expect_in(table.out, "cpu 6.5, memory 243.5Gi, disk short by 190.7Mi");
}

Test(failover_command, only_nodes_that_are_on_give_room)
{
    static const char *const closed[] = {"name,cpu,state\nA,10,on\nB,10,on\nC,10,off\n",
                                         "name,cpu,state\nA,10,on\nB,10,on\nC,10,cordoned\n",
                                         "name,cpu,state\nA,10,on\nB,10,on\nC,10,draining\n"};
    lay_out(THREE_NODES, "name,cpu,node\na,6,A\nb,6,B\n");
    expect_verdict(failover("--failures", "1", "--json"), "safe");
    expect_json(document, "failed_nodes", "[]");
    for (size_t i = 0; i < sizeof closed / sizeof *closed; i++) {
        scratch_write("nodes.csv", closed[i]);
        expect_verdict(failover("--failures", "1", "--json"), "unsafe");
    }
}

Test(failover_command, counts_what_a_vm_is_configured_for_and_not_what_it_uses)
{
    scratch_write(
        "pve.json",
        "[{\"id\":\"node/a\",\"type\":\"node\",\"node\":\"a\",\"status\":\"online\","
        "\"maxcpu\":8,\"maxmem\":17179869184},"
        "{\"id\":\"node/b\",\"type\":\"node\",\"node\":\"b\",\"status\":\"online\","
        "\"maxcpu\":8,\"maxmem\":6442450944},"
        "{\"id\":\"qemu/100\",\"type\":\"qemu\",\"node\":\"a\",\"vmid\":100,\"name\":\"db\","
        "\"status\":\"running\",\"maxcpu\":1,\"maxmem\":8589934592,\"mem\":1073741824}]");
    expect_exit(colloc("import", "proxmox", "pve.json", "--out", "."), 0, "");
    expect_verdict(failover("--failures", "1", "--json"), "unsafe");
    cr_assert(strstr(failover("--failures", "1").out, "short of memory by 2Gi"));
}

Test(failover_command, overcommit_stretches_the_sum_and_not_one_task)
{
    lay_out("name,cpu\nA,8\nB,4\n", "name,cpu,node\na,4,A\nb,4,A\n");
    expect_verdict(failover("--overcommit", "cpu=4", "--json"), "safe");
    scratch_write("tasks.csv", "name,cpu,node\na,8,A\n");
    expect_verdict(failover("--overcommit", "cpu=4", "--json"), "unsafe");
}

Test(failover_command, reports_the_most_failures_that_are_proved)
{
    lay_out("name,cpu,count\nn,10,5\n", "name,cpu,node\na,6,n-1\nb,6,n-2\n");
    expect_verdict(failover("--json"), "safe");
    expect_json(document, "max_failures", "3");
    expect_json(json_object_get(document, "next"), "verdict", "'unsafe'");
    expect_json(json_object_get(document, "next"), "failures", "4");
    lay_out("name,cpu\nA,10\nB,10\n", "name,cpu,node\na,6,A\nb,6,B\n");
    expect_verdict(failover("--json"), "unsafe");
    expect_json(document, "max_failures", "0");
}

Test(failover_command, pinned_tasks_are_lost_and_groups_restart_together)
{
    lay_out(THREE_NODES, "name,cpu,node,pinned\ndb,9,A,yes\nb,5,B,\nc,5,C,\nlate,9,,\n");
    expect_verdict(failover("--failures", "1", "--json"), "safe");
    expect_json(document, "pinned_tasks", "[{'task':'db','node':'A'}]");
    expect_json(document, "tasks_unplaced", "1");
    scratch_write("tasks.csv", "name,cpu,node,together\nx,4,A,g\ny,4,A,g\nb,3,B,\nc,3,C,\n");
    expect_verdict(failover("--failures", "1", "--json"), "unsafe");
    cr_assert_eq(json_array_size(json_object_get(document, "stranded_tasks")), 2);
}

Test(failover_command, zones_fail_whole_and_a_node_with_none_fails_alone)
{
    lay_out("name,cpu,zone\nA,10,east\nB,10,east\nC,10,\n", "name,cpu,node\na,6,A\nb,6,B\n");
    expect_verdict(failover("--failures", "1", "--json"), "safe");
    const struct finished zoned = failover("--failures", "1", "--domain", "zone", "--json");
    expect_exit(zoned, 1, "a zone of its own");
    expect_verdict(zoned, "unsafe");
    expect_json(document, "failed_nodes", "['A','B']");
    expect_json(json_object_get(document, "worst_failure"), "zones", "['east']");
    scratch_write("nodes.csv", THREE_NODES);
    expect_exit(failover("--domain", "zone"), 2, "has a zone");
}

Test(failover_command, too_little_effort_is_unknown)
{
    lay_out("name,cpu,count\nn,10,100\n", "name,cpu,node\na,6,n-1\n");
    expect_verdict(failover("--failures", "1", "--effort", "0.00001", "--json"), "unknown");
}

Test(failover_command, the_order_of_rows_changes_nothing)
{
    lay_out(THREE_NODES, "name,cpu,node,apart\na,3,A,x\nb,3,A,y\nc,3,B,x\nd,3,B,y\ne,3,C,x\n");
    json_t *first = scratch_json(failover("--failures", "2", "--json").out);
    lay_out("name,cpu\nC,10\nB,10\nA,10\n",
            "name,cpu,node,apart\nd,3,B,y\ne,3,C,x\nc,3,B,x\nb,3,A,y\na,3,A,x\n");
    expect_verdict(failover("--failures", "2", "--json"), "unsafe");
    for (const char *const *key = (const char *const[]){"worst_failure", "proof", NULL}; *key;
         key++)
        cr_assert(json_equal(json_object_get(first, *key), json_object_get(document, *key)));
}
