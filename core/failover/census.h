/* A question's nodes and tasks, in an order that depends on what they are and not on how they were
 * listed. Every later step goes by this order, so even a budget runs out at the same point. */
#pragma once

#include "base/arena.h"
#include "base/numbers.h"
#include "core/failover/failover.h"

typedef VEC(uint32_t) position_list;

/* Makes resources comparable: an amount times its factor is a share of the cluster's free room. */
struct yardstick {
    size_t resource_count;
    int64_t factor[MAX_RESOURCES]; /* zero if no task demands the resource */
};

/* The sum of the shares. It stays under 2^100 for all of a cluster's tasks together. */
static inline int128 volume_of(const struct yardstick *yardstick, const int64_t *amount_milli)
{
    int128 volume = 0;
    for (size_t r = 0; r < yardstick->resource_count; r++)
        volume += (int128)amount_milli[r] * yardstick->factor[r];
    return volume;
}

/* What restarts as one: a task, or the bundle of a `together` group. */
struct unit {
    int128 volume;
    const struct task *task;
    uint64_t likeness;               /* a hash of all that admission looks at */
    uint32_t site, domain, resident; /* the last is a position in its node's list */
    uint32_t rival_count; /* no fewer than the other tasks that share an `apart` group with it */
};

struct site {
    int128 volume; /* of its room; -1 if it gives none */
    const struct snapshot *node;
    uint64_t likeness, domain_likeness;
    uint32_t position; /* in the question */
    uint32_t domain;   /* numbered in the order of the sites */
};

struct census {
    const struct failover_question *question;
    struct yardstick yardstick;
    int64_t grain_milli[MAX_RESOURCES]; /* every demand is a multiple of it */
    struct site *sites;                 /* roomiest first */
    struct unit *units;                 /* largest first, with equal ones side by side */
    size_t site_count, unit_count, domain_count;
    struct arena arena;
};

void census_take(struct census *census, const struct failover_question *question);
void census_free(struct census *census);

/* No site past this many admits a task of this volume. */
size_t census_reach(const struct census *census, int128 volume);

/* Appends the residents that the unit stands for. */
void census_list_members(const struct census *census, const struct unit *unit, task_list *members);

/* A copy to try restarts on, which admits what the site does. Its residents are only those that are
 * added to it. */
struct snapshot site_room(const struct site *site);

/* What a node's limit on one task is held against. */
static inline const int64_t *task_largest_milli(const struct task *task)
{
    return task->largest_milli ? task->largest_milli : task->demand_milli;
}

/* Whether the second could always take the place of the first. */
bool task_covers(const struct task *first, const struct task *second, size_t resource_count);

static inline bool tasks_alike(const struct task *one, const struct task *other,
                               size_t resource_count)
{
    return task_covers(one, other, resource_count) && task_covers(other, one, resource_count);
}

struct burden {
    int128 amount;
    uint32_t domain;
};

/* Largest first, and among equals in the order of the domains. */
void burdens_sort(struct burden *burdens, size_t count);
