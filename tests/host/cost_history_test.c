#include "host/dashboard/cost_history.h"

#include <criterion/criterion.h>

enum { DAY_MS = 24 * 60 * 60 * 1000, EVERY_MS = 60 * 1000 };

Test(cost_history, keeps_the_start_the_latest_detail_and_some_of_every_day)
{
    static struct cost_history history;
    uint64_t now_ms = 0;
    for (int128 cost = 1; now_ms < UINT64_C(14) * DAY_MS; cost++) {
        cost_history_add(&history, (struct cost_point){now_ms += EVERY_MS, cost});
        cost_history_add(&history, (struct cost_point){now_ms + 1, cost});
    }
    const struct cost_point *points = history.points;
    cr_assert_eq(history.count, COST_POINTS);
    cr_expect_eq(points[0].time_ms, EVERY_MS);
    cr_expect_eq(points[COST_POINTS - 31].time_ms, now_ms - UINT64_C(30) * EVERY_MS);
    for (size_t i = 1; i < COST_POINTS; i++)
        cr_assert(points[i].time_ms > points[i - 1].time_ms &&
                  points[i].time_ms - points[i - 1].time_ms < DAY_MS);
}
