/* A course: deals, the nodes that are kept after them, and how good that is. */
#pragma once

#include "planner/reserve/safety.h"

struct course {
    struct schedule schedule; /* of the pieces */
    uint32_t *placement;      /* of the wholes, which the schedule heads for */
    uint32_t *homes;          /* where the tasks end */
    size_t fault_count;       /* tasks that end with no node, or break a rule */
    int128 move_cost_micro;
    bool *kept; /* NULL until it is known to be safe */
    int128 cost_micro;
};

/* Every move that can be made towards the placement. Emptying a node that is `paid_for`, which may
 * be NULL, saves nothing, and so is left to the remainder. */
struct course course_towards(const struct safety *safety, const uint32_t *placement,
                             const bool *paid_for);

/* A course of the first deals alone. */
struct course course_prefix(const struct safety *safety, const struct course *course,
                            size_t deal_count);
void course_free(struct course *course);

/* Takes over `kept`, which is safe, and adds what min_nodes asks for. */
void course_keep(const struct safety *safety, struct course *course, bool *kept);

/* In order: fewer faults, safe, cheaper over the horizon with its migrations, fewer of those. */
bool course_beats(const struct safety *safety, const struct course *first,
                  const struct course *second);

/* Carries out a deal on `homes`, or takes it back. */
void course_apply(const struct safety *safety, const struct course *course, size_t deal,
                  uint32_t *homes);
void course_undo(const struct safety *safety, const struct course *course, size_t deal,
                 uint32_t *homes);

/* Restates the deals' savings, now that spares are paid for throughout. A deal that only empties
 * spares becomes a repair. */
void course_settle(const struct safety *safety, struct course *course);
