/* The report of `sweep`. sweep.json has all but the trajectories. */
#include "formats/report/kinds.h"

bool report_fill_sweep(json_t *report, const char *folder, struct error *error)
{
    static const struct report_column columns[] = {{"run"}, {"trials"}, {"moves"}, {"cost"}, {0}};
    const struct report_rows rows = {"trajectories", "trajectories.csv", columns,
                                     .may_be_empty = true};
    return report_add_rows(report, folder, rows, error);
}
