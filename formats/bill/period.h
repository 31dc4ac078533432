/* Spans of the calendar, in UTC. */
#pragma once

#include <stdbool.h>

#include "formats/calendar.h"

struct period {
    time_t start, end; /* the end is not part of it */
};

/* A month (2026-11), a day (2026-11-05), or an hour from a time (2026-11-05T14:00Z, with seconds
 * or without), from 1970 to 8999. */
bool period_parse(const char *text, struct period *period);

/* The calendar months that it touches. */
struct period period_whole_months(struct period period);
