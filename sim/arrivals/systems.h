/* The two systems of Stolyar and Zhong, with a timeline's tasks as the mix. All of them arrive at
 * time zero, in random order, and each stays for an exponential time. */
#pragma once

#include "sim/arrivals/timeline.h"

enum system_kind {
    SYSTEM_CLOSED, /* a task that leaves arrives again at once */
    SYSTEM_OPEN,   /* copies arrive in a Poisson flow, which keeps the mean number the same */
};

/* NULL past the last, so that it lists them too. */
const char *system_name(size_t kind);

/* The most that the tasks times the duration over the lifetime may come to. */
enum { MAX_SYSTEM_ARRIVALS = 50000000 };

struct system {
    enum system_kind kind;
    uint64_t lifetime_ms, duration_ms; /* the first is a mean */
    uint64_t seed;
};

/* The timeline has just been opened, and has a task. */
void system_generate(const struct system *system, struct timeline *timeline);
