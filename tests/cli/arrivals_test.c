#include <criterion/criterion.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/alloc.h"
#include "tests/support/browser.h"
#include "tests/support/program.h"

TestSuite(arrivals, .init = scratch_enter, .fini = scratch_leave, .timeout = 120);

#define replay(...)                                                                                \
    colloc("arrivals", "--nodes", "nodes.csv", "--trace", "trace.csv", "--json", __VA_ARGS__)
#define generate(...)                                                                              \
    colloc("arrivals", "--nodes", "nodes.csv", "--tasks", "tasks.csv", "--json", "--spans", "20",  \
           __VA_ARGS__)

static json_t *row(const json_t *result, size_t position)
{
    return json_array_get(json_object_get(result, "policies"), position);
}

#define expect_number(object, key, value)                                                          \
    cr_assert_float_eq(number_at(object, key), value, 2e-6, "%s is %f", key, number_at(object, key))

Test(arrivals, a_small_trace_gets_exact_means_whatever_the_order_of_its_rows)
{
    scratch_write("nodes.csv", "name,count,price,cpu\nn,3,2,10\n");
    scratch_write("trace.csv", "name,cpu,start,end\n"
                               "late,4,1060,1100\n"
                               "blink,10,1020,1020\n"
                               "stays,6,1000,\n"
                               "second,6,1020,1060\n"
                               "before,4,,1060\n");
    const json_t *result = document_of(replay("--arrivals", "best-fit,alone", "--out", "out"));
    expect_number(result, "start", 1000);
    expect_number(result, "end", 1100);
    expect_number(result, "arrivals", 4);
    expect_number(result, "zero_length_tasks", 1);
    expect_number(result, "mean_cost", 2.8);
    expect_number(result, "mean_lower_bound", 2.8);
    expect_number(row(result, 1), "mean_cost", 4.8);
    expect_number(row(result, 1), "peak_nodes_used", 3);
    cr_assert(json_equal(result, scratch_json(scratch_read("out/result.json"))));
    const char *series = scratch_read("out/series.csv");
    cr_assert(strstr(series, "\nbest-fit,none,1019.5,2,2,1,0\nbest-fit,none,1020,4,4,2,0\n"));
}

Test(arrivals, tasks_wait_for_room_in_order_and_the_bound_leaves_them_out)
{
    scratch_write("nodes.csv", "name,cpu\nn,10\n");
    scratch_write("trace.csv", "name,cpu,start,end\n"
                               "a,8,0,30\nb,8,10,80\nc,8,20,70\nsmall,2,25,40\nlast,1,90,100\n");
    const json_t *result = document_of(replay("--arrivals", "gss-m"));
    expect_number(result, "refusals", 2);
    expect_number(result, "never_placed", 1);
    expect_number(result, "mean_waiting", 0.7);
    expect_number(result, "longest_wait", 50);
    expect_number(result, "mean_cost", 0.9);
    expect_number(result, "mean_lower_bound", 0.9);
}

Test(arrivals, a_younger_task_does_not_take_the_room_that_an_older_one_waits_for)
{
    scratch_write("nodes.csv", "name,cpu,labels\nfast,4,ssd\nplain,10,\n");
    scratch_write("trace.csv", "name,cpu,start,end,needs\n"
                               "a,10,0,10,\nb,4,0,10,\nolder,4,1,100,ssd\nyounger,4,2,100,\n");
    const json_t *result = document_of(replay("--arrivals", "all"));
    for (size_t i = 0; row(result, i); i++) {
        expect_number(row(result, i), "never_placed", 0);
        expect_number(row(result, i), "longest_wait", 9);
    }
}

Test(arrivals, a_trace_of_dates_is_not_measured_from_1970)
{
    scratch_write("nodes.csv", "name,count,cpu\nn,3,10\n");
    scratch_write("trace.csv", "name,cpu,start,end\n"
                               "a,6,,1700000000\nb,6,,1700000100\nc,6,1700000050,1700000100\n");
    const json_t *result = document_of(replay("--arrivals", "best-fit"));
    expect_number(result, "start", 1700000000);
    expect_number(result, "zero_length_tasks", 1);
    expect_number(result, "mean_cost", 1.5);
}

Test(arrivals, deals_mend_what_departures_leave_unless_pinned_or_too_dear)
{
    scratch_write("nodes.csv", "name,count,cpu\nn,2,10\n");
    for (int is_pinned = 1; is_pinned >= 0; is_pinned--) {
        char *trace = alloc_format("name,cpu,start,end,pinned\n"
                                   "a,5,0,50,\nb,5,0,200,%s\nc,5,0,50,\nd,5,0,200,%s\n",
                                   is_pinned ? "yes" : "", is_pinned ? "yes" : "");
        scratch_write("trace.csv", trace);
        free(trace);
        const json_t *result = document_of(
            replay("--arrivals", "best-fit", "--rules", "none,deals", "--deal-interval", "100"));
        expect_number(row(result, 0), "mean_cost", 2);
        expect_number(row(result, 1), "mean_cost", is_pinned ? 2 : 1.5);
        expect_number(row(result, 1), "migrations", !is_pinned);
        expect_number(result, "mean_lower_bound", 1.25);
    }
    expect_number(document_of(replay("--arrivals", "best-fit", "--rules", "deals",
                                     "--deal-interval", "100", "--migration-cost", "25")),
                  "migrations", 0);
}

Test(arrivals, every_policy_keeps_the_placement_rules)
{
    scratch_write("nodes.csv", "name,price,cpu,labels,state\n"
                               "a,1,10,,\nb,10,10,ssd,\nc,0,10,ssd,cordoned\n");
    scratch_write("trace.csv", "name,cpu,start,end,apart,needs,together\n"
                               "x,1,0,10,g,ssd,\ny,1,0,10,g,,\n"
                               "p,5,5,10,,,pair\nq,4,5,10,,,pair\nr,9,6,10,,,\nz,1,7,10,,,\n");
    const json_t *result = document_of(replay("--arrivals", "all"));
    cr_assert_eq(json_array_size(json_object_get(result, "policies")), 7);
    expect_number(result, "arrivals", 6);
    for (size_t i = 0; row(result, i); i++) {
        expect_number(row(result, i), "mean_cost", 11);
        expect_number(row(result, i), "never_placed", 1);
    }
}

Test(arrivals, gss_comes_near_the_known_ratio_in_both_systems_and_repeats_itself)
{
    scratch_write("nodes.csv", "name,count,size\nn,1000,10\n");
    scratch_write("tasks.csv", "name,count,size\nsmall,667,3\nlarge,333,4\n");
    for (int is_open = 0; is_open < 2; is_open++) {
        const char *system = is_open ? "open" : "closed";
        const json_t *result = document_of(generate("--system", system, "--arrivals", "gss,gss-m"));
        cr_assert_float_eq(number_at(result, "arrivals"), 10000, 400);
        cr_assert_float_eq(number_at(result, "mean_lower_bound"), 334, is_open ? 20 : 1e-6);
        for (size_t i = 0; i < 2; i++)
            cr_assert_float_eq(number_at(row(result, i), "ratio"), 1.24, 0.04);
        const json_t *again = document_of(generate("--system", system, "--arrivals", "gss-m"));
        expect_number(again, "mean_cost", number_at(row(result, 1), "mean_cost"));
    }
    const json_t *roomy = document_of(generate("--system=closed", "--arrivals=gss", "--p=0.8"));
    cr_assert_gt(number_at(roomy, "ratio"), 1.3);
}

Test(arrivals, a_bad_trace_is_refused_with_its_line)
{
    static const char *const cases[][2] = {
        {"a,1,0,5,,\nb,1,9,8,,\n", "trace.csv:3: column end: \"8\" is before the start, \"9\""},
        {"a,1,5m,,,\n", "trace.csv:2: column start: \"5m\" is not a time"},
        {"a,1,-1,,,\n", "trace.csv:2: column start: \"-1\" is not a time"},
        {"a,1,0,1e13,,\n", "trace.csv:2: column end: \"1e13\" is not a time"},
        {"a,1,2024-01-01,,,\n", "trace.csv:2: column start: \"2024-01-01\" is not a time"},
        {"a,1,0,5,,\nb,11,0,5,,\n", "trace.csv:3: task \"b\" is larger than every node"},
        {"a,1,0,5,,\nb,1,0,5,gpu,\n", "trace.csv:3: task \"b\" fits no node"},
        {"a,6,0,5,,g\nb,6,0,5,,g\n", "trace.csv:2: task \"a\" and its `together` group fit no"},
        {"a,1,0,5,,g\nb,1,0,6,,g\n", "trace.csv:3: task \"b\" starts or ends apart"},
        {"", "trace.csv: lists no task"},
    };
    scratch_write("nodes.csv", "name,count,cpu\nn,2,10\n");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        char *trace = alloc_format("name,cpu,start,end,needs,together\n%s", cases[i][0]);
        scratch_write("trace.csv", trace);
        free(trace);
        expect_exit(replay("--out", "out"), 2, cases[i][1]);
        cr_assert_not(scratch_exists("out"));
    }
    scratch_write("trace.csv", "name,cpu\na,1\n");
    expect_exit(replay("--seed=1"), 2, "trace.csv:1: has no column start");
}

Test(arrivals, options_that_make_no_sense_are_refused)
{
    scratch_write("nodes.csv", "name,cpu\nn,10\n");
    scratch_write("trace.csv", "name,cpu,start,end\na,1,0,5\n");
    scratch_write("tasks.csv", "name,cpu\na,1\n");
    expect_exit(replay("--arrivals", "gss,worst"), 2, "\"worst\" is unknown; use gss, gss-m,");
    expect_exit(replay("--rules", "game"), 2, "use none, deals, or all");
    expect_exit(replay("--p", "0.5"), 2, "above 0.5 and below 1");
    expect_exit(replay("--system", "open"), 2, "give either --trace");
    expect_exit(replay("--duration", "1h"), 2, "--duration needs --system");
    expect_exit(replay("--horizon", "1"), 2, "--horizon needs --rules deals");
    expect_exit(replay("--warm-up", "5"), 2, "leaves nothing to measure");
    expect_exit(generate("--system=open", "--lifetime=1ms", "--duration=100h"), 2, "the limit of");
}

Test(arrivals, ctrl_c_ends_a_long_replay)
{
    scratch_write("nodes.csv", "name,count,size\nn,3000,10\n");
    scratch_write("tasks.csv", "name,count,size\nsmall,2000,3\nlarge,1000,4\n");
    const struct program program =
        colloc_start("arrivals", "--nodes=nodes.csv", "--tasks=tasks.csv", "--system=open",
                     "--rules=deals", "--duration=200h");
    program_interrupt(program);
    expect_exit(program_wait(program), 1, "interrupted");
}

Test(arrivals, a_gzipped_trace_is_read_and_a_cut_one_is_refused)
{
    scratch_write("nodes.csv", "name,cpu\nn,10\n");
    const char *const parts[] = {"name,cpu,start,end\na,1,0,5\n", "b,1,15,20\n"};
    for (size_t i = 0; i < COUNT_OF(parts); i++) {
        gzFile file = gzopen("trace.csv", "ab");
        cr_assert(file && gzputs(file, parts[i]) > 0 && gzclose(file) == Z_OK);
    }
    expect_number(document_of(replay("--arrivals=gss")), "mean_cost", 0.5);
    cr_assert_eq(truncate("trace.csv", 30), 0);
    expect_exit(replay("--arrivals=gss"), 2, "trace.csv: is a gzip file that is damaged or cut");
}

Test(arrivals, sim_starts_from_where_the_policy_puts_the_tasks)
{
    scratch_write("nodes.csv", "name,count,cpu\nn,4,10\n");
    /* Of one tenant, as the agents of several would race. */
    scratch_write("tasks.csv", "name,tenant,cpu,node\nold,t,4,n-3\na,t,3,\nb,t,7,\nc,t,6,\n");
    const char *const ways[] = {"--engine=direct", "--engine=protocol", "--rules=deals"};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        const json_t *result =
            document_of(colloc("sim", "--nodes=nodes.csv", "--tasks=tasks.csv", "--json",
                               "--out=out", "--arrivals=best-fit", ways[i]));
        expect_number(result, "cost", 2);
        expect_number(result, "migrations", 0);
        /* Real nodes admit them in no set order. */
        const char *moves = scratch_read("out/moves.csv");
        cr_assert(strstr(moves, "arrive,a,,n-1\n") && strstr(moves, "arrive,b,,n-1\n") &&
                      strstr(moves, "arrive,c,,n-3\n"),
                  "%s: %s", ways[i], moves);
    }
}

Test(arrivals, the_report_plots_each_policy_against_the_bound)
{
    struct browser *browser = browser_open();
    scratch_write("nodes.csv", "name,count,cpu\nn,2,10\n");
    scratch_write("trace.csv", "name,cpu,start,end\na,5,0,100\nb,5,0,100\nc,10,50,100\n");
    document_of(replay("--arrivals=best-fit,alone", "--rules=all", "--out=out"));
    expect_exit(colloc("report", "out"), 0, "");
    browser_visit(browser, "out/report.html");
    cr_expect_str_eq(browser_text(browser, "h1"), "best-fit does best, at 1.5000 an hour");
    cr_expect_str_eq(browser_text(browser, "#cost h3"),
                     "Cost, with no migrations|Cost, with deals");
    const char *drawn = browser_text(browser, "#cost svg text");
    cr_expect(strstr(drawn, "best-fit") && strstr(drawn, "alone") && strstr(drawn, "Lower bound"));
    cr_expect_str_eq(browser_text(browser, "#policies td:nth-child(3)"), "0.0%|0.0%|100.0%|100.0%");
    cr_expect(strstr(browser_text(browser, ".notice"), "waited for room under alone, alone with"));
    browser_close(&browser);
}
