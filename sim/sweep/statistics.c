#include "sim/sweep/statistics.h"

#include <math.h>
#include <stdlib.h>

#include "base/numbers.h"
#include "base/order.h"

static double quantile(const double *sorted, size_t count, double share)
{
    const double rank = share * (double)(count - 1);
    const size_t below = (size_t)rank, above = MIN(below + 1, count - 1);
    return sorted[below] + (rank - (double)below) * (sorted[above] - sorted[below]);
}

struct quartiles quartiles_of(double *values, size_t count)
{
    qsort(values, count, sizeof *values, rising_double);
    return (struct quartiles){values[0], quantile(values, count, 0.25),
                              quantile(values, count, 0.5), quantile(values, count, 0.75),
                              values[count - 1]};
}

bool power_law_fit(const struct observation *points, size_t count, struct power_law *law)
{
    if (count < 2)
        return false;
    double mean_x = 0, mean_y = 0;
    for (size_t i = 0; i < count; i++) {
        if (points[i].x <= 0 || points[i].y <= 0)
            return false;
        mean_x += log(points[i].x) / (double)count;
        mean_y += log(points[i].y) / (double)count;
    }
    double xx = 0, xy = 0, yy = 0;
    for (size_t i = 0; i < count; i++) {
        const double x = log(points[i].x) - mean_x, y = log(points[i].y) - mean_y;
        xx += x * x;
        xy += x * y;
        yy += y * y;
    }
    const double exponent = xy / xx, unexplained = fmax(yy - exponent * xy, 0);
    *law = (struct power_law){exp(mean_y - exponent * mean_x), exponent,
                              count > 2 ? sqrt(unexplained / (double)(count - 2) / xx) : NAN};
    return true;
}
