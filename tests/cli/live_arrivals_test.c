/* Arrivals on the real roles: as daemons, and in the simulator. */
#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>

#include "core/arrivals/policy.h"
#include "tests/support/live_pool.h"
#include "tests/support/seeds.h"

TestSuite(live_arrivals, .timeout = 120, .init = live_enter, .fini = live_leave);

#define AS(name) "--config", live_config(name)

static const char *of_task(const char *tenant, const char *name, const char *key)
{
    return text_at(live_named(colloc_json("status", AS(tenant)), "tasks", name), key);
}

Test(live_arrivals,
     a_task_waits_with_its_reason_and_takes_a_cancelled_one_s_place_with_no_coordinator)
{
    live_add("node", "n1", "1");
    live_add("node", "n2", "2");
    live_add("coordinator", "watch", NULL);
    live_add("tenant", "web", NULL);
    live_add("tenant", "batch", NULL);
    cr_assert_eq(live_stop("watch", SIGKILL).status, 128 + SIGKILL);
    colloc_ok("submit", AS("batch"), "--name", "b", "--count", "2", "--cpu", "6", "--pinned");
    const char *freed = of_task("batch", "b-2", "node");

    colloc_ok("submit", AS("web"), "--name", "w", "--cpu", "4", "--no-wait");
    EVENTUALLY(strcmp(of_task("web", "w", "standing"), "waiting") == 0 &&
               strcmp(of_task("web", "w", "reason"), "no room") == 0);
    colloc_ok("cancel", AS("batch"), "b-2");
    EVENTUALLY(strcmp(of_task("web", "w", "standing"), "placed") == 0);
    cr_assert_str_eq(of_task("web", "w", "node"), freed);

    const json_t *counters =
        json_object_get(colloc_json("status", "--counters", "--timeout", "1"), "counters");
    double advised = 0;
    for (size_t i = 0; i < json_array_size(counters); i++)
        advised += json_number_value(json_object_get(
            json_object_get(json_array_get(counters, i), "values"), "tasks_advised"));
    cr_assert_geq(advised, 3);
}

Test(live_arrivals, init_writes_the_usual_policy_and_charter_changes_it)
{
    live_add("node", "n1", "1");
    cr_assert_str_eq(text_at(colloc_json("charter"), "arrivals"), USUAL_POLICY);
    colloc_ok("charter", "--p", "0.75");
    colloc_ok("charter", "--arrivals", "gss-m");
    expect_in(colloc_ok("charter", AS("n1")), "placed by gss-m, with p = 0.75.");
    expect_exit(colloc("charter", "--arrivals", "worst-fit"), 2, "best-fit");
    expect_exit(colloc("charter", "--p", "1"), 2, "below 1");
    colloc_ok("init", "other", "--dir", "other", "--resources", "cpu=8", "--arrivals", "gss", "--p",
              "0.7");
    cr_assert_eq(number_at(colloc_json("charter", "--config", "other/admin.ini"), "p"), 0.7);
}

#define INVENTORY "--nodes", "nodes.csv", "--tasks", "tasks.csv"

Test(live_arrivals, swarm_and_sim_start_from_the_nodes_own_placements)
{
    scratch_write("nodes.csv", "name,count,cpu\nn,6,10\n");
    scratch_write("tasks.csv", "name,count,cpu,tenant,pinned\nt,6,5,web,yes\n");
    const json_t *simulated =
        colloc_json("sim", INVENTORY, "--engine", "protocol", "--arrivals", "best-fit");
    cr_assert_eq(number_at(simulated, "cost"), 3);
    cr_assert_eq(number_at(colloc_json("sim", INVENTORY, "--engine", "protocol"), "cost"), 6);
    colloc_ok("sim", INVENTORY, "--engine", "protocol", "--arrivals", "gss", "--events", "events");
    expect_in(scratch_read("events"), "AskAdvice");
    cr_assert_eq(number_at(colloc_json("swarm", INVENTORY, "--arrivals", "first-fit"), "cost"), 3);
}

Test(live_arrivals, the_protocol_engine_replays_a_trace_to_within_its_delays)
{
    scratch_write("nodes.csv", "name,count,price,cpu\nn,2,2,10\n");
    scratch_write("trace.csv", "name,cpu,start,end\n"
                               "stays,6,1000,\n"
                               "second,6,1020,1060\n"
                               "waits,6,1050,1080\n"
                               "last,4,1090,1100\n");
    const json_t *result = colloc_json("arrivals", "--nodes", "nodes.csv", "--trace", "trace.csv",
                                       "--engine", "protocol", "--arrivals", "best-fit");
    const json_t *row = json_array_get(json_object_get(result, "policies"), 0);
    cr_assert_float_eq(number_at(row, "mean_cost"), 3.2, 0.01);
    cr_assert_eq(number_at(row, "refusals"), 1);
    cr_assert_float_eq(number_at(row, "longest_wait"), 10, 0.3);
    expect_exit(
        colloc("arrivals", "--nodes", "nodes.csv", "--trace", "trace.csv", "--faults", "harsh"), 2,
        "--faults needs --engine protocol");
}

Test(live_arrivals, the_promises_hold_under_harsh_faults_while_tasks_come_and_go)
{
    scratch_write("nodes.csv", "name,count,cpu,labels\nplain,5,10,\nfast,3,12,disk=ssd\n");
    scratch_write("tasks.csv",
                  "name,count,cpu,apart,needs\nweb,10,3,,\ndb,3,4,db,\ncache,3,2,,disk=ssd\n");
    const struct seeds seeds = test_seeds(3);
    double moves = 0;
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        const json_t *result =
            colloc_json("arrivals", INVENTORY, "--system", "open", "--lifetime", "20", "--duration",
                        "110", "--warm-up", "10", "--spans", "1", "--engine", "protocol",
                        "--faults", "harsh", "--tenants", "3", "--arrivals", "gss-m,best-fit",
                        "--rules", "deals", "--seed", live_text("%" PRIu64, seed));
        cr_assert_gt(number_at(result, "arrivals"), 40);
        moves += number_at(json_array_get(json_object_get(result, "policies"), 0), "moves");
    }
    cr_assert(moves > 0 || seeds.end - seeds.first == 1);
}
