#include <criterion/criterion.h>
#include <string.h>

#include "tests/support/program.h"

#define efficiency(...) document_of(colloc("efficiency", "--json", __VA_ARGS__))

TestSuite(efficiency, .timeout = 120, .init = scratch_enter, .fini = scratch_leave);

static double measured(const json_t *document, const char *name)
{
    return json_number_value(
        json_object_get(json_array_get(json_object_get(document, "rows"), 0), name));
}

static double best_of(const char *hosts, const char *tasks)
{
    return json_number_value(json_object_get(
        efficiency("--host-sizes", hosts, "--task-sizes", tasks, "--hosts", "1", "--runs", "1"),
        "best"));
}

Test(efficiency, water_filling_meets_the_programme_on_the_papers_sizes)
{
    const json_t *document = efficiency("--hosts", "100", "--runs", "100");
    cr_assert_float_eq(json_number_value(json_object_get(document, "best")), 100.0 / 21, 1e-5);
    cr_assert_float_eq(measured(document, "water_filling"), 4.76, 0.06);
    cr_assert_float_eq(measured(document, "mthm_greedy"), 3.67, 0.06);
    cr_assert_lt(measured(document, "mthm"), measured(document, "water_filling"));
}

Test(efficiency, the_programme_knows_what_volume_does_not)
{
    cr_assert_float_eq(best_of("100", "51"), 1, 1e-5);
    /* Two in three hosts take 60 and 40, and the third 60 alone. */
    cr_assert_float_eq(best_of("100", "60:60%,40:40%"), 5.0 / 3, 1e-5);
    /* Only one host in four takes a 70, and each 70 comes with one 10. */
    cr_assert_float_eq(best_of("50:3,100", "70,10"), 0.5, 1e-5);
    cr_assert_float_eq(best_of("256Gi", "100Gi,100000000001"), 2, 1e-5);
}

Test(efficiency, the_table_depends_on_the_seed_alone)
{
    const char *first = colloc("efficiency", "--world", "doubling", "--runs", "3").out;
    cr_assert(strstr(first, "Water-filling") && strstr(first, "\n  100  "), "%s", first);
    cr_assert_str_eq(first, colloc("efficiency", "--world", "doubling", "--runs", "3").out);
    cr_assert_str_neq(
        first, colloc("efficiency", "--world", "doubling", "--runs", "3", "--seed", "2").out);
}

Test(efficiency, bad_sizes_are_refused)
{
    static const char *const lists[] = {"", "4,", "0", "4:0", "4:", "4:1:2", "-1", "four"};
    for (size_t i = 0; i < sizeof lists / sizeof *lists; i++)
        expect_exit(colloc("efficiency", "--task-sizes", lists[i]), 2, "like 2,4,8");
    expect_exit(colloc("efficiency", "--task-sizes", "4Gi"), 2, "larger than the largest host");
    expect_exit(colloc("efficiency", "--host-sizes", "256Gi"), 2, "the limit is 100000");
}
