#include <criterion/criterion.h>
#include <string.h>

#include "tests/support/program.h"

static const char company_nodes[] = COLLOC_SOURCE "/examples/company/nodes.csv";
static const char company_tasks[] = COLLOC_SOURCE "/examples/company/tasks.csv";

#define COMPANY "--nodes", company_nodes, "--tasks", company_tasks
#define HERE "--nodes", "nodes.csv", "--tasks", "tasks.csv"

TestSuite(sim, .timeout = 120, .init = scratch_enter, .fini = scratch_leave);

static void expect_text(const json_t *document, const char *key, const char *expected)
{
    const char *text = json_string_value(json_object_get(document, key));
    cr_assert(text && strcmp(text, expected) == 0, "%s is not %s", key, expected);
}

Test(sim, prints_a_plain_table_that_ends_with_the_tenants)
{
    scratch_write("nodes.csv", "name,cpu,price\na,10,1\nb,10,2\n");
    scratch_write("tasks.csv", "name,cpu,tenant,node\nx,6,数据,a\ny,2,web,b\n");
    const struct finished finished = colloc("sim", HERE);
    expect_exit(finished, 0, "");
    cr_assert_str_empty(finished.err);
    cr_assert(strstr(finished.out, "Cost an hour  3 -> 1\n"), "%s", finished.out);
    const char *tenants = strstr(finished.out, "Tenant");
    cr_assert_str_eq(tenants ? tenants : finished.out,
                     "Tenant  Tasks  Before/h  After/h  Change\n"
                     "数据        1    1.0000   0.7500  -25.0%\n"
                     "web         1    2.0000   0.2500  -87.5%\n"
                     "Total       2    3.0000   1.0000  -66.7%\n");
}

Test(sim, its_result_feeds_the_next_run_which_finds_nothing_to_do)
{
    const struct finished first = colloc("sim", COMPANY, "--json", "--out", "out");
    expect_exit(first, 0, "");
    cr_assert_str_eq(first.out, scratch_read("out/result.json"));
    const json_t *result = scratch_json(first.out);
    expect_text(result, "equilibrium", "exact");
    cr_assert_lt(number_at(result, "cost"), number_at(result, "cost_before"));
    cr_assert_leq(number_at(result, "lower_bound"), number_at(result, "cost"));

    const json_t *again = scratch_json(
        colloc("sim", "--nodes", "out/after/nodes.csv", "--tasks", "out/after/tasks.csv", "--json")
            .out);
    cr_assert_eq(number_at(again, "moves"), 0);
    cr_assert_eq(number_at(again, "cost"), number_at(result, "cost"));
}

Test(sim, the_seed_decides_the_moves)
{
    expect_exit(colloc("sim", COMPANY, "--seed", "7", "--out", "a"), 0, "");
    expect_exit(colloc("sim", COMPANY, "--seed", "8", "--out", "b"), 0, "");
    cr_assert_str_neq(scratch_read("a/moves.csv"), scratch_read("b/moves.csv"));
    expect_exit(colloc("sim", COMPANY, "--seed", "7", "--out", "b"), 0, "");
    cr_assert_str_eq(scratch_read("a/moves.csv"), scratch_read("b/moves.csv"));
}

Test(sim, records_the_options_that_it_played_with)
{
    const struct finished finished =
        colloc("sim", COMPANY, "--json", "--rules", "paper", "--min-gain", "2.5%", "--solver",
               "bfs", "--degree", "3", "--stop", "quiet:50", "--time-limit", "2min");
    expect_exit(finished, 0, "");
    const json_t *result = scratch_json(finished.out),
                 *options = json_object_get(result, "options");
    expect_text(result, "stop_reason", "quiet");
    expect_text(options, "weight", "product");
    expect_text(options, "solver", "bfs");
    cr_assert_eq(number_at(options, "min_gain"), 0.025);
    cr_assert_eq(number_at(options, "degree"), 3);
    cr_assert_eq(number_at(options, "time_limit"), 120);
}

Test(sim, a_generated_optimum_lies_between_the_bound_and_the_cost)
{
    const json_t *generated = scratch_json(colloc("generate", "perfect", "--bins", "12", "--dims",
                                                  "2", "--mixed", "--out", ".", "--json")
                                               .out);
    const json_t *result = scratch_json(colloc("sim", HERE, "--tenants", "5", "--json").out);
    cr_assert_eq(number_at(result, "tasks"), number_at(generated, "tasks"));
    cr_assert_leq(number_at(result, "lower_bound"), number_at(generated, "optimum"));
    cr_assert_geq(number_at(result, "cost"), number_at(generated, "optimum"));
    cr_assert_eq(json_object_size(json_object_get(result, "tenants")), 5);
}

Test(sim, a_task_without_a_node_makes_the_answer_no)
{
    scratch_write("nodes.csv", "name,cpu\na,10\n");
    scratch_write("tasks.csv", "name,cpu,needs\nx,6,\ny,5,\nz,1,gpu=yes\n");
    const struct finished finished = colloc("sim", HERE, "--out", "out");
    expect_exit(finished, 1, "2 of 3 tasks found no node");
    cr_assert(strstr(finished.out, "\"a\" is short of cpu by 1"), "%s", finished.out);
    cr_assert(strstr(finished.out, "has the labels that it needs"), "%s", finished.out);
    cr_assert_str_eq(scratch_read("out/placement.csv"), "task,node\nx,a\ny,\nz,\n");
}

Test(sim, out_is_checked_first_and_never_costs_an_input)
{
    scratch_write("nodes.csv", "name,cpu\na,10\n");
    scratch_write("tasks.csv", "name,cpu,owner\nx,6,Ann\n");
    const struct finished blocked = colloc("sim", HERE, "--out", "nodes.csv/out");
    expect_exit(blocked, 2, "--out: nodes.csv/out: cannot write there");
    cr_assert_str_empty(blocked.out);

    expect_exit(colloc("sim", HERE, "--out", "."), 0,
                "note: tasks.csv: column \"owner\" is ignored");
    cr_assert_str_eq(scratch_read("tasks.csv"), "name,cpu,owner\nx,6,Ann\n");
    expect_exit(colloc("sim", "--nodes", "nodes.csv", "--tasks", "before/tasks.csv", "--out", "."),
                2, "before/tasks.csv: is an input, and would be replaced");
}

/* Only an interruption or a time limit ends this game. */
#define ENDLESS "--stop", "quiet:9000000000000000"

Test(sim, a_time_limit_means_not_converged)
{
    const struct finished finished =
        colloc("sim", COMPANY, ENDLESS, "--time-limit", "0.05", "--json");
    expect_exit(finished, 1, "not converged");
    expect_text(scratch_json(finished.out), "stop_reason", "time_limit");
}

Test(sim, ctrl_c_writes_what_has_been_reached)
{
    const struct program program = colloc_start("sim", COMPANY, ENDLESS, "--out", "out");
    program_interrupt(program);
    expect_exit(program_wait(program), 1, "interrupted");
    const json_t *result = scratch_json(scratch_read("out/result.json"));
    expect_text(result, "stop_reason", "interrupted");
    expect_text(result, "equilibrium", "none");
}

/* There, faults often take or move every node that some member knows. */
Test(sim, the_smallest_pools_recover_from_harsh_faults)
{
    static const char *const pools[] = {"name,cpu\na,4\n", "name,cpu\na,4\nb,4\n"};
    scratch_write("tasks.csv", "name,cpu\nx,1\ny,2\n");
    for (size_t i = 0; i < sizeof pools / sizeof *pools; i++) {
        scratch_write("nodes.csv", pools[i]);
        expect_exit(
            colloc("sim", HERE, "--engine", "protocol", "--faults", "harsh", "--runs", "40"), 0,
            "");
    }
}

Test(sim, says_so_when_a_pinned_task_restarts_elsewhere)
{
    scratch_write("nodes.csv", "name,cpu\na,4\nb,4\n");
    scratch_write("tasks.csv", "name,cpu,node,pinned\nx,1,b,yes\n");
    for (int seed = 1;; seed++) {
        cr_assert_lt(seed, 100, "its node was never lost");
        char text[32];
        snprintf(text, sizeof text, "%d", seed);
        const struct finished finished = colloc("sim", HERE, "--engine", "protocol", "--faults",
                                                "harsh", "--seed", text, "--out", text);
        snprintf(text, sizeof text, "%d/moves.csv", seed);
        const bool has_moved = scratch_exists(text) && strstr(scratch_read(text), "restart,x");
        cr_assert_eq(strstr(finished.err, "a pinned task was lost") != NULL, has_moved);
        if (has_moved)
            break;
    }
}
