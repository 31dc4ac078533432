/* The report of one game, from `sim` or `swarm`. */
#include "formats/report/kinds.h"
#include "formats/report/pool.h"

enum { MOST_TRAJECTORY_POINTS = 2000 };

bool report_fill_game(json_t *report, const char *folder, struct error *error)
{
    static const struct report_column columns[] = {{"seconds"}, {"migrations"}, {"cost"}, {0}};
    const struct report_rows trajectory = {"trajectory", "trajectory.csv", columns,
                                           MOST_TRAJECTORY_POINTS};
    struct saved_result saved = {0};
    const bool done = saved_result_read(&saved, folder, error) &&
                      report_add_rows(report, folder, trajectory, error);
    if (done)
        report_add_pool(report, &saved.result);
    saved_result_free(&saved);
    return done;
}
