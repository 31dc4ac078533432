/* A moment, as people type it. */
#pragma once

#include <stdbool.h>
#include <time.h>

/* The start of a month (2026-11) or a day (2026-11-05, 2026/11/5), or a time on that day after a T
 * or a space: 14:00, 14:00:30 or 14:00:30.25, of which the fraction is dropped. It is in UTC,
 * unless an offset follows the time: +01:00, -0500, +01. Or now, today, yesterday, or so many
 * minutes, hours, days or weeks ago: "90 min ago", "7d". The year is from 1970 to 8999. */
bool moment_parse(const char *text, time_t now, time_t *moment);
