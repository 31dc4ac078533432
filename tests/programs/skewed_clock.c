/* For LD_PRELOAD: sets one process's calendar off by CLOCK_SKEW_SECONDS. */
#include <stdlib.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

/* NOLINTNEXTLINE(readability-inconsistent-declaration-parameter-name): libc's are reserved */
int clock_gettime(clockid_t clock, struct timespec *now)
{
    const char *skew = clock == CLOCK_REALTIME ? getenv("CLOCK_SKEW_SECONDS") : NULL;
    const int result = (int)syscall(SYS_clock_gettime, clock, now);
    if (result == 0 && skew)
        now->tv_sec += strtol(skew, NULL, 10);
    return result;
}
