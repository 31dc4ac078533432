#include <criterion/criterion.h>

#include <string.h>

#include "base/alloc.h"
#include "tests/support/program.h"

#define HERE "--nodes", "nodes.csv", "--tasks", "tasks.csv"
#define NODES "name,cpu,state,labels\nA,10,draining,\nB,10,on,ssd\nC,10,on,\n"
#define HEAD "name,cpu,node,ref,pinned,needs,apart,together\n"
#define STAYING "b,5,B,,yes\nc,8,C,,yes\n"

TestSuite(check, .timeout = 60, .init = scratch_enter, .fini = scratch_leave);

static void plan(const char *nodes, const char *tasks)
{
    lay_out(nodes, tasks);
    expect_exit(colloc("plan", HERE, "--out", "out"), 0, "");
}

static struct finished check(const char *nodes, const char *tasks)
{
    lay_out(nodes, tasks);
    return colloc("check", "out", HERE);
}

static void expect_holds(struct finished finished, const char *text)
{
    expect_exit(finished, 0, "");
    expect_in(finished.out, text);
}

Test(check, names_the_step_that_fails_and_why)
{
    static const char *const cases[][3] = {
        {NODES, HEAD "x,6,A\n" STAYING, "step 1, of task \"x\", fails: \"B\" is short of cpu by 1"},
        {NODES, HEAD "x,4,A\nnew,3,B\n" STAYING, "\"B\" is short of cpu by 2"},
        {NODES, HEAD "x,4,A,,yes\n" STAYING, "it is pinned now"},
        {NODES, HEAD "x,4,C\n" STAYING, "it is on \"C\" now"},
        {NODES, HEAD "x,4,\n" STAYING, "it has no node now"},
        {NODES, HEAD "x,4,A,,,gpu\n" STAYING, "\"B\" lacks the label \"gpu\""},
        {NODES, HEAD "x,4,A,,,,g\nb,5,B,,,,g\n", "\"B\" has \"b\", which is also in"},
        {"name,cpu,state\nA,10,\nB,10,cordoned\n", HEAD "x,4,A\n", "\"B\" is cordoned"},
        {"name,cpu\nA,10\n", HEAD "x,4,A\n", "node \"B\" is gone"},
        {NODES, HEAD "x,4,A\nnew,1,A\n" STAYING, "no step moves task \"new\" off it"},
        {NODES, HEAD "x,4,A\nb,5,A\n", "no step moves task \"b\" off it"},
    };
    plan(NODES, HEAD "x,4,A\n" STAYING);
    expect_holds(check(NODES, HEAD STAYING "x,5,A\nnew,1,C\n"), "1 new, 0 gone");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_exit(check(cases[i][0], cases[i][1]), 1, cases[i][2]);

    lay_out(NODES, HEAD "x,6,A\nnew,1,A\n" STAYING);
    const json_t *document = scratch_json(colloc("check", "out", HERE, "--json").out);
    cr_assert(json_is_false(json_object_get(document, "holds")));
    cr_assert(
        json_equal(json_object_get(document, "failed_step"),
                   scratch_json("{\"step\": 1, \"deal\": 1, \"task\": \"x\", \"from\": \"A\", "
                                "\"to\": \"B\", \"reason\": "
                                "\"\\\"B\\\" is short of cpu by 1\"}")));
    cr_assert(json_equal(json_object_get(document, "stranded_tasks"),
                         scratch_json("[{\"task\": \"new\", \"node\": \"A\", \"new\": true}]")));
}

Test(check, uses_the_margins_and_resources_of_the_plan)
{
    static const char tasks[] = "name,cpu,age,node\nx,8,1,A\nb,8,2,B\n";
    lay_out("name,cpu,price\nA,10,2\nB,10,1\n", tasks);
    expect_exit(colloc("plan", HERE, "--out", "out", "--overcommit", "cpu=2", "--resources", "cpu"),
                0, "");
    expect_holds(colloc("check", "out", HERE), "3 -> 1");
    expect_exit(colloc("check", "out", HERE, "--max-fill", "70%"), 1, "short of cpu by 2");
    expect_exit(check("name,cores\nA,1\nB,1\n", tasks), 2, "with the plan's options: --resources");
}

Test(check, passes_over_steps_that_are_done_or_whose_tasks_are_gone)
{
    plan(NODES, HEAD "x,4,A,qemu/101\ny,2,A,qemu/102\nb,6,B,,yes\nc,8,C,,yes\n");
    expect_holds(check(NODES, HEAD "renamed,4,B,qemu/101\ny,2,A,qemu/102\n" STAYING),
                 "1 left, 1 done, 0 of");
    expect_holds(check(NODES, HEAD "x,4,A,qemu/101\n" STAYING), "1 left, 0 done, 1 of");
    expect_holds(check("name,cpu\nB,10\nC,10\n", HEAD "x,4,B\ny,2,C\n"), "nothing is left to do");
    expect_exit(check(NODES, HEAD "x,4,A,qemu/999\n" STAYING), 1, "no step moves task \"x\"");
}

Test(check, follows_a_task_through_a_hop)
{
    static const char nodes[] = "name,cpu,labels\nA,10,a\nB,10,b\nC,10,a b\n";
    static const char *const stages[][3] = {{"A", "B", "3 left, 0 done"}, {"B", "A", "0 left, 3"}};
    plan("name,cpu,labels,price\nA,10,a,1\nB,10,b,1\nC,10,a b,9\n", HEAD "x,9,A,,,b\ny,9,B,,,a\n");
    for (size_t i = 0; i < COUNT_OF(stages); i++) {
        char *tasks = alloc_format(HEAD "x,9,%s,,,b\ny,9,%s,,,a\n", stages[i][0], stages[i][1]);
        expect_holds(check(nodes, tasks), stages[i][2]);
        free(tasks);
    }
    const bool x_hops = strstr(scratch_read("out/moves.csv"), ",x,A,C\n");
    expect_holds(check(nodes, x_hops ? HEAD "x,9,C\ny,9,B\n" : HEAD "x,9,A\ny,9,C\n"),
                 "2 left, 1 done");
}

Test(check, a_game_that_revisits_nodes_holds_at_its_start_and_is_done_at_its_end)
{
    expect_exit(colloc("generate", "perfect", "--bins", "8", "--spread", "3", "--out", "."), 0, "");
    expect_exit(colloc("sim", HERE, "--rules", "paper", "--out", "out"), 0, "");
    expect_holds(colloc("check", "out", HERE), " left, 0 done");
    expect_holds(
        colloc("check", "out", "--nodes", "out/after/nodes.csv", "--tasks", "out/after/tasks.csv"),
        "nothing is left to do");
}

#define POD(name, cpu, node) name "," cpu "," node ",pod/shop/" name "\n"

Test(check, knows_pods_that_were_re_created_or_scheduled_elsewhere)
{
    plan(NODES, HEAD POD("web-7d9f8c6b5-x2x9z", "4", "A") POD("web-7d9f8c6b5-bbbbb", "4", "C")
                    POD("db-0", "4", "C") "b,5,B,,yes\n");
#define REST POD("db-0", "4", "C") "b,5,B,,yes\n"
    expect_holds(check(NODES, HEAD POD("web-5c6d7f8b9-ccccc", "4", "C")
                                  POD("web-5c6d7f8b9-qqqqq", "4", "A") REST),
                 "0 new, 0 gone, 2 re-created");
    expect_exit(check(NODES, HEAD POD("web-7d9f8c6b5-qqqqq", "6", "A") REST), 1,
                "task \"web-7d9f8c6b5-qqqqq\", fails: \"B\" is short of cpu by 1");
    expect_holds(check(NODES, HEAD POD("web-7d9f8c6b5-bbbbb", "1", "C")
                                  POD("web-7d9f8c6b5-qqqqq", "1", "C") REST),
                 "0 left, 1 done");
    expect_exit(check(NODES, HEAD POD("api-7d9f8c6b5-x2x9z", "1", "A") REST), 1,
                "no step moves task \"api-7d9f8c6b5-x2x9z\"");
}

Test(check, a_rule_that_the_steps_would_break_fails_it_and_another_is_only_shown)
{
    plan(NODES, HEAD "x,4,B,,yes\ny,2,C,,,ssd\nc,8,C,,yes\n");
    expect_exit(check(NODES, HEAD "x,4,B\ny,2,C,,,,,pair\nc,8,C,,,,,pair\n"), 1,
                "both are in the `together` group \"pair\"");
    expect_holds(check(NODES, HEAD "x,4,B\ny,2,C\nc,12,C\n"), "over its capacity of cpu by 2");
}

Test(check, a_node_that_was_off_may_have_come_into_use)
{
    plan(NODES "D,10,off,\n", HEAD "x,4,A\n" STAYING);
    expect_holds(check(NODES "D,10,on,\n", HEAD "x,4,A\nnew,1,D\n" STAYING), "1 new");
}

Test(check, a_step_fails_if_its_exported_command_no_longer_suits)
{
    static const char *const cases[][3] = {
        {"instance stopped", "instance", "it was stopped, and runs now"},
        {"instance", "instance stopped", "cannot migrate"},
        {"instance", "instance drbd", "disks are of another kind"},
        {"qemu/1", "qemu/1 local-disks", "disks are of another kind"},
        {"pod/n/x", "pod/n/x emptydir", "has an emptyDir now"},
        {"pod/n/x", "pod/n/x unmanaged", "has no controller now"},
        {"qemu/1 local-disks", "qemu/1 stopped", NULL},
        {"qemu/1 stopped", "", NULL}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *old = alloc_format(HEAD "x,4,A,%s\n" STAYING, cases[i][0]);
        char *fresh = alloc_format(HEAD "x,4,A,%s\n" STAYING, cases[i][1]);
        plan(NODES, old);
        expect_exit(check(NODES, fresh), cases[i][2] != NULL, cases[i][2] ? cases[i][2] : "");
        free(old);
        free(fresh);
    }
}

#define FOUR_NODES "name,cpu,price,zone\nA,10,1,x\nB,10,1,y\nC,10,1,z\nD,10,9,z\n"

Test(check, a_plan_for_failures_must_still_end_safe)
{
    static const char *const cases[][3] = {
        {FOUR_NODES, HEAD "a,6,A\nb,6,B\nnew,6,C\n",
         "at its end, the loss of node \"A\" leaves task \"a\" without a node"},
        {FOUR_NODES, HEAD "a,6,A,,,,g\nb,6,B\nnew,1,C,,,,g\n", "leaves task \"a\""},
        {"name,cpu\nA,10\nB,10\nD,10\n", HEAD "a,6,A\nb,6,B\n", "without a node"},
        {"name,cpu,state\nA,10,\nB,10,\nC,10,cordoned\nD,10,\n", HEAD "a,6,A\nb,6,B\n",
         "without a node"},
    };
    lay_out(FOUR_NODES, HEAD "a,6,A\nb,6,B\n");
    expect_exit(colloc("plan", HERE, "--out", "out", "--failures", "1"), 0, "");
    expect_holds(check(FOUR_NODES, HEAD "a,6,A\nb,6,B\nnew,4,C\n"), "safe for the loss of 1 node");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_exit(check(cases[i][0], cases[i][1]), 1, cases[i][2]);
        /* Only the release of D does the harm. */
        expect_exit(colloc("failover", HERE, "--failures", "1"), 0, "");
    }
    const json_t *document = scratch_json(colloc("check", "out", HERE, "--json").out);
    cr_assert(json_is_false(json_object_get(document, "holds")));
}

Test(check, a_plan_for_zones_is_held_to_the_fresh_zones)
{
    lay_out(FOUR_NODES, HEAD "a,6,A\nb,6,B\n");
    expect_exit(colloc("plan", HERE, "--out", "out", "--failures", "1", "--domain", "zone"), 0, "");
    expect_holds(colloc("check", "out", HERE), "safe for the loss of 1 zone");
    expect_exit(check("name,cpu,zone\nA,10,x\nB,10,x\nC,10,z\nD,10,z\n", HEAD "a,6,A\nb,6,B\n"), 1,
                "the loss of zone \"x\"");
    expect_exit(check("name,cpu\nA,10\nB,10\nC,10\n", HEAD "a,6,A\nb,6,B\n"), 2,
                "with the plan's options: --domain zone");
}
