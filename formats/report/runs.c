/* The report of `sim --runs`. */
#include "formats/report/kinds.h"

bool report_fill_runs(json_t *report, const char *folder, struct error *error)
{
    static const struct report_column columns[] = {{"seed"},
                                                   {"cost"},
                                                   {"trials"},
                                                   {"moves"},
                                                   {"migrations"},
                                                   {"seconds"},
                                                   {"messages"},
                                                   {"stop_reason", .is_text = true},
                                                   {"equilibrium", .is_text = true},
                                                   {0}};
    return report_add_rows(report, folder, (struct report_rows){"runs", "runs.csv", columns},
                           error);
}
