#include "sim/protocol/coverage.h"

static const enum counter recoveries[] = {
    COUNTER_SUBMITS_REPEATED,       COUNTER_BATCHES_REPEATED,
    COUNTER_ADVICE_REFUSED,         COUNTER_ADVISERS_REPLACED,
    COUNTER_PLACED_WITHOUT_ADVICE,  COUNTER_TOKENS_KEPT,
    COUNTER_DEALS_RESUMED,          COUNTER_DEALS_BROKEN,
    COUNTER_LOCKS_DISOWNED,         COUNTER_LOCKS_LAPSED,
    COUNTER_ATTEMPTS_ABANDONED,     COUNTER_RESERVATIONS_ASKED_AFTER,
    COUNTER_RESERVATIONS_ABANDONED, COUNTER_RESERVATIONS_FENCED,
    COUNTER_RESERVATIONS_RETIRED,   COUNTER_COMMITS_REPEATED,
    COUNTER_COMMITS_UNMATCHED,      COUNTER_GIFTS_FENCED,
    COUNTER_DRAIN_HANDOVERS,        COUNTER_CANCELS,
    COUNTER_COPIES_RETIRED,         COUNTER_GENERATIONS_RAISED,
    COUNTER_SILENT_NODES_SKIPPED,   COUNTER_CHARTERS_ADOPTED,
    COUNTER_ADVERTS_ADOPTED,        COUNTER_NEIGHBOURS_REPLACED,
    COUNTER_REFUSED_STALE,          COUNTER_REFUSED_RATE,
    COUNTER_REFUSED_DISK,           COUNTER_REFUSED_REMOVED,
    COUNTER_REFUSED_MOVES,          COUNTER_TURNS_YIELDED,
};

void coverage_add(struct coverage *coverage, const struct simulation *run)
{
    coverage->runs++;
    coverage->failures += *run->violation != '\0';
    coverage->events += run->events;
    coverage->seconds += run->history.seconds;
    for (size_t i = 0; i < FAULT_COUNT; i++)
        coverage->faults[i] += run->faults[i];
    for (size_t i = 0; i < COUNTER_COUNT; i++)
        coverage->counters[i] += run->counters[i];
}

size_t coverage_count(void)
{
    return FAULT_COUNT + COUNT_OF(recoveries);
}

struct reach coverage_at(const struct coverage *coverage, size_t position)
{
    if (position < FAULT_COUNT)
        return (struct reach){fault_names[position], true, coverage->faults[position]};
    const enum counter counter = recoveries[position - FAULT_COUNT];
    return (struct reach){counter_names[counter], false, coverage->counters[counter]};
}
