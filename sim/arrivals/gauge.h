/* A quantity that changes in steps, summed exactly over a window and over each of its slices. */
#pragma once

#include "base/numbers.h"
#include "sim/arrivals/timeline.h"

enum { MAX_SLICES = 200 };

/* It starts as {window}, at zero. */
struct gauge {
    struct window window;
    int128 value, peak;
    uint64_t since_ms;
    size_t slice;
    int128 areas[MAX_SLICES];
};

size_t window_slice_count(struct window window);
/* For the slice past the last, the window's end. */
uint64_t window_slice_begin_ms(struct window window, size_t slice);

/* Time never goes back. Of several values at one moment, only the last counts. */
void gauge_set(struct gauge *gauge, uint64_t now_ms, int128 value);

static inline void gauge_add(struct gauge *gauge, uint64_t now_ms, int128 change)
{
    gauge_set(gauge, now_ms, gauge->value + change);
}

/* The last value holds to the end of the window. Means are asked for after this, and are rounded
 * down. */
void gauge_close(struct gauge *gauge);
int128 gauge_mean(const struct gauge *gauge);
int128 gauge_slice_mean(const struct gauge *gauge, size_t slice);
