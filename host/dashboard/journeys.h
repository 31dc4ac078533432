/* Moves, worked out from where the nodes' snapshots show each task. Snapshots come at different
 * times, so a task that is moving may show on two nodes, or on none. A zeroed one is ready. */
#pragma once

#include "base/text.h"
#include "host/dashboard/mirror.h"

enum { JOURNEYS_KEPT = 100 };

struct journey {
    uint64_t time_ms;
    member_id tenant, from, to; /* `from` is zero for an arrival */
    char task[MAX_NAME_BYTES + 1];
};

struct whereabouts {
    uint64_t copy;
    member_id node;
    uint64_t look;    /* the last at which that node showed it */
    uint64_t lost_ms; /* when no node did any more; else zero */
};

struct journeys {
    struct journey latest[JOURNEYS_KEPT]; /* a ring: journey k is at k modulo its length */
    uint64_t count;
    VEC(struct whereabouts) tasks;
    struct id_index positions; /* by copy */
    uint64_t looks;
    bool has_doubles;
    uint64_t last_loss_ms;
};

/* After each change of the mirror. */
void journeys_follow(struct journeys *journeys, const struct mirror *mirror, uint64_t now_ms);
void journeys_free(struct journeys *journeys);

/* Does each task show once, with none that may be between two snapshots? */
bool journeys_are_settled(const struct journeys *journeys, uint64_t now_ms);
