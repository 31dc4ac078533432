#include <criterion/criterion.h>
#include <string.h>

#include "base/alloc.h"
#include "tests/support/failure_oracle.h"
#include "tests/support/plans.h"

#define FOUR_NODES "name,cpu\nA,10\nB,10\nC,10\nD,10\n"

#ifdef COLLOC_SANITIZED
enum { SEED_COUNT = 8 };
#else
enum { SEED_COUNT = 30 };
#endif

TestSuite(plan_failures, .timeout = 120, .init = scratch_enter, .fini = scratch_leave);

static const json_t *of_failover(const char *key)
{
    return json_object_get(field("failover"), key);
}

static void expect_spares(const char *names)
{
    cr_assert(json_equal(field("spare_nodes"), scratch_json(names)), "%s",
              scratch_read("out/result.json"));
}

/* It also asks `colloc failover` about the result. */
static void expect_safe(struct finished finished, double cost, double migrations)
{
    expect_exit(finished, 0, "");
    cr_assert(figure("cost") == cost && figure("migrations") == migrations, "%s%s", finished.out,
              scratch_read("out/moves.csv"));
    char count[8];
    snprintf(count, sizeof count, "%d", (int)json_integer_value(of_failover("failures")));
    expect_exit(colloc("failover", "--nodes", "out/after/nodes.csv", "--tasks",
                       "out/after/tasks.csv", "--failures", count, "--domain",
                       json_string_value(json_object_get(field("options"), "domain"))),
                0, "");
}

Test(plan_failures, a_spare_is_listed_paid_for_and_never_released)
{
    lay_out(FOUR_NODES, "name,cpu,node\nx,9,A\ny,9,B\n");
    const struct finished finished = plan("--failures", "1", "--explain", "C");
    expect_safe(finished, 3, 0);
    expect_spares("[\"C\"]");
    cr_assert(json_equal(field("release"), scratch_json("[\"D\"]")));
    cr_assert(json_is_true(field("optimal")));
    expect_in(finished.out, "safe for the loss of 1 node\n");
    expect_in(finished.out, "1 an hour, on top of 2\n");
    expect_in(finished.out, "stays on as a spare for failover");

    static const char *const formats[] = {"kubernetes", "ganeti"};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        const struct finished exported = colloc("export", "out", "--format", formats[i]);
        expect_exit(exported, 0, "");
        cr_assert(strstr(exported.out, "'D'") && !strstr(exported.out, "'C'"), "%s", exported.out);
    }
}

Test(plan_failures, spread_room_saves_the_migrations_that_a_whole_spare_would_take)
{
    lay_out(FOUR_NODES, "name,cpu,node\nw,4,A\nx,4,B\ny,4,C\nz,4,D\n");
    expect_safe(plan("--failures", "1"), 3, 1);
    expect_spares("[]");
    expect_safe(plan("--failures", "2", "--explain", "A"), 4, 0);
    expect_in(scratch_read("out/result.json"), "its room is needed for failover");
}

Test(plan_failures, spread_room_is_cheaper_where_pins_keep_the_nodes_on)
{
    lay_out(FOUR_NODES, "name,cpu,node,pinned\np,2,A,yes\nq,2,B,yes\nr,2,C,yes\n"
                        "x,5,A,\ny,5,B,\n");
    expect_safe(plan("--failures", "1"), 3, 0);
    expect_spares("[]");
}

Test(plan_failures, spread_room_is_cheaper_where_no_cheap_node_has_every_label)
{
    lay_out("name,cpu,price,labels\nA,10,1,x y\nB,10,1,y z\nC,10,1,z x\nall,10,5,x y z\n",
            "name,cpu,node,needs\na,5,A,x\nb,5,B,y\nc,5,C,z\n");
    expect_safe(plan("--failures", "1"), 3, 0);
    expect_spares("[]");
}

Test(plan_failures, small_nodes_win_when_the_large_one_would_need_a_large_spare)
{
    lay_out("name,cpu,price,count\nlarge,40,3,2\nsmall,10,1,6\n", "name,cpu,count\nt,10,4\n");
    expect_exit(plan("--json"), 0, "");
    cr_assert_eq(figure("cost"), 3);
    expect_safe(plan("--failures", "1"), 5, 0);
    cr_assert_eq(json_array_size(field("spare_nodes")), 1);
    cr_assert_eq(json_number_value(of_failover("safety_cost")), 2);
    cr_assert(json_is_true(field("optimal")));
}

Test(plan_failures, rivals_need_a_node_more_than_they_are_many)
{
    lay_out(FOUR_NODES, "name,cpu,node,apart\nx,1,A,g\ny,1,B,g\n");
    expect_safe(plan("--failures", "1"), 3, 0);
    expect_safe(plan("--failures", "2"), 4, 0);
    expect_exit(plan("--failures", "3"), 1, "no safe plan was found");
}

Test(plan_failures, zones_share_the_load_so_that_none_needs_a_large_reserve)
{
    lay_out("name,cpu,zone,count\na,10,a,6\nb,10,b,6\nc,10,c,6\n", "name,cpu,count\nt,10,6\n");
    expect_safe(plan("--failures", "1", "--domain", "zone"), 9, 0);
    cr_assert(json_is_true(field("optimal")));
    expect_safe(plan("--failures", "2", "--domain", "zone"), 18, 0);
}

Test(plan_failures, an_unsafe_start_with_no_empty_node_is_repaired_by_moves)
{
    lay_out("name,cpu\nA,10\nB,10\nC,10\n",
            "name,cpu,node,pinned\nbig,6,A,\np,1,A,yes\nx,4,B,\nq,1,B,yes\ny,4,C,\nr,1,C,yes\n");
    expect_safe(plan("--failures", "1"), 3, 1);
    expect_in(scratch_read("out/moves.csv"), ",repair,");
    cr_assert_eq(json_integer_value(of_failover("safe_after_deal")), 1);
    expect_exit(plan("--failures", "1", "--max-migrations", "0"), 1,
                "the loss of node \"A\" leaves task \"big\" without a node");
}

Test(plan_failures, what_cannot_be_made_safe_gives_nothing_up)
{
    lay_out("name,cpu,labels\nA,10,gpu\nB,10,\nC,10,\n",
            "name,cpu,node,needs\nmodel,1,A,gpu\nx,1,B,\n");
    const struct finished finished = plan("--failures", "1");
    expect_exit(finished, 1, "the loss of node \"A\" leaves task \"model\" without a node");
    expect_in(finished.out, "Stranded");
    cr_assert_eq(figure("migrations"), 0);
    cr_assert_eq(json_array_size(field("release")), 0);
    cr_assert(json_is_false(field("optimal")) && json_is_null(field("gap")));
}

Test(plan_failures, drains_min_nodes_margins_and_move_costs_all_count)
{
    lay_out(FOUR_NODES, "name,cpu,node\nx,5,A\ny,5,B\n");
    expect_safe(plan("--failures", "1"), 2, 0);
    expect_safe(plan("--failures", "1", "--drain", "A"), 2, 1);
    expect_safe(plan("--failures", "1", "--min-nodes", "4"), 4, 0);
    expect_safe(plan("--failures", "1", "--max-fill", "90%"), 3, 0);
    expect_exit(plan("--failures", "3", "--drain", "A"), 1, "no safe plan was found");
    lay_out(FOUR_NODES, "name,cpu,node\nx,3,A\ny,3,B\nz,3,C\n");
    expect_safe(plan("--failures", "1"), 2, 1);
    expect_safe(plan("--failures", "1", "--migration-cost", "25"), 3, 0);
}

Test(plan_failures, options_that_make_no_sense_are_refused)
{
    lay_out(FOUR_NODES, "name,cpu\nx,1\n");
    expect_exit(plan("--domain", "zone"), 2, "--domain needs --failures");
    expect_exit(plan("--failures", "1", "--domain", "zone"), 2, "has a zone");
    expect_exit(plan("--failures", "1", "--rules", "game"), 2, "--failures needs --rules deals");
}

Test(plan_failures, the_plan_is_the_same_for_any_threads_and_the_shared_checker_accepts_it)
{
    strew(1, 18);
    expect_exit(plan("--failures", "1", "--threads", "1"), 0, "");
    const char *moves = scratch_read("out/moves.csv"), *nodes = scratch_read("out/after/nodes.csv");
    expect_exit(plan("--failures", "1", "--threads", "3"), 0, "");
    cr_assert_str_eq(scratch_read("out/moves.csv"), moves);
    cr_assert_str_eq(scratch_read("out/after/nodes.csv"), nodes);
    if (!checker_agrees("--failures=1", 1))
        cr_skip_test("../shared is absent");
    expect_exit(plan("--failures", "2", "--time-limit", "0.3"), 0, "");
    cr_assert(checker_agrees("--failures=2", 1));
}

Test(plan_failures, ctrl_c_still_writes_a_safe_plan)
{
    strew(1, 3000);
    const struct program program = colloc_start("plan", HERE, "--failures", "1");
    program_interrupt(program);
    expect_exit(program_wait(program), 0, "");
    cr_assert_str_eq(json_string_value(field("stop_reason")), "interrupted");
    cr_assert_str_eq(json_string_value(of_failover("verdict")), "safe");
}

static void write_tags(FILE *file, const char *prefix, struct tags tags)
{
    fputc(',', file);
    for (size_t i = 0; i < tags.count; i++)
        fprintf(file, "%s%s%" PRIu64, i ? " " : "", prefix, tags.items[i]);
}

static void write_amounts(FILE *file, const int64_t *amounts)
{
    fprintf(file, ",%" PRId64 ",%" PRId64 ",%" PRId64 "\n", amounts[0], amounts[1], amounts[2]);
}

/* With prices of its own, and without the limits on one task that a file cannot give. */
static void write_case(struct failure_case *drawn, struct rng *rng)
{
    const struct cluster *cluster = &drawn->pool.cluster;
    FILE *nodes = fopen("nodes.csv", "w"), *tasks = fopen("tasks.csv", "w");
    cr_assert(nodes && tasks);
    fputs("name,price,state,zone,labels,a,b,c\n", nodes);
    for (size_t n = 0; n < cluster->machine_count; n++) {
        struct machine *machine = &cluster->machines[n];
        machine->task_limit_milli = NULL;
        fprintf(nodes, "%zu,%d,%s,z%u", n, (int)rng_between(rng, 1, 4),
                node_state_name(machine->state), drawn->zones[n]);
        write_tags(nodes, "label", machine->labels);
        write_amounts(nodes, machine->capacity_milli);
    }
    fputs("name,node,pinned,together,apart,needs,a,b,c\n", tasks);
    for (size_t t = 0; t < cluster->task_count; t++) {
        const struct task *task = &cluster->tasks[t];
        fprintf(tasks, "%zu,%u,%s,g%u", t, cluster->homes[t], task->pinned ? "yes" : "no",
                drawn->together[t].first);
        write_tags(tasks, "rivals", task->apart);
        write_tags(tasks, "label", task->needs);
        write_amounts(tasks, task->demand_milli);
    }
    cr_assert(fclose(nodes) == 0 && fclose(tasks) == 0);
}

/* With every node that is to be released gone as soon as it is empty. */
static bool is_safe_when_released(const struct failure_case *drawn)
{
    struct failure_case lean = *drawn;
    lean.pool.cluster.machines = lean.pool.machines;
    const json_t *release = field("release");
    for (size_t i = 0; i < json_array_size(release); i++) {
        const unsigned long node = strtoul(json_string_value(json_array_get(release, i)), NULL, 10);
        bool is_empty = true;
        for (size_t t = 0; t < lean.pool.cluster.task_count; t++)
            is_empty &= lean.pool.homes[t] != node;
        if (is_empty)
            lean.pool.machines[node].state = NODE_OFF;
    }
    return oracle_is_safe(&lean, lean.question.failures, 0);
}

static void check_moment(const struct failure_case *drawn, json_int_t deal, uint64_t seed)
{
    const bool is_safe = oracle_is_safe(drawn, drawn->question.failures, 0);
    cr_assert_eq(is_safe, deal >= json_integer_value(of_failover("safe_after_deal")),
                 "after deal %d" REPLAY, (int)deal, seed);
    cr_assert(deal < json_integer_value(of_failover("release_after_deal")) ||
                  is_safe_when_released(drawn),
              "released after deal %d" REPLAY, (int)deal, seed);
}

/* Returns how many deals there were. */
static json_int_t replay_moves(struct failure_case *drawn, uint64_t seed)
{
    char *rows = alloc_text(scratch_read("out/moves.csv") + strlen(MOVES)), *rest = rows;
    json_int_t done = 0;
    for (char *row; *(row = strsep(&rest, "\n"));) {
        enum { STEP, DEAL, KIND, TASK, FROM, TO, COLUMNS };
        long cells[COLUMNS];
        for (int c = 0; c < COLUMNS; c++)
            cells[c] = strtol(strsep(&row, ","), NULL, 10);
        if (cells[DEAL] != done)
            check_moment(drawn, done, seed);
        done = cells[DEAL];
        drawn->pool.homes[cells[TASK]] = (uint32_t)cells[TO];
    }
    check_moment(drawn, done, seed);
    cr_assert(is_safe_when_released(drawn), "at the end" REPLAY, seed);
    free(rows);
    return done;
}

Test(plan_failures, once_safe_it_is_safe_after_every_deal)
{
    const struct seeds seeds = test_seeds(SEED_COUNT);
    json_int_t deal_count = 0;
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct failure_case drawn;
        struct rng rng = rng_from_seed(~seed);
        failure_case_draw(&drawn, seed);
        write_case(&drawn, &rng);
        if (rng_chance(&rng, 0.5))
            drawn.question.failures = 1;
        const char failures[] = {(char)('0' + drawn.question.failures), '\0'};
        const struct finished finished =
            plan("--failures", failures, "--domain", drawn.question.domains ? "zone" : "node",
                 "--max-migrations", seed % 4 ? "99" : "3");
        cr_assert_leq(finished.status, 1, "%s" REPLAY, finished.err, seed);
        cr_assert_leq(figure("migrations"), seed % 4 ? 99 : 3, "too many" REPLAY, seed);
        cr_assert_leq(figure("lower_bound"), figure("cost"), "the bound" REPLAY, seed);
        if (strcmp(json_string_value(of_failover("verdict")), "safe") == 0)
            deal_count += replay_moves(&drawn, seed);
        else
            cr_assert(figure("broken_rules_before") > 0 ||
                          !oracle_is_safe(&drawn, drawn.question.failures, 0),
                      "a safe start was lost" REPLAY, seed);
        failure_case_free(&drawn);
    }
    cr_assert(seeds.end == seeds.first + 1 || deal_count > 0);
}
