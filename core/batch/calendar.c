#include "core/batch/calendar.h"

#include <assert.h>

void calendar_add(struct calendar *calendar, struct appointment appointment)
{
    assert(appointment.ms >= calendar->taken_ms);
    const uint64_t difference = (uint64_t)(appointment.ms ^ calendar->taken_ms);
    const int position = difference ? 64 - __builtin_clzll(difference) : 0;
    struct calendar_bucket *bucket = &calendar->buckets[position];
    if (bucket->entries.count == 0 || appointment.ms < bucket->soonest_ms)
        bucket->soonest_ms = appointment.ms;
    vec_push(&bucket->entries, appointment);
    calendar->filled |= UINT64_C(1) << position;
}

int64_t calendar_soonest_ms(const struct calendar *calendar)
{
    return calendar->filled ? calendar->buckets[__builtin_ctzll(calendar->filled)].soonest_ms
                            : BATCH_NEVER;
}

/* Each entry of the first bucket goes to a lower one, and the soonest to the lowest. */
static void advance(struct calendar *calendar)
{
    struct calendar_bucket *bucket = &calendar->buckets[__builtin_ctzll(calendar->filled)];
    calendar->filled &= calendar->filled - 1;
    calendar->taken_ms = bucket->soonest_ms;
    for (size_t i = 0; i < bucket->entries.count; i++)
        calendar_add(calendar, bucket->entries.items[i]);
    bucket->entries.count = 0;
}

struct appointment calendar_take(struct calendar *calendar)
{
    assert(calendar->filled);
    struct calendar_bucket *due = &calendar->buckets[0];
    if (due->entries.count == 0)
        advance(calendar);
    if (due->entries.count == 1)
        calendar->filled &= ~UINT64_C(1);
    return due->entries.items[--due->entries.count];
}

void calendar_free(struct calendar *calendar)
{
    for (size_t i = 0; i < COUNT_OF(calendar->buckets); i++)
        vec_free(&calendar->buckets[i].entries);
}
