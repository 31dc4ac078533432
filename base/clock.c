#include "base/clock.h"

#include <time.h>

double clock_now_seconds(void)
{
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + (double)now.tv_nsec * 1e-9;
}

uint64_t clock_now_ms(void)
{
    return (uint64_t)(clock_now_seconds() * 1000);
}

uint64_t clock_unix_us(void)
{
    struct timespec now;
    clock_gettime(CLOCK_REALTIME, &now);
    return now.tv_sec < 0 ? 0 : (uint64_t)now.tv_sec * 1000000 + (uint64_t)now.tv_nsec / 1000;
}

uint64_t clock_unix_ms(void)
{
    return clock_unix_us() / 1000;
}

void clock_sleep_ms(uint64_t duration_ms)
{
    const struct timespec duration = {(time_t)(duration_ms / 1000),
                                      (long)(duration_ms % 1000) * 1000000};
    nanosleep(&duration, NULL);
}
