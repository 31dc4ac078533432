/* Gentle moves on real daemons. */
#include <signal.h>

#include "base/clock.h"
#include "tests/cli/workshop.h"

TestSuite(gentle, .init = live_enter, .fini = workshop_leave, .timeout = 120);

static bool is_on(const char *task, const char *node)
{
    return strcmp(task_text(task, "node"), node) == 0;
}

static void set_prices(const char *first, const char *second)
{
    colloc_ok("charter", "--node", "n1", "--price", first, "--wait");
    colloc_ok("charter", "--node", "n2", "--price", second, "--wait");
}

/* So that the agent has seen the pool as it stands, and has found nothing to do. */
static void await_equilibrium(void)
{
    EVENTUALLY(strcmp(text_at(colloc_json("status"), "equilibrium"), "heuristic") == 0);
}

Test(gentle, a_pause_a_least_stay_and_a_daily_cap_each_hold_a_task_where_it_is)
{
    live_add("node", "n1", "5");
    live_add("tenant", "shop", NULL);
    live_add("coordinator", "eye", NULL);
    colloc_ok("charter", "--moves-per-day", "2");
    expect_in(colloc_ok("pause"), "until `colloc resume`");
    colloc_ok("submit", SHOP, "--name", "api", "--cpu", "1");
    live_add("node", "n2", "1");
    await_equilibrium();
    cr_assert(is_on("api", "n1"));
    expect_in(colloc_ok("status"), "Moves for gain are paused");
    expect_in(colloc_ok("status", SHOP), "Moves for gain are paused");
    expect_exit(colloc("resume", SHOP), 2, "[administrator]");

    const uint64_t resumed_ms = clock_now_ms();
    colloc_ok("resume");
    EVENTUALLY(is_on("api", "n2"));
    colloc_ok("charter", "--min-stay", "1h", "--wait");
    set_prices("1", "5");
    live_stop("n2", SIGKILL);
    live_start("n2");
    await_equilibrium();
    cr_assert(is_on("api", "n2"));
    expect_in(colloc_ok("status"), "may not move for gain yet: 1.");

    /* No message tells the node when this has passed. */
    const uint64_t stay_ms = clock_now_ms() - resumed_ms + 500;
    colloc_ok("charter", "--min-stay", live_text("%dms", (int)stay_ms), "--wait");
    EVENTUALLY(is_on("api", "n1"));
    cr_assert_geq(clock_now_ms() - resumed_ms, stay_ms);

    colloc_ok("charter", "--min-stay", "0", "--wait");
    set_prices("5", "1");
    await_equilibrium();
    cr_assert(is_on("api", "n1"), "it has had its two moves");
    colloc_ok("pause");
    colloc_ok("drain", "n1");
    EVENTUALLY(is_on("api", "n2"));
}

Test(gentle, a_drain_stops_one_replica_at_a_time)
{
    enum { GAP_MS = 400 };
    workshop_add_node("n1", UNCONFINED);
    colloc_ok("charter", "--replica-gap", "400ms", "--min-stay", "1h", "--wait");
    const char *script =
        live_text("trap 'date +%%s%%3N >> %s; exit' TERM; echo >> %s; sleep 1000 & wait",
                  workshop_path("stops"), workshop_path("starts"));
    colloc_ok(TASK("web", script, "--count", "3", "--settle", "0.05"));
    EVENTUALLY(scratch_exists("starts") && strlen(scratch_read("starts")) == 3);
    workshop_add_node("n2", UNCONFINED);
    colloc_ok("drain", "n1", "--timeout", "10");
    const char *stops = scratch_read("stops");
    cr_assert_eq(count_in(stops, "\n"), 3, "%s", stops);
    char *rest;
    const long long first = strtoll(stops, &rest, 10), second = strtoll(rest, &rest, 10);
    cr_assert_geq(second - first, GAP_MS, "%s", stops);
    cr_assert_geq(strtoll(rest, NULL, 10) - second, GAP_MS, "%s", stops);
}

Test(gentle, a_new_pool_is_gentle_and_the_limits_are_checked)
{
    colloc_ok("init", "real", "--dir", "real", "--resources", "cpu=8");
    const json_t *charter = colloc_json("charter", "--config", "real/admin.ini");
    cr_assert_eq(number_at(charter, "min_stay"), 600);
    cr_assert_eq(number_at(charter, "moves_per_day"), 6);
    cr_assert_eq(number_at(charter, "replica_gap"), 5);
    expect_exit(colloc("charter", "--min-stay", "-1"), 2, "like 90s");
    expect_exit(colloc("charter", "--replica-gap", "1h"), 2, "up to 5min");
    expect_exit(colloc("charter", "--moves-per-day", "101"), 2, "100");
}

static json_t *play(const char *command, const char *option, const char *limit)
{
    return colloc_json(command, option, "--nodes", "nodes.csv", "--tasks", "tasks.csv",
                       "--min-stay", limit);
}

Test(gentle, swarm_and_sim_keep_limits_only_if_asked)
{
    scratch_write("nodes.csv", "name,cpu,count\nn,8,2\n");
    scratch_write("tasks.csv", "name,cpu,count\nt,2,2\n");
    cr_assert_eq(number_at(play("sim", "--engine=protocol", "0"), "migrations"), 1);
    cr_assert_eq(number_at(play("sim", "--engine=protocol", "1h"), "migrations"), 0);
    const json_t *held = play("swarm", "--tenants=1", "1h");
    cr_assert_eq(number_at(held, "migrations"), 0);
    cr_assert_str_eq(text_at(held, "equilibrium"), "heuristic");
    expect_exit(colloc("sim", "--nodes", "nodes.csv", "--tasks", "tasks.csv", "--min-stay", "1h"),
                2, "need --engine protocol");
}
