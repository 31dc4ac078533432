/* The life of a pool, with real daemons. */
#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>
#include <sys/stat.h>

#include "tests/support/live_pool.h"

TestSuite(pool, .timeout = 120, .init = live_enter, .fini = live_leave);

/* For commands that must wait out a dead node. */
#define BRIEFLY "--timeout", "0.5"
#define AS(name) "--config", live_config(name)

static json_t *task_of(const char *tenant, const char *name)
{
    return live_named(colloc_json("status", AS(tenant)), "tasks", name);
}

static bool stands(const char *tenant, const char *name, const char *standing, const char *node)
{
    const json_t *task = task_of(tenant, name);
    return strcmp(text_at(task, "standing"), standing) == 0 &&
           strcmp(text_at(task, "node"), node) == 0;
}

static size_t tasks_on(const char *node)
{
    const json_t *entry = live_named(colloc_json("status", BRIEFLY), "nodes", node);
    return json_array_size(json_object_get(entry, "tasks"));
}

static void edit(const char *path, const char *key, const char *value)
{
    const char *text = scratch_read(path), *line = strstr(text, key);
    cr_assert(line, "%s has no %s", path, key);
    scratch_write(path, live_text("%.*s%s = %s%s", (int)(line - text), text, key, value,
                                  line ? strchr(line, '\n') : ""));
}

static void add_three_nodes(void)
{
    live_add("node", "n1", "1");
    live_add("node", "n2", "2");
    live_add("node", "n3", "3");
}

Test(pool, packs_follows_prices_and_forgets_a_revoked_tenant)
{
    add_three_nodes();
    live_add("coordinator", "watch", NULL);
    live_add("tenant", "web", "tasks=3,cpu=4");
    live_add("tenant", "batch", NULL);
    colloc_ok("submit", AS("web"), "--name", "w", "--count", "3", "--cpu", "1", "--memory", "2Gi");
    colloc_ok("submit", AS("batch"), "--name", "b", "--count", "2", "--demand", "cpu=1500m");
    EVENTUALLY(tasks_on("n1") == 5);
    EVENTUALLY(strcmp(text_at(colloc_json("status"), "equilibrium"), "heuristic") == 0);
    const json_t *status = colloc_json("status", AS("watch")),
                 *n1 = live_named(status, "nodes", "n1");
    cr_assert_eq(number_at(status, "cost"), 1);
    cr_assert_eq(number_at(json_object_get(n1, "used"), "cpu"), 6);
    cr_assert_str_eq(text_at(live_named(n1, "tasks", "b-2"), "tenant"), "batch");
    cr_assert_float_eq(number_at(colloc_json("status", AS("web")), "pays") +
                           number_at(colloc_json("status", AS("batch")), "pays"),
                       1, 1e-9);
    cr_assert(strstr(colloc_ok("status", AS("n2")), "cpu 6/8, memory 6Gi/32Gi"));

    cr_assert_eq(live_stop("watch", SIGKILL).status, 128 + SIGKILL);
    colloc_ok("charter", "--node", "n1", "--price", "100");
    colloc_ok("charter", "--node", "n3", "--price", "100");
    EVENTUALLY(tasks_on("n2") == 5);
    cr_assert(json_is_null(json_object_get(colloc_json("status", BRIEFLY), "equilibrium")));

    expect_exit(colloc("submit", AS("web"), "--name", "x", "--cpu", "1"), 1, "tenant's quota");
    expect_exit(colloc("submit", AS("batch"), "--name", "b-1", "--cpu", "1"), 1, "name is taken");
    expect_exit(colloc("cancel", AS("web"), "w-1", "b-1"), 2, "no task \"b-1\"");
    cr_assert_eq(number_at(colloc_json("cancel", AS("web"), "w-1", "w-2"), "cancelled"), 2);
    cr_assert_null(task_of("web", "w-1"));
    expect_exit(colloc("submit", AS("web"), "--name", "x", "--cpu", "4"), 1, "tenant's quota");
    colloc_ok("charter", "--tenant", "web", "--quota", "cpu=none");
    EVENTUALLY(colloc("submit", AS("web"), "--name", "x", "--cpu", "4", "--no-wait").status == 0);
    EVENTUALLY(strcmp(text_at(task_of("web", "x"), "standing"), "placed") == 0);

    cr_assert_eq(number_at(colloc_json("revoke", "batch", "--dry-run", BRIEFLY), "tasks"), 2);
    cr_assert(strstr(colloc_ok("revoke", "batch", BRIEFLY), "stop and erase all its tasks: 2"));
    EVENTUALLY(number_at(colloc_json("status", BRIEFLY), "tasks") == 2);
    const json_t *counted =
        live_named(colloc_json("status", "--counters", BRIEFLY), "counters", "n2");
    cr_assert_geq(number_at(json_object_get(counted, "values"), "cancels"), 2);
}

Test(pool, a_lost_node_s_tasks_follow_their_failover)
{
    live_add("node", "n1", "1");
    live_add("tenant", "web", NULL);
    live_stop("web", SIGTERM);
    edit("web/agent.ini", "lost_after", "500ms");
    live_start("web");
    static const char *const modes[] = {"fenced", "restart", "never"};
    for (size_t i = 0; i < 3; i++)
        colloc_ok("submit", AS("web"), "--name", modes[i], "--failover", modes[i], "--cpu", "1");
    live_add("node", "n2", "100");
    EVENTUALLY(number_at(colloc_json("status", AS("web")), "charter") == 4);

    expect_exit(colloc("fence", "n1"), 1, "still answers");
    live_stop("n1", SIGKILL);
    /* A new charter makes the agent probe now, and not in some twenty seconds. */
    colloc_ok("charter", "--node", "n2", "--price", "99", BRIEFLY);
    EVENTUALLY(stands("web", "restart", "placed", "n2"));
    cr_assert(stands("web", "fenced", "missing", "n1"));
    const json_t *status = colloc_json("status", BRIEFLY);
    cr_assert(number_at(status, "nodes_silent") == 1 && number_at(status, "tasks") == 1);

    cr_assert(strstr(colloc_ok("fence", "n1", BRIEFLY), "is on 1 of 1 nodes"));
    EVENTUALLY(stands("web", "fenced", "placed", "n2"));
    cr_assert_eq(number_at(task_of("web", "fenced"), "generation"), 2);
    cr_assert_str_eq(text_at(task_of("web", "never"), "standing"), "missing");

    cr_assert_eq(rename("n1", "n1-old"), 0);
    live_add("node", "n1", "1");
    EVENTUALLY(tasks_on("n1") == 2);
    cr_assert_str_eq(text_at(task_of("web", "never"), "standing"), "missing");
    colloc_ok("cancel", AS("web"), "never");

    cr_assert(strstr(colloc_ok("fence", "n2", "--force"), "and stops its tasks"));
    cr_assert(strstr(live_stop("n2", SIGTERM).err, "this node is fenced"));
}

Test(pool, a_node_that_moves_is_found_again)
{
    live_add("node", "n1", "1");
    live_add("node", "n2", "100");
    live_add("tenant", "web", NULL);
    colloc_ok("submit", AS("web"), "--name", "a", "--cpu", "1");
    EVENTUALLY(stands("web", "a", "placed", "n1"));
    live_stop("web", SIGTERM);
    expect_exit(colloc("status", AS("web"), BRIEFLY), 3, "agent is not running");

    const char *address = live_address();
    live_stop("n1", SIGTERM);
    edit("n1/node.ini", "advertise", address);
    live_start("n1");
    EVENTUALLY(tasks_on("n1") == 1);
    cr_assert_str_eq(text_at(live_named(colloc_json("charter"), "members", "n1"), "address"),
                     address);
    /* A new charter makes the agent ask for news now, and not at its next greeting. */
    colloc_ok("charter", "--node", "n2", "--price", "99");
    live_start("web");
    colloc_ok("cancel", AS("web"), "a");
    cr_assert_eq(tasks_on("n1"), 0);
}

Test(pool, an_administrator_can_say_where_a_lone_node_went)
{
    live_add("node", "n1", NULL);
    const char *address = live_address();
    live_stop("n1", SIGTERM);
    edit("n1/node.ini", "advertise", address);
    live_start("n1");
    expect_exit(colloc("status", BRIEFLY), 3, "no node answers");
    colloc_ok("charter", "--node", "n1", "--address", address, BRIEFLY);
    cr_assert_eq(number_at(colloc_json("status"), "nodes_silent"), 0);
}

Test(pool, members_may_start_after_they_are_accepted)
{
    const char *replies[] = {live_join("admin/admin.ini", "node", "n1", NULL),
                             live_join("admin/admin.ini", "node", "n2", NULL)};
    for (size_t i = 0; i < 2; i++)
        expect_exit(colloc("invite", "--accept", replies[i], "--timeout", "0.1"), 0,
                    "start it, and then run `colloc charter --publish`");
    expect_exit(colloc("charter", "--node", "n1", "--price", "7", "--timeout", "0.1"), 1,
                "reached no node");
    expect_exit(colloc("fence", "n1", "--timeout", "0.1"), 1, "no node at all answers");
    live_start("n1");
    live_start("n2");
    cr_assert_str_eq(colloc_ok("charter", "--publish"), "Charter 4 is on 2 of 2 nodes.\n");
    cr_assert_eq(number_at(live_named(colloc_json("charter", AS("n2")), "members", "n1"), "price"),
                 7);

    /* This one knows only nodes that are gone by the time it starts. */
    colloc_ok("invite", "--accept", live_join("admin/admin.ini", "tenant", "web", NULL));
    live_add("node", "n3", NULL);
    colloc_ok("fence", "n1", "--force");
    colloc_ok("fence", "n2", "--force");
    const char *token = colloc_ok("charter", "--export");
    colloc_ok("charter", AS("web"), "--import", token);
    live_start("web");
    colloc_ok("submit", AS("web"), "--name", "a", "--cpu", "1");
    expect_exit(colloc("charter", AS("web"), "--import", token), 3, "stop the daemon");
}

Test(pool, submit_says_why_a_task_waits_and_reads_a_file)
{
    live_add("node", "n1", NULL);
    live_add("tenant", "web", NULL);
    expect_exit(colloc("submit", AS("web"), "--name", "big", "--cpu", "9", "--wait", "0.5"), 1,
                "\"big\" is not placed: no room");
    colloc_ok("submit", AS("web"), "--name", "ssd", "--cpu", "1", "--needs", "ssd", "--no-wait");
    cr_assert_str_eq(text_at(task_of("web", "ssd"), "reason"), "no node has the labels it needs");
    expect_exit(colloc("submit", AS("web"), "--name", "g", "--demand", "gpu=1"), 2,
                "no resource \"gpu\"; it has cpu, memory");
    expect_exit(colloc("submit", "--name", "a", "--cpu", "1"), 2, "a config with [agent]");
    expect_exit(colloc("fence", "n1", AS("web")), 2, "a config with [administrator]");

    scratch_write("t.csv", "Name;CPU;Memory;count;tenant;pinned;node\r\n"
                           "db;0,5;1 GiB;2;web;yes;gone\r\nother;1;1Gi;;batch;;\r\n");
    const struct finished finished = colloc("submit", AS("web"), "--tasks", "t.csv", "--json");
    expect_exit(finished, 0, "other tenants' tasks are left out: 1");
    const json_t *document = scratch_json(finished.out),
                 *db = live_named(document, "tasks", "db-2");
    cr_assert_eq(json_array_size(json_object_get(document, "tasks")), 2);
    cr_assert_eq(number_at(json_object_get(db, "demand"), "cpu"), 0.5);
    cr_assert(json_is_true(json_object_get(db, "pinned")));
    scratch_write("t.csv", "name,cpu,gpu\na,1,1\n");
    expect_exit(colloc("submit", AS("web"), "--tasks", "t.csv"), 2, "t.csv:1: column gpu");
}

Test(pool, a_key_that_others_can_read_is_refused)
{
    live_join("admin/admin.ini", "node", "n1", NULL);
    cr_assert(chmod("n1/node.key", 0640) == 0 && chmod("admin/admin.key", 0604) == 0);
    expect_exit(colloc("node", AS("n1")), 2, "chmod 600");
    expect_exit(colloc("charter"), 2, "chmod 600");
}
