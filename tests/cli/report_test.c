/* colloc report: the document, and the folders that it refuses. report_page_test.c has the page. */
#include <criterion/criterion.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/alloc.h"
#include "tests/support/program.h"

TestSuite(report, .init = scratch_enter, .fini = scratch_leave, .timeout = 60);

#define INVENTORY "--nodes", "nodes.csv", "--tasks", "tasks.csv"

static void write_inventory(void)
{
    scratch_write("nodes.csv", "name,cpu,price\nA,10,1\nB,10,2\nC,10,1\nD,10,5\n");
    scratch_write("tasks.csv", "name,tenant,cpu,node,pinned\n"
                               "a1,ann,2,A,yes\na2,bob,1,A,\na3,ann,0.5,A,\nb,bob,3,B,\n"
                               "c,cy,9,C,\n");
}

static json_t *report_of(const char *folder)
{
    const struct finished finished = colloc("report", folder, "--json");
    expect_exit(finished, 0, "");
    return scratch_json(finished.out);
}

static void expect_field(const json_t *object, const char *key, const char *expected)
{
    char *text = json_dumps(json_object_get(object, key), JSON_COMPACT | JSON_ENCODE_ANY);
    cr_expect_str_eq(text ? text : "missing", expected, "%s is %s", key, text);
    free(text);
}

static const json_t *node_at(const json_t *report, size_t position)
{
    return json_array_get(json_object_get(report, "nodes"), position);
}

Test(report, describes_a_plan)
{
    write_inventory();
    expect_exit(colloc("plan", INVENTORY, "--migration-cost", "0.25", "--out", "out"), 0, "");
    const json_t *report = report_of("out/");
    expect_field(report, "kind", "\"plan\"");
    expect_field(report, "name", "\"out\"");
    cr_expect(json_equal(json_object_get(report, "result"),
                         scratch_json(scratch_read("out/result.json"))));
    expect_field(report, "tenants", "[\"ann\",\"bob\",\"cy\"]");
    expect_field(report, "moves", "[[1,\"place\",\"b\",1,1,0]]");
    expect_field(report, "migration_cost", "0.25");
    expect_field(node_at(report, 0), "before", "{\"tasks\":3,\"uses\":[[0,2.5],[1,1]]}");
    expect_field(node_at(report, 0), "after", "{\"tasks\":4,\"uses\":[[0,2.5],[1,4]]}");
    expect_field(node_at(report, 0), "reason", "\"task \\\"a1\\\" is pinned\"");
    expect_field(node_at(report, 1), "emptied_by", "1");
    expect_field(node_at(report, 1), "reason", "null");
    expect_field(node_at(report, 3), "emptied_by", "missing");
    cr_expect(scratch_exists("out/report.html"));
}

Test(report, gives_the_reasons_of_explain_under_the_same_options)
{
    static const char *const cases[][3] = {{"--max-migrations", "0", "--max-migrations leaves 0"},
                                           {"--migration-cost", "100", "horizon of 24 hours"},
                                           {"--max-fill", "90%", NULL}};
    write_inventory();
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *name = cases[i][2] ? "B" : "C";
        const struct finished plan =
            colloc("plan", INVENTORY, cases[i][0], cases[i][1], "--explain", name, "--out", "out");
        const json_t *node = node_at(report_of("out"), (size_t)(*name - 'A'));
        const char *reason = json_string_value(json_object_get(node, "reason"));
        cr_assert(reason && strstr(plan.out, reason), "%s is not in %s", reason, plan.out);
        cr_expect(strstr(reason, cases[i][2] ? cases[i][2] : "short of cpu by 6.5"), "%s", reason);
    }
}

static void make_old(const char *path)
{
    cr_assert_eq(utimensat(AT_FDCWD, path, (struct timespec[]){{1}, {1}}, 0), 0);
}

Test(report, shows_the_latest_result_in_a_folder)
{
    write_inventory();
    expect_exit(colloc("sim", INVENTORY, "--out", "out"), 0, "");
    make_old("out/result.json");
    expect_exit(
        colloc("sim", INVENTORY, "--runs", "3", "--seed", "9007199254740000", "--out", "out"), 0,
        "");
    const json_t *runs = json_object_get(report_of("out"), "runs");
    cr_assert_eq(json_array_size(runs), 3);
    expect_field(json_array_get(runs, 2), "seed", "9007199254740002");

    make_old("out/runs.json");
    expect_exit(colloc("sim", INVENTORY, "--out", "out"), 0, "");
    expect_field(report_of("out"), "kind", "\"game\"");
}

Test(report, goes_when_a_new_result_comes_unless_it_is_not_ours)
{
    write_inventory();
    expect_exit(colloc("plan", INVENTORY, "--out", "out"), 0, "");
    report_of("out");
    expect_exit(colloc("plan", INVENTORY, "--drain", "nowhere", "--out", "out"), 2, "");
    cr_assert(scratch_exists("out/report.html"));
    expect_exit(colloc("plan", INVENTORY, "--out", "out"), 0, "");
    cr_assert_not(scratch_exists("out/report.html"));
    report_of("out");
    expect_exit(colloc("sim", INVENTORY, "--runs", "2", "--out", "out"), 0, "");
    cr_assert_not(scratch_exists("out/report.html"));

    scratch_write("out/report.html", "<title>Minutes</title>");
    expect_exit(colloc("plan", INVENTORY, "--out", "out"), 0, "");
    cr_assert_str_eq(scratch_read("out/report.html"), "<title>Minutes</title>");
}

Test(report, thins_a_long_trajectory_and_keeps_its_ends)
{
    write_inventory();
    expect_exit(colloc("sim", INVENTORY, "--out", "out"), 0, "");
    FILE *file = alloc_require(fopen("out/trajectory.csv", "we"));
    fputs("seconds,trials,moves,migrations,cost\n", file);
    for (int i = 0; i <= 5000; i++)
        fprintf(file, "%d.5,0,0,%d,1\n", i, i);
    fclose(file);
    const json_t *trajectory = json_object_get(report_of("out"), "trajectory");
    cr_assert_eq(json_array_size(trajectory), 2000);
    expect_field(json_array_get(trajectory, 0), "seconds", "0.5");
    expect_field(json_array_get(trajectory, 1999), "migrations", "5000");
}

Test(report, refuses_a_damaged_folder_and_keeps_the_earlier_page)
{
    static const char *const cases[][3] = {
        {"out/trajectory.csv", "seconds,migrations,cost\n0,0,lots\n",
         "trajectory.csv:2: column cost"},
        {"out/trajectory.csv", "seconds,cost\n0,1\n", "has no column migrations"},
        {"out/trajectory.csv", "seconds,migrations,cost\n", "has no rows"},
        {"out/moves.csv", "step,deal,kind,task,from,to\n", "field migrations"},
        {"out/result.json", "{\"format\": 1,", "result.json:1:13: is not valid JSON"},
        {"out/result.json", "{\"format\": 2}", "is not a result of format 1"},
        {"out/result.json", "{\"format\": 1, \"options\": {}, \"tenants\": 3}", "field tenants"}};
    write_inventory();
    expect_exit(colloc("sim", INVENTORY, "--out", "out"), 0, "");
    cr_expect(strstr(colloc("report", "out").out, "Wrote out/report.html"));
    const char *page = scratch_read("out/report.html");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *sound = scratch_read(cases[i][0]);
        scratch_write(cases[i][0], cases[i][1]);
        expect_exit(colloc("report", "out"), 2, cases[i][2]);
        cr_expect_str_eq(scratch_read("out/report.html"), page);
        scratch_write(cases[i][0], sound);
    }
    expect_exit(colloc("report", "out/before"), 2, "give the folder that --out named");
    expect_exit(colloc("report", ""), 2, "is not a result folder");
    cr_assert(unlink("out/report.html") == 0 && mkdir("out/report.html", 0700) == 0);
    expect_exit(colloc("report", "out"), 2, "report.html: is a folder");
}
