/* Values by time, soonest first, where none is ever added before the last one taken. That allows a
 * radix heap, which moves through memory in order: with a million entries a binary heap spends most
 * of a replay waiting for the cache. A zeroed calendar is empty. */
#pragma once

#include "base/vec.h"
#include "core/batch/terms.h"

struct appointment {
    int64_t ms; /* not negative */
    size_t value;
};

struct calendar {
    int64_t taken_ms;
    uint64_t filled; /* a bit for each bucket */
    /* By how many bits are left when those that a time shares with `taken_ms` are dropped. */
    struct calendar_bucket {
        VEC(struct appointment) entries;
        int64_t soonest_ms;
    } buckets[64];
};

void calendar_add(struct calendar *calendar, struct appointment appointment);
/* BATCH_NEVER if it is empty. */
int64_t calendar_soonest_ms(const struct calendar *calendar);
struct appointment calendar_take(struct calendar *calendar);
void calendar_free(struct calendar *calendar);
