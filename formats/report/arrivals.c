/* The report of `arrivals`. */
#include "formats/report/kinds.h"

bool report_fill_arrivals(json_t *report, const char *folder, struct error *error)
{
    static const struct report_column columns[] = {{"policy", .is_text = true},
                                                   {"rules", .is_text = true},
                                                   {"seconds"},
                                                   {"cost"},
                                                   {"lower_bound"},
                                                   {"waiting"},
                                                   {0}};
    return report_add_rows(report, folder, (struct report_rows){"series", "series.csv", columns},
                           error);
}
