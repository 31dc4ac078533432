/* The charter's limits on how often a task moves for gain. docs/moves.md tells the story. */
#pragma once

#include "proto/sighting.h"

enum { MAX_MOVES_PER_DAY = 100, MAX_REPLICA_GAP_MS = 5 * 60 * 1000 };
#define DAY_MS UINT64_C(86400000)
#define MAX_MIN_STAY_MS (365 * DAY_MS)

/* Zero turns each off. */
struct gentleness {
    uint64_t min_stay_ms, moves_per_day, replica_gap_ms;
};

/* In a change, for what stays as it is. */
#define GENTLENESS_STAYS UINT64_MAX

#define USUAL_GENTLENESS ((struct gentleness){UINT64_C(10) * 60 * 1000, 6, 5000})

void gentleness_apply(struct gentleness change, wire_charter *terms);
bool gentleness_is_valid(const wire_charter *terms);

/* What a copy's history allows at one moment. */
struct leeway {
    bool must_stay;
    uint32_t moves_left;      /* zero if there is no cap */
    uint64_t changes_unix_ms; /* when it next grows; UINT64_MAX for never */
};
struct leeway copy_leeway(const wire_copy *copy, const wire_charter *terms, uint64_t unix_ms);

/* Adds a move that has just ended to its history. */
void copy_note_move(struct arena *arena, wire_copy *copy, const wire_charter *terms,
                    uint64_t unix_ms);

/* A time in its history that is yet to come was read from a wrong clock, and becomes now. */
void copy_forget_future(wire_copy *copy, uint64_t unix_ms);

static inline bool resident_is_held(const wire_resident *resident, bool holds_replicas)
{
    return resident->must_stay || (holds_replicas && resident->service);
}

/* May each task take as many steps as the proposal gives it? The sightings are beside its touches.
 * With `holds_replicas`, no replica of a service may take any. */
bool proposal_is_gentle(const wire_propose *proposal, struct sighting *const *sightings,
                        const wire_charter *terms, bool holds_replicas);
