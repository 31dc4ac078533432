/* What Criterion would pass over in silence. This is in every test program. */
#include <criterion/criterion.h>
#include <criterion/hooks.h>
#include <criterion/stats.h>
#include <stdio.h>

/* `./run test` repeats these lines at its end. A warning of Criterion's would fail the run. */
ReportHook(POST_TEST)(struct criterion_test_stats *stats)
{
    if (stats->test_status == CR_STATUS_SKIPPED && stats->message)
        fprintf(stderr, "skipped: %s/%s: %s\n", stats->test->category, stats->test->name,
                stats->message);
}

/* A test has its verdict before .fini runs, so a check that fails there would only be printed. */
ReportHook(POST_ALL)(struct criterion_global_stats *run)
{
    if (run->asserts_failed && !run->tests_failed) {
        fputs("A check failed in the teardown of a test: see above.\n", stderr);
        run->tests_failed++;
    }
}
