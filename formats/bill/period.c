#include "formats/bill/period.h"

#include "base/alloc.h"

static time_t month_start(time_t time, int months_on)
{
    struct tm parts;
    gmtime_r(&time, &parts);
    return timegm(
        &(struct tm){.tm_year = parts.tm_year, .tm_mon = parts.tm_mon + months_on, .tm_mday = 1});
}

bool period_parse(const char *text, struct period *period)
{
    static const struct {
        const char *format;
        int hours; /* 0 for a month */
    } forms[] = {{"%Y-%m", 0}, {"%Y-%m-%d", 24}, {"%Y-%m-%dT%H:%MZ", 1}, {"%Y-%m-%dT%H:%M:%SZ", 1}};
    for (size_t f = 0; f < COUNT_OF(forms); f++) {
        struct tm parts = {.tm_mday = 1};
        const char *rest = strptime(text, forms[f].format, &parts);
        if (!rest || *rest)
            continue;
        const int day = parts.tm_mday, year = parts.tm_year + TM_FIRST_YEAR;
        period->start = timegm(&parts); /* which turns 30 February into a day of March */
        period->end = forms[f].hours ? period->start + (time_t)forms[f].hours * HOUR_SECONDS
                                     : month_start(period->start, 1);
        return parts.tm_mday == day && year >= FIRST_YEAR && year <= LAST_YEAR;
    }
    return false;
}

struct period period_whole_months(struct period period)
{
    return (struct period){month_start(period.start, 0), month_start(period.end - 1, 1)};
}
