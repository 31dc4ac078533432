/* colloc sweep, as a user runs it. */
#include <criterion/criterion.h>
#include <math.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "formats/sheet.h"
#include "tests/support/program.h"

static struct arena arena;

static void leave(void)
{
    arena_free(&arena);
    scratch_leave();
}

TestSuite(sweep, .init = scratch_enter, .fini = leave, .timeout = 180);

#define FORMAT(...) arena_format(&arena, __VA_ARGS__)
#define sweep(...) colloc("sweep", "s.ini", "--out", __VA_ARGS__)

#define SMALL "tasks = 10 20\nsamples = 3\nsolver = dp bfs\n"
/* Its first grid takes no time, and its second takes minutes. */
#define ENDLESS "[quick]\n" SMALL "[slow]\ntasks = 10\nsamples = 1\nstop = quiet:100000000000\n"

static bool take_row(struct sheet *sheet, void *rows, struct error *error)
{
    (void)error;
    json_t *row = json_object();
    for (size_t c = 0; c < sheet->columns.count; c++)
        json_object_set_new(row, sheet->columns.items[c], json_string(sheet_cell(sheet, c)));
    json_object_del(row, "seconds");
    json_object_del(row, "cpu_seconds");
    return json_array_append_new(rows, row) == 0;
}

/* runs.csv, times aside. */
static json_t *rows_of(const char *folder)
{
    json_t *rows = scratch_json("[]");
    struct sheet sheet = {0};
    struct error error;
    cr_assert(sheet_open(&sheet, FORMAT("%s/runs.csv", folder), "run", &error) &&
                  sheet_each_row(&sheet, take_row, rows, &error),
              "%s", error.message);
    sheet_close(&sheet);
    return rows;
}

static const char *cell(const json_t *rows, size_t row, const char *column)
{
    const char *text = json_string_value(json_object_get(json_array_get(rows, row), column));
    cr_assert(text, "row %zu has no %s", row, column);
    return text;
}

static double number(const json_t *rows, size_t row, const char *column)
{
    return strtod(cell(rows, row, column), NULL);
}

/* Of the first point of the first series. */
static const json_t *first_figures(struct finished finished, const char *measure)
{
    expect_exit(finished, 0, "");
    json_t *figures = NULL;
    json_unpack(scratch_json(finished.out), "{s[{s[{s[{so}]}]}]}", "grids", "series", "points",
                measure, &figures);
    return figures;
}

static size_t count_lines(const char *path)
{
    size_t count = 0;
    for (const char *c = scratch_exists(path) ? scratch_read(path) : ""; *c; c++)
        count += *c == '\n';
    return count;
}

/* Of ENDLESS, once it has reached its slow run. `runner` is that run's process. */
static struct program start_endless(pid_t *runner)
{
    scratch_write("s.ini", ENDLESS);
    const struct program program =
        colloc_start("sweep", "s.ini", "--out", "out", "--max-parallel", "1");
    const char *children = FORMAT("/proc/%d/task/%d/children", program.pid, program.pid);
    for (*runner = 0; !*runner; clock_sleep_ms(20))
        if (count_lines("out/journal/1-of-1.jsonl") == 12)
            *runner = (pid_t)strtol(scratch_read(children), NULL, 10);
    return program;
}

Test(sweep, a_row_is_what_generate_and_sim_give_for_its_seeds)
{
    scratch_write("s.ini",
                  "tasks = 24\nsamples = 1\ndims = 2\nmixed = yes\nspread = 3\n"
                  "[a]\nrules = paper\nweight = sum\nmin-gain = 2%\nsolver = dfs\ndegree = 2\n"
                  "max_depth = 1\norder = worst-first\nstop = quiet:40\n"
                  "[b]\nengine = protocol\ntenants = 3\n");
    expect_exit(sweep("out"), 0, "");
    const json_t *rows = rows_of("out");
    const json_t *instance = scratch_json(
        colloc("generate", "perfect", "--task-count", "24", "--dims", "2", "--mixed", "--spread",
               "3", "--seed", cell(rows, 0, "instance_seed"), "--out", ".", "--json")
            .out);
#define sim(row, ...)                                                                              \
    colloc("sim", "--nodes=nodes.csv", "--tasks=tasks.csv", "--json", "--seed",                    \
           cell(rows, row, "seed"), __VA_ARGS__)
    const struct finished sims[] = {sim(0, "--rules=paper", "--weight=sum", "--min-gain=2%",
                                        "--solver=dfs", "--degree=2", "--max-depth=1",
                                        "--order=worst-first", "--stop=quiet:40"),
                                    sim(1, "--engine=protocol", "--tenants=3")};
    static const char *const same[] = {"cost", "trials", "moves", "migrations", "nodes"};
    for (size_t row = 0; row < COUNT_OF(sims); row++) {
        const json_t *result = scratch_json(sims[row].out);
        for (size_t i = 0; i < COUNT_OF(same); i++)
            cr_expect_eq(number(rows, row, same[i]), number_at(result, same[i]), "%s of row %zu",
                         same[i], row);
        cr_expect_float_eq(number(rows, row, "ratio"),
                           number_at(result, "cost") / number_at(instance, "optimum"), 1e-6);
    }
}

Test(sweep, samples_are_fresh_and_paired_and_make_the_medians)
{
    scratch_write("s.ini", SMALL);
    const json_t *trials = first_figures(sweep("out", "--json"), "trials"), *rows = rows_of("out");
    cr_assert_eq(json_array_size(rows), 12);
    for (size_t row = 0; row < 6; row++) {
        cr_expect_str_eq(cell(rows, row + 6, "solver"), "bfs");
        for (size_t other = 0; other < 12; other++)
            cr_expect_eq(number(rows, row, "instance_seed") == number(rows, other, "instance_seed"),
                         other % 6 == row);
    }
    const double a = number(rows, 0, "trials"), b = number(rows, 1, "trials"),
                 c = number(rows, 2, "trials");
    const double most = fmax(a, fmax(b, c)), least = fmin(a, fmin(b, c));
    cr_expect_eq(number_at(trials, "worst"), most);
    cr_expect_eq(number_at(trials, "median"), a + b + c - most - least);
}

Test(sweep, shards_merge_into_the_rows_of_a_single_run)
{
    scratch_write("s.ini", SMALL);
    expect_exit(sweep("whole"), 0, "");
    expect_exit(sweep("parts", "--merge", "--set", "samples=3"), 2, "holds no shard");
    expect_exit(sweep("parts", "--shard", "2/3"), 0, "");
    expect_exit(sweep("parts", "--merge"), 1, "Missing: 1/3, 3/3\n");
    cr_expect_not(scratch_exists("parts/runs.csv"));
    const struct program first = colloc_start("sweep", "s.ini", "--out", "parts", "--shard", "1/3");
    expect_exit(sweep("parts", "--shard", "3/3"), 0, "");
    expect_exit(program_wait(first), 0, "");
    expect_exit(sweep("parts", "--merge"), 0, "");
    cr_expect(json_equal(rows_of("whole"), rows_of("parts")));

    const size_t lost = count_lines("parts/journal/3-of-3.jsonl");
    scratch_write("parts/journal/3-of-3.jsonl", "");
    expect_exit(sweep("parts", "--merge"), 1, FORMAT("Missing: 3/3 (%zu to run)\n", lost));
}

Test(sweep, it_goes_on_after_a_kill_and_a_torn_line)
{
    pid_t runner;
    const struct program program = start_endless(&runner);
    expect_exit(sweep("out"), 3, "another sweep is writing it");
    kill(program.pid, SIGKILL);
    expect_exit(program_wait(program), 128 + SIGKILL, "");

    struct stat status;
    cr_assert(stat("out/journal/1-of-1.jsonl", &status) == 0 &&
              truncate("out/journal/1-of-1.jsonl", status.st_size - 9) == 0);
    expect_exit(sweep("out", "--grid", "quick"), 0, "11 of 12 runs are already done");
    cr_expect_str_eq(sweep("out", "--grid", "quick").err,
                     "colloc: note: 12 of 12 runs are already done\n");
    expect_exit(sweep("fresh", "--grid", "quick"), 0, "");
    cr_expect(json_equal(rows_of("out"), rows_of("fresh")));
}

Test(sweep, an_interruption_keeps_what_is_done_and_leaves_no_runner)
{
    pid_t runner;
    const struct program program = start_endless(&runner);
    program_interrupt(program);
    expect_exit(program_wait(program), 1, "the same command goes on from here");
    cr_expect_eq(kill(runner, 0), -1);
    cr_expect_eq(json_array_size(rows_of("out")), 12);
    cr_expect_eq(number_at(scratch_json(scratch_read("out/sweep.json")), "pending"), 1);
}

Test(sweep, a_changed_file_keeps_only_the_runs_that_it_still_asks_for)
{
    scratch_write("s.ini", SMALL);
    expect_exit(sweep("out"), 0, "");
    scratch_write("s.ini", "tasks = 10 20\nsamples = 3\nsolver = dfs dp\n");
    const struct finished again = sweep("out");
    expect_exit(again, 0, "the sweep has changed: it no longer asks for 6 of the runs");
    expect_in(again.err, "6 of 12 runs are already done");
    expect_exit(sweep("fresh"), 0, "");
    cr_expect(json_equal(rows_of("out"), rows_of("fresh")));
    expect_exit(sweep("fresh", "--merge", "--set", "seed=2"), 1, "1/1 (12 to run)");
}

Test(sweep, a_run_that_crashes_or_fails_or_overruns_is_a_row_that_says_so)
{
    pid_t runner;
    const struct program program = start_endless(&runner);
    kill(runner, SIGKILL);
    expect_exit(program_wait(program), 1,
                "run 13, of the grid slow: its process was ended by signal 9");
    cr_expect_str_eq(cell(rows_of("out"), 12, "status"), "crashed");
    expect_exit(sweep("out"), 1, "13 of 13 runs are already done");

    scratch_write("s.ini",
                  ENDLESS "time_limit = 50ms\n[huge]\ntasks = 10\nsamples = 1\nspread = 1000000\n");
    expect_exit(sweep("out", "--retry"), 1, "12 of 14 runs are already done");
    const json_t *rows = rows_of("out");
    cr_expect_str_eq(cell(rows, 12, "status"), "time_limit");
    cr_expect_str_eq(cell(rows, 13, "status"), "failed");
    expect_in(cell(rows, 13, "error"), "above the limit of 1000000 nodes");
    cr_expect_str_empty(cell(rows, 13, "cost"));
}

Test(sweep, a_trace_is_set_against_its_optimum_or_its_best_run)
{
    /* 45, 35 and 20 fill a node, twice over. */
    scratch_write("use.csv", "name,s0,remark\na,45,web\nb,45,\nc,35,\nd,35,\ne,20,\nf,20,db\n");
    scratch_write("s.ini",
                  "trace = use.csv\ntasks = 6\nsamples = 1\nrepeats = 8\nstop = quiet:1\n");
    const json_t *to_optimum = first_figures(sweep("out", "--json"), "ratio"),
                 *rows = rows_of("out");
    double best = INFINITY, worst = 0;
    for (size_t row = 0; row < 8; row++) {
        cr_expect_eq(number(rows, row, "optimum"), 2);
        best = fmin(best, number(rows, row, "cost"));
        worst = fmax(worst, number(rows, row, "cost"));
    }
    cr_assert(worst > best && best > 2, "the two ratios must differ: %g to %g", best, worst);
    cr_expect_eq(number_at(to_optimum, "worst"), worst / 2);
    const json_t *to_best =
        first_figures(sweep("out", "--json", "--set", "ratio=worst-to-best"), "ratio");
    cr_expect_float_eq(number_at(to_best, "median"), worst / best, 1e-6);

    expect_exit(sweep("out", "--set", "tasks=7"), 2, "use.csv has only 6 rows");
    scratch_write("use.csv", "name,s0\na,45\nb,101\n");
    expect_exit(sweep("out"), 2, "use.csv:3: column s0: \"101\" is not a percentage");
}

Test(sweep, a_bad_file_is_refused_with_its_line_before_any_run)
{
    static const char *const cases[][2] = {
        {"[a]\ntasks = 10\nsolvers = dp\n",
         "s.ini:3: unknown key: \"solvers\" is not valid; use dims,"},
        {"", "s.ini:1: the grid sweep is empty"},
        {"tasks = 10\n[a]\ndims = 1\n\n[b]\n# nothing\n", "s.ini:5: the grid b is empty"},
        {"[a]\ntasks = 10\n[b]\ndims = 2\n", "s.ini:3: the grid b is empty"},
        {"tasks = 10\nsolver =\n", "s.ini:2: solver: has no values"},
        {"tasks = 10\nsolver = dp, greedy\n",
         "s.ini:2: solver: \"greedy\" is not valid; use dp, bfs or dfs"},
        {"tasks = 2,500\n", "s.ini:1: tasks: \"2,500\" is not valid"},
        {"tasks = 10\nmin_gain = 1% 0.01\n", "s.ini:2: min_gain: \"0.01\" is there twice"},
        {"tasks = 10\ntasks = 20\n", "s.ini:2: tasks is already on line 1"},
        {"[a]\ntasks = 10\n[a]\n", "s.ini:3: the grid a is already at s.ini:1"},
        {"[=cmd]\ntasks = 10\n", "s.ini:1: \"=cmd\" cannot name a grid"},
        {"tasks = 10\norder = round-robin\nengine = direct swarm\n",
         "s.ini:2: order: in the engine swarm"},
        {"tasks = 10\nstop = quiet:5\n[a]\nrules = deals\n",
         "s.ini:2: stop: the rules deals have no turns"},
        {"tasks = 10\nratio = worst-to-best\n", "s.ini:2: ratio: worst-to-best compares runs"},
        {"tasks = 10\ntrace = t.csv\ndims = 3\n", "s.ini:3: dims: a trace has one resource"},
        {"tasks = 1000\ntrace = t.csv\n",
         "s.ini:1: tasks: the optimum of a trace is sought for 500"},
        {"tasks = 10 20\nsamples = 200000\nrepeats = 200000\n", "above the limit of 200000 runs"},
        {"tasks = 10\ntrace = t.csv\n", "no grid is left to run"}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        scratch_write("s.ini", cases[i][0]);
        expect_exit(sweep("out"), 2, cases[i][1]);
    }
    scratch_write("s.ini", SMALL);
    expect_exit(sweep("out", "--set", "dims=0"), 2, "--set: dims: \"0\" is not valid");
    expect_exit(sweep("out", "--grid", "b"), 2, "has no grid \"b\"");
    expect_exit(sweep("out", "--shard", "0/2"), 2, "use I/N");
    cr_expect_not(scratch_exists("out"));

    scratch_write("s.ini", "tasks = 10\nsamples = 1\n[a]\norder = round-robin\n[b]\ndims = 2\n");
    expect_exit(sweep("out", "--set", "engine=protocol", "--grid", "b"), 0, "");
}

/* Every grid of the real file, swarms included. */
Test(sweep, the_small_form_of_the_papers_sweep_makes_its_report)
{
    const char *file = COLLOC_SOURCE "/examples/sweeps/paper.ini";
#define small_form(...)                                                                            \
    colloc("sweep", file, "--out=out", "--set=tasks=6 9", "--set=samples=1", "--json", __VA_ARGS__)
    const struct finished without_trace = small_form("--data=.");
    expect_exit(without_trace, 0,
                "the grid figures-9-11-13 is skipped: there is no ./traces/planetlab");
    cr_assert_eq(mkdir("traces", 0700), 0);
    scratch_write("traces/planetlab.csv",
                  "name,s0\na,5\nb,0\nc,35\nd,9\ne,20\nf,70\ng,1\nh,8\ni,33\n");
    expect_exit(tool("gzip", "traces/planetlab.csv"), 0, "");
    const struct finished with_trace = small_form("--data=.");
    expect_exit(with_trace, 0, "runs are already done");

    const json_t *rows = rows_of("out");
    cr_expect_gt(json_array_size(rows), number_at(scratch_json(without_trace.out), "runs"));
    const size_t last = json_array_size(rows) - 1;
    cr_expect_str_eq(cell(rows, last, "engine"), "swarm");
    cr_expect(number(rows, last, "messages") > 0 && number(rows, last, "ratio") >= 1);
    expect_in(scratch_read("out/report.html"), "\"kind\":\"sweep\"");
}
