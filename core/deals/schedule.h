/* From where tasks are and where a rehearsal wants them, to deals that get them there safely.
 *
 * Forced deals come first: drains and repairs, which need no gain, and then arrivals. Every other
 * deal empties nodes, and saves more than its migrations cost. A task moves only if a deal needs it
 * to, so the end may differ from what was wanted. Every step passes snapshot_admit, and the cluster
 * is valid after any whole deal. */
#pragma once

#include "base/numbers.h"
#include "core/deal.h"

struct schedule_terms {
    uint64_t max_migrations; /* in all, with hops and companions; UINT64_MAX for no limit */
    size_t min_nodes;        /* no deal for gain leaves fewer in use */
    int64_t horizon_micro;   /* as in struct rules; zero leaves only the forced deals */
    /* Optional. Rings of tasks that start apart and must end on one node: for each task, the next
     * of its ring, or itself. */
    const uint32_t *partners;
    bool has_remainder; /* ends with the moves that no deal needs, as repairs */
};

struct scheduled_deal {
    int128 saving_micro; /* an hour; a forced deal's may be negative */
    size_t end;          /* one past its last step */
    uint32_t migrations;
    int32_t nodes_freed; /* less those that it brings into use */
};

/* Why something that was wanted is not in the schedule. */
enum omission {
    OMISSION_NONE,
    OMISSION_NO_ORDER, /* no safe order of steps was found */
    OMISSION_BUDGET,
    OMISSION_NO_GAIN,
    OMISSION_MIN_NODES,
};

struct omitted {
    uint32_t node; /* that was to be emptied or repaired, or to receive a task or a ring */
    enum omission why;
    bool is_forced;
};

struct schedule {
    VEC(struct step) steps;
    VEC(struct scheduled_deal) deals;
    VEC(struct omitted) omitted;
    size_t forced_count; /* the deals before the first for gain */
    size_t needed_count; /* and before the remainder */
    uint64_t migrations;
    uint64_t hops; /* those of the migrations that took a task to spare room */
};

/* `nodes` has a snapshot of each machine, as from snapshots_new and with any reservations; they are
 * left as the schedule ends. `wanted` has each task's final node, or NO_NODE to leave it be. It
 * need not be valid: what cannot be reached is omitted. Time is near linear in the tasks. */
struct schedule schedule_new(const struct cluster *cluster, struct snapshot *nodes,
                             const uint32_t *wanted, const struct schedule_terms *terms);
/* The same for where a rehearsal takes the cluster's tasks from their homes. */
struct rehearsal_terms;
struct schedule schedule_rehearsed(const struct cluster *cluster,
                                   const struct rehearsal_terms *rehearsal,
                                   const struct schedule_terms *terms);
void schedule_free(struct schedule *schedule);

/* Borrows the schedule's steps. */
struct deal schedule_deal(const struct schedule *schedule, size_t position);
