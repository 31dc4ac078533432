/* `--failures` in pools of real processes. */
#include <criterion/criterion.h>
#include <signal.h>

#include "tests/support/live_pool.h"

#define INPUTS "--nodes", "nodes.csv", "--tasks", "tasks.csv"
#define ADMIN "--config", "pool/admin.ini"

static const char task_names[] = "abcde";

/* The tasks demand 21, so they take three nodes, and do not fit on two. */
static void set_up(void)
{
    scratch_enter();
    scratch_write("nodes.csv", "name,cpu,price\nA,10,1\nB,10,1\nC,10,1\nD,10,2\nE,10,3\n");
    scratch_write("tasks.csv", "name,cpu,tenant,node\n"
                               "a,6,web,A\nb,4,db,B\nc,5,web,C\nd,3,db,D\ne,3,web,E\n");
}

TestSuite(reserve, .init = set_up, .fini = live_leave, .timeout = 120);

static const char *joined(const json_t *object, const char *key)
{
    const json_t *names = json_object_get(object, key);
    const char *text = "";
    for (size_t i = 0; i < json_array_size(names); i++)
        text = live_text("%s%s", text, json_string_value(json_array_get(names, i)));
    return text;
}

static const json_t *failover_at_rest(void)
{
    const json_t *failover;
    EVENTUALLY(json_is_null(json_object_get(
        failover = json_object_get(colloc_json("status", ADMIN), "failover"), "stale")));
    return failover;
}

static struct program start_pool(const char *failures)
{
    const struct program swarm = colloc_start("swarm", "--keep", "pool", INPUTS, "--rules", "deals",
                                              "--failures", failures, "--out", "out");
    EVENTUALLY(scratch_exists("pool/admin.ini"));
    return swarm;
}

static void release_nodes(void)
{
    for (const char *node = joined(failover_at_rest(), "release"); *node; node++) {
        colloc_ok("drain", ADMIN, live_text("%c", *node));
        colloc_ok("fence", ADMIN, live_text("%c", *node), "--force");
    }
}

static const char *fullest_node(void)
{
    const json_t *nodes = json_object_get(colloc_json("status", ADMIN), "nodes");
    const char *fullest = NULL;
    double most = 0;
    for (size_t i = 0; i < json_array_size(nodes); i++) {
        const double used = number_at(json_object_get(json_array_get(nodes, i), "used"), "cpu");
        if (used > most)
            most = used, fullest = text_at(json_array_get(nodes, i), "name");
    }
    return fullest;
}

/* The swarm starts the nodes first, in their order. */
static pid_t daemon_of(struct program swarm, const char *node)
{
    char *rest = (char *)scratch_read(live_text("/proc/%d/task/%d/children", swarm.pid, swarm.pid));
    for (char skipped = 'A'; skipped < *node; skipped++)
        strtol(rest, &rest, 10);
    const pid_t pid = (pid_t)strtol(rest, NULL, 10);
    cr_assert_gt(pid, 0);
    return pid;
}

/* A swarm would restart a node that is killed before its fence, so it is frozen until then. */
static void lose_fullest_node(const pid_t *daemons)
{
    const char *node = fullest_node();
    kill(daemons[*node - 'A'], SIGSTOP);
    const json_t *failover = json_object_get(colloc_json("status", ADMIN), "failover");
    cr_assert_str_eq(text_at(failover, "stale"), live_text("%s is silent", node));
    cr_assert(json_is_null(json_object_get(failover, "failures_held")));
    colloc_ok("fence", ADMIN, node);
    kill(daemons[*node - 'A'], SIGKILL);
}

static size_t count_placed_once(const json_t *status)
{
    const json_t *nodes = json_object_get(status, "nodes");
    size_t count = 0;
    for (const char *name = task_names; *name; name++) {
        size_t copies = 0;
        for (size_t i = 0; i < json_array_size(nodes); i++)
            copies += live_named(json_array_get(nodes, i), "tasks", live_text("%c", *name)) != NULL;
        count += copies == 1;
    }
    return count;
}

static void release_and_lose(struct program swarm)
{
    pid_t daemons[5];
    for (size_t i = 0; i < 5; i++)
        daemons[i] = daemon_of(swarm, live_text("%c", (int)('A' + i)));
    release_nodes();
    lose_fullest_node(daemons);
}

static void stop(struct program swarm)
{
    kill(swarm.pid, SIGTERM);
    expect_exit(program_wait(swarm), 0, "the pool is up");
}

Test(reserve, the_tasks_of_the_fullest_node_are_placed_again_once_each)
{
    const struct program swarm = start_pool("1");
    const json_t *result = scratch_json(scratch_read("out/result.json"));
    cr_assert_str_eq(joined(result, "spare_nodes"), "D");
    cr_assert_eq(number_at(result, "cost"), 5);
    const json_t *failover = failover_at_rest();
    cr_assert_eq(number_at(failover, "failures_held"), 1);
    cr_assert_str_eq(joined(failover, "spare_nodes"), "D");
    cr_assert_str_eq(joined(failover, "release"), "E");

    release_and_lose(swarm);
    EVENTUALLY(count_placed_once(colloc_json("status", ADMIN)) == strlen(task_names));
    failover = failover_at_rest();
    cr_assert_eq(number_at(colloc_json("status", ADMIN), "tasks"), (double)strlen(task_names));
    cr_assert_eq(number_at(failover, "failures_held"), 0);
    cr_assert_str_eq(text_at(failover, "verdict"), "unsafe");
    stop(swarm);
}

Test(reserve, without_one_the_same_loss_strands_a_task)
{
    const struct program swarm = start_pool("0");
    cr_assert_str_eq(joined(failover_at_rest(), "release"), "DE");
    release_and_lose(swarm);
    EVENTUALLY(strstr(colloc_ok("status", "--config", "pool/tenants/web.ini"), "no room") ||
               strstr(colloc_ok("status", "--config", "pool/tenants/db.ini"), "no room"));
    cr_assert_lt(count_placed_once(colloc_json("status", ADMIN)), strlen(task_names));
    stop(swarm);
}

Test(reserve, a_drain_that_would_break_it_is_refused_unless_forced)
{
    scratch_write("nodes.csv", "name,cpu,price\nA,10,1\nB,10,2\nC,5,3\n");
    scratch_write("tasks.csv", "name,cpu,tenant,node\na,6,web,A\n");
    const struct program swarm = start_pool("0");
    colloc_ok("charter", ADMIN, "--failures", "1", "--wait");
    cr_assert_eq(number_at(colloc_json("charter", ADMIN), "failures"), 1);
    failover_at_rest();
    cr_assert(strstr(colloc_ok("status", ADMIN),
                     "1 wanted, 1 held.\nKept as spares: B.\nCan be released: C.\n"));
    expect_exit(colloc("drain", ADMIN, "B"), 1, "if A fails, web/a finds no node");
    expect_exit(colloc("drain", ADMIN, "A"), 1, "if B fails, web/a finds no node");
    cr_assert_eq(number_at(colloc_json("charter", ADMIN), "charter"), 2);

    expect_exit(colloc("drain", ADMIN, "B", "--force"), 0, "this breaks the reserve");
    cr_assert_str_eq(joined(failover_at_rest(), "release"), "");
    cr_assert(strstr(colloc_ok("status", ADMIN), "0 held: if A fails, web/a finds no node."));
    const char *to_a_node = colloc_ok("status", "--config", "pool/members/node-1.ini");
    cr_assert(strstr(to_a_node, "if A fails, 1 task finds no node") && !strstr(to_a_node, "web"));
    stop(swarm);
}

Test(reserve, the_protocol_engine_pays_for_spares_and_says_when_there_are_too_few)
{
#define SIM "sim", "--engine", "protocol", "--rules", "deals", INPUTS
    const json_t *result = colloc_json(SIM, "--failures", "2");
    cr_assert_str_eq(joined(result, "spare_nodes"), "DE");
    cr_assert_eq(number_at(result, "cost"), 8);
    cr_assert_eq(number_at(colloc_json(SIM, "--failures", "1", "--runs", "2"), "min_cost"), 5);
    expect_exit(colloc(SIM, "--failures", "3"), 1, "--failures 3 is not held");
    expect_exit(colloc(SIM, "--failures", "17"), 2, "0 to 16");
    expect_exit(colloc("sim", INPUTS, "--failures", "1"), 2, "needs --engine protocol");
}

Test(reserve, a_pool_can_be_founded_with_one)
{
    colloc_ok("init", "lab", "--dir", "admin", "--resources", "cpu=8", "--failures", "2");
    cr_assert_eq(number_at(colloc_json("charter", "--config", "admin/admin.ini"), "failures"), 2);
}
