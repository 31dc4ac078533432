/* The range and the form of dates, which are in UTC. */
#pragma once

#include <time.h>

enum { FIRST_YEAR = 1970, LAST_YEAR = 8999, TM_FIRST_YEAR = 1900 };
enum { HOUR_SECONDS = 3600 };

/* 2026-11-05T14:00:00Z. `.text` lasts to the end of the full expression. */
struct time_text {
    char text[24];
};
struct time_text time_text(time_t time);
