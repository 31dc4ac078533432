#include <criterion/criterion.h>
#include <math.h>

#include "sim/sweep/statistics.h"

Test(statistics, quartiles_interpolate_between_ranks)
{
    const struct quartiles four = quartiles_of((double[]){10, 1, 4, 2}, 4);
    cr_expect(four.least == 1 && four.lower == 1.75 && four.median == 3 && four.upper == 5.5 &&
              four.most == 10);
    const struct quartiles one = quartiles_of((double[]){7}, 1);
    cr_expect(one.least == 7 && one.lower == 7 && one.median == 7 && one.upper == 7 &&
              one.most == 7);
}

Test(statistics, a_power_law_is_recovered_with_its_error)
{
    struct power_law law;
    cr_assert(power_law_fit((struct observation[]){{4, 24}, {9, 81}, {100, 3000}}, 3, &law));
    cr_expect_float_eq(law.exponent, 1.5, 1e-9);
    cr_expect_float_eq(law.factor, 3, 1e-9);
    cr_expect_float_eq(law.exponent_error, 0, 1e-6);

    /* In powers of two, (0, 0), (1, 2) and (2, 2): a slope of 1, and residuals of 1/3, 2/3, 1/3. */
    cr_assert(power_law_fit((struct observation[]){{1, 1}, {2, 4}, {4, 4}}, 3, &law));
    cr_expect_float_eq(law.exponent, 1, 1e-9);
    cr_expect_float_eq(law.exponent_error, sqrt(1.0 / 3), 1e-9);
}

Test(statistics, too_little_gives_no_fit_or_no_error)
{
    struct power_law law;
    cr_expect_not(power_law_fit((struct observation[]){{1, 1}}, 1, &law));
    cr_expect_not(power_law_fit((struct observation[]){{1, 0}, {2, 4}}, 2, &law));
    cr_assert(power_law_fit((struct observation[]){{1, 1}, {2, 4}}, 2, &law));
    cr_expect(isnan(law.exponent_error));
}
