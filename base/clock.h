/* The clock, for drivers. Algorithms and roles are told the time, and never ask. */
#pragma once

#include <stdint.h>

/* Both count from an arbitrary start, and never go back. */
uint64_t clock_now_ms(void);
double clock_now_seconds(void);

/* The calendar's time, since 1970. It may jump either way. */
uint64_t clock_unix_ms(void);
uint64_t clock_unix_us(void);

void clock_sleep_ms(uint64_t duration_ms);
