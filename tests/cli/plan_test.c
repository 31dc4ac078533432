#include <criterion/criterion.h>
#include <string.h>

#include "base/alloc.h"
#include "base/rng.h"
#include "tests/support/plans.h"

#define TWO_NODES "name,cpu\nA,10\nB,10\n"

TestSuite(plan, .timeout = 120, .init = scratch_enter, .fini = scratch_leave);

static void expect_moves(const char *rows)
{
    cr_assert_str_eq(scratch_read("out/moves.csv") + strlen(MOVES), rows);
}

Test(plan, overcommit_stretches_the_sum_and_not_one_task)
{
    lay_out("name,cpu,price\nsmall,4,1\nlarge,8,5\n", "name,cpu,node\nvm,8,large\nx,4,large\n");
    expect_exit(plan("--overcommit", "cpu=4"), 0, "");
    expect_moves("");
    expect_exit(colloc("sim", HERE, "--overcommit", "cpu=4"), 0, "");
    expect_in(scratch_read("out/placement.csv"), "vm,large\n");
    expect_exit(colloc("swarm", HERE, "--overcommit", "cpu=4"), 2,
                "than node \"small\" really has");

    lay_out("name,cpu\nsmall,4\n", "name,cpu,together\nvm,8,\nx,4,pair\ny,4,pair\n");
    expect_exit(plan("--overcommit", "cpu=4"), 1,
                "vm: no node is large enough: \"small\" is short of cpu by 4");
    cr_assert_str_eq(scratch_read("out/placement.csv"), "task,node\nvm,\nx,small\ny,small\n");
    cr_assert_str_eq(scratch_read("out/after/nodes.csv"), "name,cpu,price\nsmall,4,1\n");
}

Test(plan, reserve_and_max_fill_keep_room_free)
{
    lay_out(TWO_NODES, "name,cpu,node\nx,5,A\ny,4,B\n");
    const struct {
        const char *option, *value;
        double cost;
    } cases[] = {{"--reserve", "cpu=1", 1},
                 {"--reserve", "cpu=1001m", 2},
                 {"--max-fill", "90%", 1},
                 {"--max-fill", "cpu=0.89", 2}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        expect_exit(plan(cases[i].option, cases[i].value), 0, "");
        cr_assert_eq(figure("cost"), cases[i].cost, "%s", cases[i].value);
    }
}

Test(plan, bad_options_are_named)
{
    static const char *const cases[][3] = {
        {"--overcommit", "4", "write it like cpu=4"},
        {"--overcommit", "cpu=0.5", "from 1 to 64"},
        {"--reserve", "ram=1", "\"ram\" is not a resource; the inventory has cpu"},
        {"--max-fill", "85", "like 85%"},
        {"--horizon", "0", "hours above zero"},
        {"--drain", "C", "\"C\" is not a node"},
        {"--explain", "z", "neither a node"},
        {"--rules=game", "--min-nodes=1", "needs --rules deals"}};
    lay_out(TWO_NODES, "name,cpu\nx,5\n");
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_exit(plan(cases[i][0], cases[i][1]), 2, cases[i][2]);
    cr_assert(!scratch_exists("out"));
}

Test(plan, a_drain_that_cannot_be_done_moves_nothing_and_names_the_shortfall)
{
    lay_out(TWO_NODES, "name,cpu,node\nsmall,1,A\nsix,6,A\nfive,5,B\n");
    const struct finished finished = plan("--drain", "A");
    expect_exit(finished, 1, "task \"six\" is on node \"A\"");
    expect_in(finished.err, "\"B\" is short of cpu by 1");
    expect_moves("");
    cr_assert(json_is_false(field("optimal")));
}

Test(plan, a_drain_needs_no_gain_but_keeps_to_the_budget)
{
    lay_out("name,cpu,price\nA,10,1\nB,10,1\nC,10,7\n", "name,cpu,node\nx,3,A\ny,4,B\n");
    expect_exit(plan("--drain", "A", "--drain", "B"), 0, "");
    expect_moves("1,1,drain,x,A,C\n2,2,drain,y,B,C\n");
    cr_assert_str_eq(scratch_read("out/after/nodes.csv"),
                     "name,cpu,price,state\nA,10,1,off\nB,10,1,off\nC,10,7,on\n");
    expect_exit(plan("--drain", "A", "--max-migrations", "0"), 1, "--max-migrations");
    expect_moves("");
}

Test(plan, two_nodes_give_way_to_one_that_is_dearer_than_either)
{
    lay_out("name,cpu,price\nA,4,6\nB,4,6\nC,8,10\n", "name,cpu,node\nx,3,A\ny,3,B\n");
    const struct finished finished = plan("--seed", "1");
    expect_exit(finished, 0, "");
    cr_assert(figure("moves") == 1 && figure("migrations") == 2);
    cr_assert_str_eq(scratch_read("out/placement.csv"), "task,node\nx,C\ny,C\n");
    expect_in(finished.out, "12 -> 10\n");
    expect_in(finished.out, "A, B\n");
    expect_in(finished.out, "Nodes freed");
    expect_exit(plan("--max-migrations", "1"), 0, "");
    expect_moves("");
    expect_exit(colloc("sim", HERE, "--rules", "deals"), 0, "");
    cr_assert_eq(figure("cost"), 10);
}

Test(plan, explain_names_the_task_and_the_rule_or_resource)
{
    static const char *const cases[][3] = {
        {"name,cpu,node\nx,6,A\ny,6,B\n", "A",
         "task \"x\" has nowhere to go: no other node in use has room: \"B\" is short of cpu by 2"},
        {"name,cpu,node,apart\nx,1,A,db\ny,1,B,db\n", "A", "`apart` group \"db\": \"B\" has \"y\""},
        {"name,cpu,node,pinned\nx,1,A,yes\ny,1,B,yes\n", "A", "task \"x\" is pinned"},
        {"name,cpu,node\nx,4,A\nz,3,A\ny,6,B\n", "A", "task \"z\" has nowhere to go once larger"},
        {"name,cpu,node,move_cost\nx,1,A,30\ny,1,B,30\n", "A", "costs 30"},
        {"name,cpu,node,pinned\nx,1,A,\ny,1,B,yes\n", "x", "moves from \"A\" to \"B\" in deal 1"},
        {"name,cpu,node,pinned\nx,1,A,\ny,1,B,yes\n", "y", "stays on \"B\": it is pinned"},
        {"name,cpu,node,pinned\nx,1,A,\ny,1,B,yes\n", "A", "is empty after deal 1"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        lay_out(TWO_NODES, cases[i][0]);
        expect_in(plan("--explain", cases[i][1]).out, cases[i][2]);
    }
}

Test(plan, a_move_must_repay_its_cost_within_the_horizon)
{
    lay_out("name,cpu,price\nA,10,1.01\nB,10,1\n", "name,cpu,node\nx,5,A\n");
    expect_exit(plan("--migration-cost", "1"), 0, "");
    expect_moves("");
    cr_assert(json_is_false(field("optimal")));
    expect_exit(plan("--migration-cost", "1", "--horizon", "100"), 0, "");
    expect_moves("");
    expect_exit(plan("--migration-cost", "1", "--horizon", "4.25d"), 0, "");
    cr_assert_eq(json_number_value(json_object_get(field("options"), "horizon")), 102);
    expect_moves("1,1,place,x,A,B\n");
    cr_assert(json_is_true(field("optimal")));
}

Test(plan, min_nodes_stay_on_even_when_empty)
{
    lay_out("name,cpu,price\nA,10,1\nB,10,1\nC,10,1\nD,10,3\nE,10,2\n",
            "name,cpu,node\nx,1,A\ny,1,B\nz,1,C\n");
    expect_exit(plan("--min-nodes", "2"), 0, "");
    cr_assert(figure("cost") == 2 && figure("migrations") == 1);
    expect_exit(plan("--min-nodes", "4"), 0, "");
    cr_assert(figure("cost") == 5 && figure("migrations") == 0);
    expect_in(scratch_read("out/after/nodes.csv"), "D,10,3,off\nE,10,2,on\n");
    checker_agrees(NULL, 0);
    expect_exit(plan("--min-nodes", "6"), 1, "only 5");
}

Test(plan, a_split_group_gathers_at_its_pinned_member)
{
    lay_out(TWO_NODES, "name,cpu,node,together,pinned\np,1,A,g,\nq,1,A,g,\nr,1,B,g,yes\ns,1,,g,\n");
    expect_exit(plan("--seed", "1"), 0, "the start needs repair");
    expect_moves("1,1,repair,p,A,B\n2,1,repair,q,A,B\n3,1,arrive,s,,B\n");
}

Test(plan, a_group_that_cannot_be_united_is_left_as_it_is)
{
    static const char *const cases[][2] = {
        {"name,cpu,node,together,pinned\np,1,A,g,yes\nq,1,B,g,yes\n", "pinned to different nodes"},
        {"name,cpu,node,together,apart\np,1,A,g,db\nq,1,B,g,db\n", "`apart` group \"db\""},
        {"name,cpu,node,together\np,6,A,g\nq,6,B,g\n", "short of cpu by 2"},
        {"name,cpu,together\np,6,g\nq,6,g\n", "short of cpu by 2"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        lay_out(TWO_NODES, cases[i][0]);
        expect_exit(plan("--seed", "1"), 1, cases[i][1]);
        expect_moves("");
        expect_exit(colloc("sim", HERE), 1, cases[i][1]);
    }
}

Test(plan, every_engine_repairs_a_broken_start_first)
{
    static const char *const runs[][3] = {
        {"plan", "--rules", "deals"},    {"plan", "--rules", "game"},
        {"sim", "--rules", "deals"},     {"sim", "--rules", "game"},
        {"sim", "--engine", "protocol"}, {"swarm", "--rules", "game"}};
    lay_out("name,cpu,state\nA,10,on\nB,10,draining\nC,10,on\nD,10,on\n",
            "name,cpu,node,together\nx,6,A,\ny,6,A,\nz,1,B,\np,2,,g\nq,2,,g\n");
    for (size_t i = 0; i < COUNT_OF(runs); i++) {
        expect_exit(colloc(runs[i][0], HERE, runs[i][1], runs[i][2]), 0,
                    "over its capacity of cpu by 2");
        expect_in(scratch_read("out/moves.csv"), MOVES "1,1,drain,z,B,");
        expect_in(scratch_read("out/moves.csv"), "2,2,repair,");
        checker_agrees(strcmp(runs[i][2], "deals") == 0 ? NULL : "--rules=game", 0);
    }
}

Test(plan, the_plan_is_the_same_for_any_number_of_threads)
{
    strew(1, 120);
    expect_exit(plan("--threads", "1"), 0, "");
    const char *moves = scratch_read("out/moves.csv");
    expect_in(moves, ",place,");
    expect_exit(plan("--threads", "2"), 0, "");
    cr_assert_str_eq(scratch_read("out/moves.csv"), moves);
    expect_exit(plan("--threads", "5"), 0, "");
    cr_assert_str_eq(scratch_read("out/moves.csv"), moves);
}

Test(plan, the_shared_checker_accepts_plans_from_broken_starts)
{
    const struct seeds seeds = test_seeds(8);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        strew(seed, 60);
        const struct finished finished =
            plan("--time-limit", "0.3", "--max-migrations", seed % 2 ? "30" : "1000");
        cr_assert_eq(finished.status, 0, "%s" REPLAY, finished.err, seed);
        cr_assert(seed % 2 == 0 || figure("migrations") <= 30, REPLAY, seed);
        if (!checker_agrees(NULL, seed))
            cr_skip_test("../shared is absent");
    }
}

Test(plan, ctrl_c_writes_the_best_plan_so_far)
{
    strew(1, 20000);
    const struct program program = colloc_start("plan", HERE);
    program_interrupt(program);
    expect_exit(program_wait(program), 0, "");
    cr_assert_str_eq(json_string_value(field("stop_reason")), "interrupted");
    cr_assert_eq(json_array_size(field("broken_rules")), 0);
}
