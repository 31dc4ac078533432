#include "sim/arrivals/gauge.h"

size_t window_slice_count(struct window window)
{
    return MIN(window.end_ms - window.begin_ms, MAX_SLICES);
}

uint64_t window_slice_begin_ms(struct window window, size_t slice)
{
    return window.begin_ms + (window.end_ms - window.begin_ms) * slice / window_slice_count(window);
}

void gauge_set(struct gauge *gauge, uint64_t now_ms, int128 value)
{
    gauge->since_ms = MAX(gauge->since_ms, gauge->window.begin_ms);
    while (gauge->since_ms < MIN(now_ms, gauge->window.end_ms)) {
        const uint64_t slice_end_ms = window_slice_begin_ms(gauge->window, gauge->slice + 1);
        const uint64_t until_ms = MIN(now_ms, slice_end_ms);
        gauge->areas[gauge->slice] += gauge->value * (until_ms - gauge->since_ms);
        gauge->peak = MAX(gauge->peak, gauge->value);
        gauge->slice += until_ms == slice_end_ms;
        gauge->since_ms = until_ms;
    }
    gauge->value = value;
}

void gauge_close(struct gauge *gauge)
{
    gauge_set(gauge, gauge->window.end_ms, gauge->value);
}

int128 gauge_mean(const struct gauge *gauge)
{
    int128 area = 0;
    for (size_t slice = 0; slice < MAX_SLICES; slice++)
        area += gauge->areas[slice];
    return area / (gauge->window.end_ms - gauge->window.begin_ms);
}

int128 gauge_slice_mean(const struct gauge *gauge, size_t slice)
{
    return gauge->areas[slice] / (window_slice_begin_ms(gauge->window, slice + 1) -
                                  window_slice_begin_ms(gauge->window, slice));
}
