#include <criterion/criterion.h>
#include <string.h>

#include "tests/support/program.h"

static const char example[] = COLLOC_SOURCE "/examples/kubernetes/cluster.json";
static const char prices[] = COLLOC_SOURCE "/examples/kubernetes/prices.csv";

TestSuite(import, .timeout = 120, .init = scratch_enter, .fini = scratch_leave);

static double figure(struct finished finished, const char *key)
{
    expect_exit(finished, 0, "");
    return json_number_value(json_object_get(scratch_json(finished.out), key));
}

Test(import, the_example_goes_on_to_the_command_that_is_suggested)
{
    const struct finished finished =
        colloc("import", "kubernetes", example, "--prices", prices, "--out", "a b");
    expect_exit(finished, 0, "");
    cr_assert(strstr(finished.out, "Tasks    34, 2 pinned\n"), "%s", finished.out);
    cr_assert(strstr(finished.out, "  has finished (1)\n    analytics/backfill-"));
    cr_assert(strstr(finished.out,
                     "Next: colloc plan --nodes 'a b/nodes.csv' --tasks 'a b/tasks.csv' --out"));
    const struct finished plan =
        colloc("plan", "--nodes", "a b/nodes.csv", "--tasks", "a b/tasks.csv", "--json");
    cr_assert_float_eq(figure(plan, "cost_before"), 6.86, 1e-9);
    cr_assert_lt(figure(plan, "cost"), 4);
}

Test(import, standard_input_is_a_dash)
{
    cr_assert(freopen(example, "r", stdin));
    cr_assert_eq(
        figure(colloc("import", "kubernetes", "-", "--move-emptydir", "--out", "out", "--json"),
               "tasks_pinned"),
        1);
}

Test(import, the_overcommit_that_is_suggested_is_just_enough)
{
    scratch_write(
        "in.json",
        "{\"metadata\":{\"name\":\"A\"},\"status\":{\"allocatable\":{\"cpu\":3,\"memory\":1}}}"
        "{\"metadata\":{\"name\":\"p\"},\"spec\":{\"nodeName\":\"A\",\"containers\":[],"
        "\"overhead\":{\"cpu\":2}}}"
        "{\"metadata\":{\"name\":\"q\"},\"spec\":{\"nodeName\":\"A\",\"containers\":[],"
        "\"overhead\":{\"cpu\":2}}}");
    const struct finished finished = colloc("import", "kubernetes", "in.json", "--out", ".");
    cr_assert(strstr(finished.out, "./tasks.csv --overcommit cpu=1.34 "), "%s%s", finished.out,
              finished.err);
    expect_exit(
        colloc("plan", "--nodes", "nodes.csv", "--tasks", "tasks.csv", "--overcommit", "cpu=1.34"),
        0, "");
    expect_exit(
        colloc("plan", "--nodes", "nodes.csv", "--tasks", "tasks.csv", "--overcommit", "cpu=1.33"),
        1, "");
}

Test(import, a_failure_leaves_the_folder_as_it_was)
{
    scratch_write("nodes.csv", "name,price\n*,2\n");
    scratch_write("cut.json", "{\"items\": [");
    expect_exit(colloc("import", "kubernetes", example, "cut.json", "--out", "."), 2,
                "cut.json:1:12");
    expect_exit(colloc("import", "kubernetes", example, "--prices", "nodes.csv", "--out", "."), 2,
                "is an input");
    expect_exit(colloc("import", "kubernetes", "absent.json", "--out", "."), 2, "cannot read it");
    expect_exit(colloc("import", "kubernetes", "--out", "."), 2, "name the export's files");
    expect_exit(colloc("import", example, "--out", "."), 2, "is not a format");
    expect_exit(colloc("import", "ganeti", example, "--zonal-volumes", "--out", "."), 2,
                "only for kubernetes");
    cr_assert_str_eq(scratch_read("nodes.csv"), "name,price\n*,2\n");
    cr_assert(!scratch_exists("tasks.csv"));
}
