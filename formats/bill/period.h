/* Spans of the calendar, in UTC. */
#pragma once

#include <stdbool.h>
#include <time.h>

enum { HOUR_SECONDS = 3600 };

struct period {
    time_t start, end; /* the end is not part of it */
};

/* A month (2026-11), a day (2026-11-05), or an hour from a time (2026-11-05T14:00Z, with seconds
 * or without), from 1970 to 8999. */
bool period_parse(const char *text, struct period *period);

/* The calendar months that it touches. */
struct period period_whole_months(struct period period);

/* 2026-11-05T14:00:00Z. `.text` lasts to the end of the full expression. */
struct time_text {
    char text[24];
};
struct time_text time_text(time_t time);
