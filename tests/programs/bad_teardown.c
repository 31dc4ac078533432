/* A run of this must fail: see tests/verdicts.c. */
#include <criterion/criterion.h>

static void object(void)
{
    cr_expect_fail("as it should");
}

Test(teardown, objects, .fini = object)
{
}
