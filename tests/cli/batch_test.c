#include <criterion/criterion.h>
#include <string.h>
#include <unistd.h>
#include <zlib.h>

#include "base/alloc.h"
#include "tests/support/browser.h"
#include "tests/support/program.h"

TestSuite(batch, .init = scratch_enter, .fini = scratch_leave, .timeout = 120);

#define HEADER "name,release,duration\n"
#define REST " -1 -1 1 1 1 -1 -1 -1 -1 -1\n" /* of a line of SWF, from its ninth field */
#define NASA COLLOC_SOURCE "/../shared/data/traces/nasa-ipsc.swf.gz"

static const char example[] = COLLOC_SOURCE "/examples/batch/jobs.csv", nasa[] = NASA;

#define batch(path, ...) colloc("batch", "--jobs", path, "--setup=10", "--json", __VA_ARGS__)

#define expect_figure(document, key, value)                                                        \
    cr_expect_float_eq(number_at(document, key), value, 1e-6, "%s is %f", key,                     \
                       number_at(document, key))

/* E is 40 s. b is long; a and c share a machine that is ready when a has waited E. */
Test(batch, a_small_list_gets_the_schedule_that_the_paper_gives_it)
{
    scratch_write("jobs.csv", HEADER "c,35.5,2\na,0,5.25\n\"b,1\",3,1048563\n");
    const json_t *result = document_of(batch("jobs.csv", "--epsilon=0.5", "--out=out"));
    cr_expect_str_eq(
        scratch_read("out/schedule.csv"),
        "job,machine,start,end\na,2,40,45.25\n\"b,1\",1,13,1048576\nc,2,45.25,47.25\n");
    cr_expect_str_eq(scratch_read("out/machines.csv"), "machine,on,off\n1,3,1048576\n2,30,47.25\n");
    expect_figure(result, "cost", 1048590.25);
    expect_figure(result, "lower_bound", 1048580.25);
    expect_figure(result, "mean_delay", 19.917);
    expect_figure(result, "p99_delay", 40);
    expect_figure(result, "max_delay", 40);
    expect_figure(result, "delay_bound", 80);
    expect_figure(result, "machines", 2);
    expect_figure(result, "peak_machines", 2);
    cr_expect(json_equal(result, scratch_json(scratch_read("out/result.json"))));
}

Test(batch, jobs_are_served_by_release_and_then_in_the_order_of_the_file)
{
    scratch_write("jobs.csv", HEADER "last,1e11,1\nz,1048.576,1\nfirst,0.001,1\na,1048.576,1\n");
    document_of(batch("jobs.csv", "--policy=one-machine", "--out=out"));
    cr_expect_str_eq(scratch_read("out/schedule.csv"),
                     "job,machine,start,end\nfirst,1,10.001,11.001\nz,1,1048.576,1049.576\n"
                     "a,1,1049.576,1050.576\nlast,1,100000000000,100000000001\n");
}

Test(batch, a_free_machine_steals_only_when_asked_to)
{
    scratch_write("jobs.csv", HEADER "long,0,40\nshort,45,1\n");
    expect_figure(document_of(batch("jobs.csv", "--epsilon=0.5")), "cost", 61);
    expect_figure(document_of(batch("jobs.csv", "--work-stealing")), "cost", 51);
}

Test(batch, a_list_is_read_as_a_spreadsheet_saves_it)
{
    scratch_write("jobs.csv", "\uFEFFNight jobs;;;\r\nDuration;Name;Owner;Release\r\n"
                              "1.200;a;x;0\r\n;;;\r\n0,5;b;y;1\r\n");
    expect_figure(document_of(batch("jobs.csv", "--policy=all")), "work", 1200.5);
}

Test(batch, a_log_is_known_by_its_content_and_may_be_gzipped)
{
    gzFile file = gzopen("log", "wb");
    cr_assert(file);
    gzputs(file, "; MaxProcs: 4\r\n"
                 " 1 0 -1 100 3 -1 -1 4" REST "2 5 -1 0 1 -1 -1 -1" REST "3 6 -1 -1 1 -1 -1 -1" REST
                 "\n4\t7.5 9 50 -1 -1 -1 2" REST "5 8 -1 1 -1 -1 -1 -1" REST);
    cr_assert_eq(gzclose(file), Z_OK);
    const json_t *result = document_of(batch("log", "--policy=machine-per-job", "--out=out"));
    expect_figure(result, "jobs_without_run_time", 2);
    expect_figure(result, "wide_jobs", 2);
    cr_expect_str_eq(scratch_read("out/schedule.csv"),
                     "job,machine,start,end\n1,1,10,110\n4,2,17.5,67.5\n5,3,18,19\n");
    result = document_of(batch("log", "--wide-jobs=split", "--out=out"));
    expect_figure(result, "jobs", 6);
    expect_figure(result, "work", 401);
    expect_in(scratch_read("out/schedule.csv"), "\n1-3,3,10,110\n4-1,");
}

Test(batch, max_delay_picks_epsilon_or_says_that_none_will_do)
{
    const json_t *result = document_of(batch(example, "--max-delay=200"));
    expect_figure(result, "epsilon", 0.2);
    expect_figure(result, "delay_bound", 200);

    result = document_of(batch(example, "--max-delay=200", "--epsilon=0.9,0.01,0.3"));
    expect_figure(result, "epsilon", 0.3);

    const struct finished unpromised =
        colloc("batch", "--jobs", example, "--setup=10", "--max-delay=39");
    expect_exit(unpromised, 0, "");
    expect_in(unpromised.out, "on this list, but might not on another");
    expect_exit(batch(example, "--max-delay=9", "--policy=all"), 1,
                "no replay keeps --max-delay 9; at best a job waits 10 seconds");
}

Test(batch, bad_options_are_refused_by_value)
{
    static const char *const cases[][2] = {
        {"--epsilon=0", "--epsilon: \"0\" is not valid; use a number above 0 and below 1"},
        {"--epsilon=0.5,1", "--epsilon: \"1\""},
        {"--epsilon=-0.1", "--epsilon: \"-0.1\""},
        {"--epsilon=1.5", "--epsilon: \"1.5\""},
        {"--epsilon=nan", "--epsilon: \"nan\""},
        {"--min-duration=0", "--min-duration: \"0\""},
        {"--idle-timeout=5,-5", "--idle-timeout: \"-5\""},
        {"--max-delay=soon", "--max-delay: \"soon\""},
        {"--policy=psychic", "--policy: \"psychic\" is unknown; use clairvoyant, "},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        expect_exit(batch(example, cases[i][0]), 2, cases[i][1]);
}

Test(batch, bad_lines_are_refused_by_place_and_value)
{
    static const char *const cases[][2] = {
        {HEADER "a,0,5\nb,1,-7\n", "jobs:3: column duration: \"-7\" is not a time"},
        {HEADER "a,noon,5\n", "jobs:2: column release: \"noon\""},
        {HEADER "a,0,5m\n", "jobs:2: column duration: \"5m\""},
        {HEADER "a,0,5\nb 1 7\n", "jobs:3: the row with \"b 1 7\" has no release"},
        {HEADER "a,0,5\nTotal,0,5\n", "jobs:3: column name: \"Total\" looks like a sum"},
        {HEADER "a,0,5,6\n", "jobs:2: has 4 cells"},
        {HEADER "a,0,5\nb,0,5\na,1,5\n", "jobs:4: job \"a\" is on line 2 already"},
        {HEADER "a,0,1e12\nb,0,1\n", "jobs:3: the durations so far sum to more than the limit"},
        {HEADER, "jobs: lists no job"},
        {"name,start,duration\n", "jobs:1: has no column headed \"release\""},
        {";\n1 0 -1 -7 1 -1 -1 -1" REST, "jobs:2: field 4 (run time): \"-7\" is not a duration"},
        {"1 -1 -1 7 1 -1 -1 -1" REST, "jobs:1: field 2 (submit time): \"-1\""},
        {"1 0 -1 7 1.5 -1 -1 -1" REST, "jobs:1: field 5 (processors): \"1.5\""},
        {"1 0 -1 7 1 -1 -1 -1" REST "2 0 x 7 1 -1 -1 -1" REST, "jobs:2: field 3: \"x\" is not a"},
        {"1 0 -1 7 1 -1 -1 -1" REST "2 0 -1 7", "jobs:2: \"2 0 -1 7\" has 4 fields"},
        {"1 0 -1 7 99999999 -1 -1 -1" REST, "jobs:1: splits into 99999999 jobs"},
        {"1 0 -1 0 1 -1 -1 -1" REST, "jobs: lists no job with a run time"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        scratch_write("jobs", cases[i][0]);
        expect_exit(batch("jobs", "--wide-jobs=split", "--out=out"), 2, cases[i][1]);
    }
    cr_expect(!scratch_exists("out"));
}

Test(batch, a_damaged_log_is_known_by_the_end_of_its_name)
{
    scratch_write("old.swf.new.SWF", "Converted by hand\n1 0 -1 7 1 -1 -1 -1" REST);
    expect_exit(batch("old.swf.new.SWF", "--json"), 2, ":1: \"Converted by hand\" has 3 fields");
}

Test(batch, the_list_is_not_overwritten_by_its_result)
{
    scratch_write("schedule.csv", HEADER "a,0,5\n");
    expect_exit(batch("schedule.csv", "--out=."), 2, "--out");
    cr_expect_str_eq(scratch_read("schedule.csv"), HEADER "a,0,5\n");
}

Test(batch, a_real_log_is_read_whole_and_keeps_the_bounds)
{
    if (access(nasa, R_OK) != 0)
        cr_skip_test("there is no " NASA);
    const json_t *result = document_of(batch(nasa, "--epsilon=0.1"));
    expect_figure(result, "jobs", 18066);
    expect_figure(result, "jobs_without_run_time", 173);
    expect_figure(result, "lower_bound", 13950781 + 10);
    cr_expect(number_at(result, "ratio") <= 1.1 && number_at(result, "max_delay") <= 400);
}

Test(batch, the_report_plots_cost_against_delay)
{
    struct browser *browser = browser_open();
    scratch_write("jobs.csv", HEADER "a,0,20\nb,1,20\nc,200,50\n");
    document_of(
        batch("jobs.csv", "--policy=all", "--epsilon=0.1,0.5", "--max-delay=50", "--out=out"));
    expect_exit(colloc("report", "out"), 0, "");
    browser_visit(browser, "out/report.html");
    cr_expect_str_eq(browser_text(browser, "h1"), "machine-per-job is cheapest within 50 s");
    cr_expect_str_eq(browser_text(browser, "#tradeoff h3"), "Worst delay|Mean delay");
    expect_in(browser_text(browser, "#tradeoff svg text"), "clairvoyant|non-clairvoyant|one-");
    expect_in(browser_text(browser, "#replays td:nth-child(3)"), "10.0%|10.0%|");
    browser_close(&browser);
}
