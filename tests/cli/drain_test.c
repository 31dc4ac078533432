/* Deals and drains among real daemons. */
#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>

#include "tests/support/live_pool.h"

TestSuite(drain, .timeout = 120, .init = live_enter, .fini = live_leave);

#define BRIEFLY "--timeout", "0.5"
#define AS(name) "--config", live_config(name)

static json_t *node_named(const char *node)
{
    return live_named(colloc_json("status", BRIEFLY), "nodes", node);
}

static size_t tasks_on(const char *node)
{
    return json_array_size(json_object_get(node_named(node), "tasks"));
}

static bool is_in_state(const char *node, const char *state)
{
    return strcmp(text_at(node_named(node), "state"), state) == 0;
}

/* No deal repays such a move. */
static void submit_settled(const char *name, const char *cpu)
{
    colloc_ok("submit", AS("web"), "--name", name, "--cpu", cpu, "--move-cost", "1000000");
}

static void restart_with(const char *node, const char *setting)
{
    live_stop(node, SIGTERM);
    const char *text = scratch_read(live_config(node)), *line = strstr(text, "state = on");
    cr_assert(line);
    scratch_write(live_config(node), live_text("%.*s%s%s", (int)(line - text), text, setting,
                                               line + strlen("state = on")));
    live_start(node);
}

Test(drain, empties_a_node_with_no_agent_and_lasts_until_it_is_undone)
{
    live_add("node", "n1", "1");
    live_add("tenant", "web", NULL);
    colloc_ok("submit", AS("web"), "--name", "w", "--count", "3", "--cpu", "2");
    live_add("node", "n2", "5");
    live_stop("web", SIGKILL);

    const json_t *drained = colloc_json("drain", "n1", "--wait");
    cr_assert(json_is_true(json_object_get(drained, "empty")));
    cr_assert_eq(json_array_size(json_object_get(drained, "moves")), 3);
    const json_t *move = json_array_get(json_object_get(drained, "moves"), 1);
    expect_in(text_at(move, "task"), "w-");
    cr_assert_str_eq(text_at(move, "to"), "n2");
    cr_assert(tasks_on("n1") == 0 && tasks_on("n2") == 3);

    live_stop("n1", SIGKILL);
    live_start("n1");
    live_start("web");
    EVENTUALLY(is_in_state("n1", "draining"));
    cr_assert(strstr(colloc_ok("charter"), "price 1, draining"));
    cr_assert(strstr(colloc_ok("drain", "n1"), "is empty"));
    expect_exit(colloc("submit", AS("web"), "--name", "x", "--cpu", "4", "--wait", "1"), 1,
                "no room");
    colloc_ok("cancel", AS("web"), "x");

    colloc_ok("drain", "--undo", "n1");
    cr_assert(is_in_state("n1", "on"));
    EVENTUALLY(tasks_on("n1") == 3);
}

Test(drain, makes_room_by_a_chain_under_the_rules_of_the_game)
{
    live_add("node", "n1", "1");
    live_add("tenant", "web", NULL);
    submit_settled("large", "7");
    live_add("node", "n2", "1");
    submit_settled("a", "4");
    submit_settled("filler", "4");
    live_add("node", "n3", "1");
    submit_settled("b", "4");
    colloc_ok("cancel", AS("web"), "filler");
    live_stop("web", SIGTERM);
    colloc_ok("charter", "--rules", "game");

    cr_assert_eq(json_array_size(json_object_get(colloc_json("drain", "n1"), "moves")), 2);
    cr_assert(tasks_on("n1") == 0 && tasks_on("n2") + tasks_on("n3") == 3);
}

Test(drain, what_cannot_be_done_changes_nothing_and_says_why)
{
    live_add("node", "n1", "1");
    restart_with("n1", "labels = disk=ssd");
    live_add("tenant", "web", NULL);
    submit_settled("small", "1");
    submit_settled("large", "5");
    live_add("node", "n2", "1");
    colloc_ok("submit", AS("web"), "--name", "other", "--cpu", "4", "--apart", "db", "--pinned");
    const double number = number_at(colloc_json("status"), "charter");

    expect_exit(colloc("drain", "n1"), 1,
                "\"web/large\" has nowhere to go: no other node has room: \"n2\" is short of cpu "
                "by 1");
    colloc_ok("cancel", AS("web"), "large");
    colloc_ok("submit", AS("web"), "--name", "rival", "--cpu", "1", "--apart", "db");
    expect_exit(colloc("drain", "n1"), 1, "`apart` group \"db\": \"n2\" has \"web/other\"");
    colloc_ok("cancel", AS("web"), "rival");
    colloc_ok("submit", AS("web"), "--name", "picky", "--cpu", "1", "--needs", "disk=ssd");
    expect_exit(colloc("drain", "n1"), 1, "\"n2\" lacks \"disk=ssd\"");
    colloc_ok("submit", AS("web"), "--name", "fixed", "--cpu", "5", "--pinned");
    expect_exit(colloc("drain", "n1"), 1, "\"web/fixed\" has nowhere to go: it is pinned");
    cr_assert(live_named(node_named("n1"), "tasks", "small") && is_in_state("n1", "on"));

    expect_exit(colloc("drain", "n9"), 2, "n9");
    expect_exit(colloc("drain", "n1", AS("web")), 2, "drain a node");
    live_stop("n1", SIGKILL);
    expect_exit(colloc("drain", "n1", BRIEFLY), 1, "does not answer");
    cr_assert_eq(number_at(colloc_json("status", BRIEFLY), "charter"), number);
}

Test(drain, agents_leave_a_node_whose_own_config_drains_it)
{
    live_add("node", "n1", "1");
    live_add("tenant", "web", NULL);
    submit_settled("w", "2");
    live_add("node", "n2", "5");
    restart_with("n1", "state = draining");
    colloc_ok("charter", "--node", "n2", "--price", "6");
    EVENTUALLY(tasks_on("n2") == 1);
    expect_exit(colloc("drain", "--undo", "n1"), 0, "stays draining, as its own config");
}

Test(drain, a_deal_must_repay_its_migrations_within_the_horizon)
{
    colloc("charter", "--migration-cost", "30");
    live_add("node", "n1", "2");
    live_add("coordinator", "watch", NULL);
    live_add("tenant", "web", NULL);
    colloc_ok("submit", AS("web"), "--name", "usual", "--cpu", "1");
    colloc_ok("submit", AS("web"), "--name", "free", "--cpu", "1", "--move-cost", "0");
    live_add("node", "n2", "1");
    EVENTUALLY(number_at(colloc_json("status", AS("web")), "charter") == 6);
    EVENTUALLY(strcmp(text_at(colloc_json("status"), "equilibrium"), "heuristic") == 0);
    cr_assert_eq(tasks_on("n1"), 2);

    colloc_ok("charter", "--horizon", "31");
    EVENTUALLY(tasks_on("n2") == 2);
    const json_t *charter = colloc_json("charter");
    cr_assert(number_at(charter, "horizon") == 31 && number_at(charter, "migration_cost") == 30);
    expect_exit(colloc("charter", "--horizon", "0"), 2, "--horizon");
    expect_exit(colloc("submit", AS("web"), "--name", "x", "--cpu", "1", "--move-cost", "-1"), 2,
                "--move-cost");
}
