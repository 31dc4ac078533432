#include "host/net/patience.h"

#include "base/numbers.h"

enum {
    SILENT_MS = 5000,
    REFUSING_MS = 250,
    LONGEST_MS = 60000,
    MAX_DOUBLINGS = 8,
    TIMES_THE_SLOWEST = 4,
    /* The memory of a slow answer loses a millisecond in this many. */
    FADING = 4,
    /* One redial a second, after a first sixteen. */
    REDIAL_COST_MS = 1000,
    BURST_MS = 15 * REDIAL_COST_MS,
};

static uint64_t slowest_of_late_ms(const struct redial_pace *pace, uint64_t now_ms)
{
    return pace->slowest_ms - MIN(pace->slowest_ms, (now_ms - pace->slowest_at_ms) / FADING);
}

static uint64_t waited_ms(const struct patience *patience, uint64_t now_ms)
{
    return patience->is_waiting ? now_ms - patience->since_ms : 0;
}

void patience_asked(struct patience *patience, uint64_t now_ms)
{
    if (!patience->is_waiting)
        patience->since_ms = now_ms;
    patience->is_waiting = true;
}

void patience_heard(struct patience *patience, struct redial_pace *pace, uint64_t now_ms)
{
    const uint64_t took_ms = MIN(waited_ms(patience, now_ms), LONGEST_MS / TIMES_THE_SLOWEST);
    if (took_ms > slowest_of_late_ms(pace, now_ms)) {
        pace->slowest_ms = took_ms;
        pace->slowest_at_ms = now_ms;
    }
    *patience = (struct patience){0};
}

bool patience_runs_out(struct patience *patience, struct redial_pace *pace, enum symptom symptom,
                       uint64_t now_ms)
{
    const uint64_t first_ms = symptom == SYMPTOM_SILENT ? SILENT_MS : REFUSING_MS;
    const uint64_t own_ms = MIN(first_ms << MIN(patience->redials, MAX_DOUBLINGS), LONGEST_MS);
    const uint64_t others_ms = TIMES_THE_SLOWEST * slowest_of_late_ms(pace, now_ms);
    if (waited_ms(patience, now_ms) < MAX(own_ms, others_ms) ||
        pace->paid_until_ms > now_ms + BURST_MS)
        return false;
    pace->paid_until_ms = MAX(pace->paid_until_ms, now_ms) + REDIAL_COST_MS;
    *patience = (struct patience){.redials = patience->redials + 1};
    return true;
}
