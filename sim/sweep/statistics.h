/* What a report says of a sample, and of how it grows. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

struct quartiles {
    double least, lower, median, upper, most;
};

/* Sorts the values, of which there is at least one. It interpolates between ranks, as R and NumPy
 * do. */
struct quartiles quartiles_of(double *values, size_t count);

struct observation {
    double x, y;
};

/* y = factor × x^exponent */
struct power_law {
    double factor, exponent;
    double exponent_error; /* standard; NaN with only two points */
};

/* By least squares on the logarithms. False with fewer than two points, or if any is not above
 * zero. No two have the same x. */
bool power_law_fit(const struct observation *points, size_t count, struct power_law *law);
