/* What every safe set of nodes has: once its largest domains have failed, the rest still have the
 * volume for all the tasks that restart, beside their own pinned ones. */
#pragma once

#include "planner/reserve/safety.h"

struct volume {
    const struct safety *safety;
    int128 demand_milli[MAX_RESOURCES];  /* of the wholes that are not pinned */
    int128 (*room_milli)[MAX_RESOURCES]; /* by node: what its pinned wholes leave */
    bool *is_held;                       /* by node: a pinned whole keeps it on */
    int128 *totals;                      /* by domain, to work in */
};

/* Equal for nodes of one kind, in one zone if zones fail. */
static inline uint64_t likeness_of(const struct safety *safety, uint32_t node)
{
    const uint64_t zone = safety->options->domains ? safety_domain(safety, node) : 0;
    return zone << 32 | safety->kinds.of_machine[node];
}

/* For the wholes that have a node in the placement. */
struct volume volume_open(const struct safety *safety, const uint32_t *placement);
void volume_close(struct volume *volume);

bool volume_suffices(struct volume *volume, const bool *kept);

/* The cost of the cheapest set that suffices. Zero if there is none, or too many to try. */
int128 volume_least_cost(struct volume *volume);
