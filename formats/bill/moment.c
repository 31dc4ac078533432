#include "formats/bill/moment.h"

#include <ctype.h>
#include <string.h>
#include <strings.h>

#include "base/alloc.h"
#include "formats/calendar.h"

enum { MINUTE = 60, HOUR = 60 * MINUTE, DAY = 24 * HOUR, WEEK = 7 * DAY };

/* Each of these moves `*at` past what it finds, and nowhere if it finds nothing. */

static bool take_any(const char **at, const char *characters)
{
    const bool is_found = **at && strchr(characters, **at);
    *at += is_found;
    return is_found;
}

static void skip_spaces(const char **at)
{
    *at += strspn(*at, " \t");
}

static bool take_word(const char **at, const char *word)
{
    const size_t length = strlen(word);
    const bool is_found =
        strncasecmp(*at, word, length) == 0 && !isalpha((unsigned char)(*at)[length]);
    *at += is_found ? length : 0;
    return is_found;
}

static bool take_number(const char **at, int most_digits, int most, int *number)
{
    int digits = 0;
    for (*number = 0; digits < most_digits && isdigit((unsigned char)(*at)[digits]); digits++)
        *number = 10 * *number + ((*at)[digits] - '0');
    *at += digits;
    return digits > 0 && *number <= most;
}

static bool take_offset(const char **at, int *seconds)
{
    skip_spaces(at);
    if (take_word(at, "Z") || take_word(at, "UTC") || take_word(at, "GMT"))
        return true;
    const int sign = **at == '-' ? -1 : 1;
    int hours = 0, minutes = 0;
    if (!take_any(at, "+-"))
        return true;
    if (!take_number(at, 2, 23, &hours) ||
        ((take_any(at, ":") || isdigit((unsigned char)**at)) && !take_number(at, 2, 59, &minutes)))
        return false;
    *seconds = sign * (hours * HOUR + minutes * MINUTE);
    return true;
}

/* Seconds from that day's midnight in UTC. */
static bool take_time_of_day(const char **at, int *seconds)
{
    int hour, minute, second = 0, offset = 0;
    if (!take_number(at, 2, 24, &hour) || !take_any(at, ":") || !take_number(at, 2, 59, &minute) ||
        (take_any(at, ":") && !take_number(at, 2, 59, &second)))
        return false;
    if (take_any(at, ".,"))
        *at += strspn(*at, "0123456789");
    *seconds = hour * HOUR + minute * MINUTE + second;
    if (*seconds > DAY || !take_offset(at, &offset))
        return false;
    *seconds -= offset;
    return true;
}

static bool take_date(const char **at, time_t *moment)
{
    int year, month, day = 1, seconds = 0;
    if (!take_number(at, 4, LAST_YEAR, &year) || year < FIRST_YEAR || !take_any(at, "-/") ||
        !take_number(at, 2, 12, &month) || month == 0)
        return false;
    if (take_any(at, "-/")) {
        if (!take_number(at, 2, 31, &day))
            return false;
        const bool has_mark = take_any(at, "Tt");
        skip_spaces(at);
        if ((has_mark || **at) && !take_time_of_day(at, &seconds))
            return false;
    }
    struct tm parts = {.tm_year = year - TM_FIRST_YEAR, .tm_mon = month - 1, .tm_mday = day};
    *moment = timegm(&parts) + seconds; /* which turns 30 February into a day of March */
    return parts.tm_mday == day;
}

static bool take_age(const char **at, time_t now, time_t *moment)
{
    static const struct {
        const char *name;
        int seconds;
    } units[] = {{"min", MINUTE}, {"minute", MINUTE}, {"minutes", MINUTE}, {"h", HOUR},
                 {"hour", HOUR},  {"hours", HOUR},    {"d", DAY},          {"day", DAY},
                 {"days", DAY},   {"w", WEEK},        {"week", WEEK},      {"weeks", WEEK}};
    int count;
    if (!take_number(at, 6, 999999, &count))
        return false;
    skip_spaces(at);
    for (size_t i = 0; i < COUNT_OF(units); i++) {
        if (!take_word(at, units[i].name))
            continue;
        skip_spaces(at);
        take_word(at, "ago");
        *moment = now - (time_t)count * units[i].seconds;
        return true;
    }
    return false;
}

bool moment_parse(const char *text, time_t now, time_t *moment)
{
    skip_spaces(&text);
    const char *at = text;
    if (take_word(&at, "now")) {
        *moment = now;
    } else if (take_word(&at, "today")) {
        *moment = now - now % DAY;
    } else if (take_word(&at, "yesterday")) {
        *moment = now - now % DAY - DAY;
    } else if (!take_date(&at, moment)) {
        at = text;
        if (!take_age(&at, now, moment))
            return false;
    }
    skip_spaces(&at);
    return !*at && *moment >= 0;
}
