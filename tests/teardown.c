/* Criterion gives its verdict on a test before .fini runs, so a check that fails there would be
 * printed and then passed. This is in every test program, and fails the run. */
#include <criterion/criterion.h>
#include <criterion/hooks.h>
#include <criterion/stats.h>
#include <stdio.h>

ReportHook(POST_ALL)(struct criterion_global_stats *run)
{
    if (run->asserts_failed && !run->tests_failed) {
        fputs("A check failed in the teardown of a test: see above.\n", stderr);
        run->tests_failed++;
    }
}
