#include "proto/gentleness.h"

void gentleness_apply(struct gentleness change, wire_charter *terms)
{
    if (change.min_stay_ms != GENTLENESS_STAYS)
        terms->min_stay_ms = change.min_stay_ms;
    if (change.moves_per_day != GENTLENESS_STAYS)
        terms->moves_per_day = (uint32_t)change.moves_per_day;
    if (change.replica_gap_ms != GENTLENESS_STAYS)
        terms->replica_gap_ms = change.replica_gap_ms;
}

bool gentleness_is_valid(const wire_charter *terms)
{
    return terms->min_stay_ms <= MAX_MIN_STAY_MS && terms->moves_per_day <= MAX_MOVES_PER_DAY &&
           terms->replica_gap_ms <= MAX_REPLICA_GAP_MS;
}

/* True if so long has yet to pass since then. */
static bool is_within(struct leeway *leeway, uint64_t then_ms, uint64_t length_ms, uint64_t unix_ms)
{
    const uint64_t end_ms = MIN(then_ms, unix_ms) + length_ms;
    if (end_ms > unix_ms)
        leeway->changes_unix_ms = MIN(leeway->changes_unix_ms, end_ms);
    return end_ms > unix_ms;
}

struct leeway copy_leeway(const wire_copy *copy, const wire_charter *terms, uint64_t unix_ms)
{
    struct leeway leeway = {.moves_left = terms->moves_per_day, .changes_unix_ms = UINT64_MAX};
    for (size_t i = copy->n_moved_unix_ms; i-- > 0 && leeway.moves_left;)
        leeway.moves_left -= is_within(&leeway, copy->moved_unix_ms[i], DAY_MS, unix_ms);
    leeway.must_stay = is_within(&leeway, copy->arrived_unix_ms, terms->min_stay_ms, unix_ms) ||
                       (terms->moves_per_day && !leeway.moves_left);
    return leeway;
}

void copy_note_move(struct arena *arena, wire_copy *copy, const wire_charter *terms,
                    uint64_t unix_ms)
{
    const size_t count =
        terms->moves_per_day ? MIN(copy->n_moved_unix_ms + 1, MAX_MOVES_PER_DAY) : 0;
    uint64_t *moved_ms = arena_alloc(arena, count, sizeof *moved_ms);
    size_t kept = 0;
    for (size_t back = count; back-- > 0;) {
        const uint64_t then_ms = back ? copy->moved_unix_ms[copy->n_moved_unix_ms - back] : unix_ms;
        if (then_ms + DAY_MS > unix_ms)
            moved_ms[kept++] = MIN(then_ms, unix_ms);
    }
    copy->moved_unix_ms = moved_ms;
    copy->n_moved_unix_ms = kept;
    copy->arrived_unix_ms = unix_ms;
}

void copy_forget_future(wire_copy *copy, uint64_t unix_ms)
{
    copy->arrived_unix_ms = MIN(copy->arrived_unix_ms, unix_ms);
    for (size_t i = 0; i < copy->n_moved_unix_ms; i++)
        copy->moved_unix_ms[i] = MIN(copy->moved_unix_ms[i], unix_ms);
}

/* A second step in one deal would end a stay of no length. */
static uint32_t steps_allowed(const wire_resident *resident, const wire_charter *terms,
                              bool holds_replicas)
{
    if (resident_is_held(resident, holds_replicas))
        return 0;
    return terms->min_stay_ms ? 1 : terms->moves_per_day ? resident->moves_left : UINT32_MAX;
}

bool proposal_is_gentle(const wire_propose *proposal, struct sighting *const *sightings,
                        const wire_charter *terms, bool holds_replicas)
{
    if (!terms->min_stay_ms && !terms->moves_per_day && !holds_replicas)
        return true;
    struct id_index step_counts = {0};
    for (size_t i = 0; i < proposal->n_steps; i++) {
        const uint32_t known = id_index_get(&step_counts, proposal->steps[i]->copy);
        id_index_put(&step_counts, proposal->steps[i]->copy, known == INDEX_NONE ? 1 : known + 1);
    }
    bool is_gentle = true;
    for (size_t n = 0; n < proposal->n_touches; n++) {
        for (size_t i = 0; i < sightings[n]->wire->n_residents; i++) {
            const wire_resident *resident = sightings[n]->wire->residents[i];
            const uint32_t count = id_index_get(&step_counts, resident->copy);
            is_gentle &=
                count == INDEX_NONE || count <= steps_allowed(resident, terms, holds_replicas);
        }
    }
    id_index_free(&step_counts);
    return is_gentle;
}
