#include <criterion/criterion.h>

#include "base/alloc.h"
#include "formats/bill/moment.h"
#include "formats/bill/period.h"

enum { NOW = 1793888430 }; /* 2026-11-05T14:20:30Z */

Test(moment, reads_what_people_type)
{
    static const char *const cases[][2] = {
        {"2026-11", "2026-11-01T00:00:00Z"},
        {" 2026/11/5 ", "2026-11-05T00:00:00Z"},
        {"2026-11-05 9:05", "2026-11-05T09:05:00Z"},
        {"2026-11-05 14:00:07 UTC", "2026-11-05T14:00:07Z"},
        {"2026-11-05t14:00:07.999z", "2026-11-05T14:00:07Z"},
        {"2026-11-05T00:30+01:00", "2026-11-04T23:30:00Z"},
        {"2026-11-05 14:00:00 -0530", "2026-11-05T19:30:00Z"},
        {"2026-11-05T14:00+02", "2026-11-05T12:00:00Z"},
        {"2028-02-29 24:00", "2028-03-01T00:00:00Z"},
        {"Now", "2026-11-05T14:20:30Z"},
        {"today", "2026-11-05T00:00:00Z"},
        {"yesterday", "2026-11-04T00:00:00Z"},
        {"90 min ago", "2026-11-05T12:50:30Z"},
        {"7d", "2026-10-29T14:20:30Z"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        time_t moment = 0;
        cr_assert(moment_parse(cases[i][0], NOW, &moment), "%s", cases[i][0]);
        const struct time_text text = time_text(moment);
        cr_assert_str_eq(text.text, cases[i][1], "%s gave %s", cases[i][0], text.text);
    }
}

Test(moment, refuses_what_is_no_moment_or_could_be_two)
{
    static const char *const cases[] = {
        "",        "2026",       "2026-13",          "2026-02-30",        "2026-11-00",
        "1969-12", "05/11/2026", "2026-11-05T",      "2026-11-05 24:01",  "2026-11-05 14:00 CET",
        "3m",      "nowish",     "999999 weeks ago", "2026-11-05 2:00pm", "1970-01-01T00:00+01"};
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        cr_assert_not(moment_parse(cases[i], NOW, &(time_t){0}), "%s", cases[i]);
}
