/* One node at one moment, and the one test of what may join it. */
#pragma once

#include "base/vec.h"
#include "core/model.h"

typedef VEC(const struct task *) task_list;

/* The machine and the tasks are borrowed. */
struct snapshot {
    const struct machine *machine;
    uint32_t id; /* its position in the caller's own table */
    uint32_t resource_count;
    int64_t weight; /* of the residents */
    task_list residents;
    task_list reserved; /* on their way here: they take room, but do not pay yet */
    int64_t free_milli[MAX_RESOURCES];
};

struct refusal {
    enum {
        REFUSAL_NONE,
        REFUSAL_STATE,
        REFUSAL_NEEDS,
        REFUSAL_SIZE, /* overcommit stretches the sum, not one task */
        REFUSAL_APART,
        REFUSAL_ROOM,
    } kind;
    uint32_t resource;   /* for size and room: the first that falls short, */
    int64_t short_milli; /* and by how much */
};

struct snapshot snapshot_empty(const struct machine *machine, uint32_t id, size_t resource_count);
struct snapshot snapshot_copy(const struct snapshot *node);
void snapshot_free(struct snapshot *node);

/* May the task join this node? Room is tested last, so REFUSAL_ROOM means that nothing else is
 * in the way. */
struct refusal snapshot_admit(const struct snapshot *node, const struct task *task);

/* Why a resident may not stay, in the same order. An overload is held against every resident that
 * demands some of the resource. */
struct refusal snapshot_breach(const struct snapshot *node, const struct task *resident);

/* Another resident that shares an `apart` group with the task, or NULL. */
const struct task *snapshot_rival(const struct snapshot *node, const struct task *task);

/* These two do not ask snapshot_admit, since a start may already break a rule. */
void snapshot_add(struct snapshot *node, const struct task *task);
void snapshot_reserve(struct snapshot *node, const struct task *task);

bool snapshot_hosts(const struct snapshot *node, const struct task *task);
void snapshot_remove(struct snapshot *node, const struct task *task);

static inline bool snapshot_is_empty(const struct snapshot *node)
{
    return node->residents.count == 0 && node->reserved.count == 0;
}

/* A snapshot of each machine, with the tasks that start on it. */
struct snapshot *snapshots_new(const struct cluster *cluster);
/* The same under another placement. */
struct snapshot *snapshots_placed(const struct cluster *cluster, const uint32_t *placement);
void snapshots_destroy(struct snapshot **nodes, size_t count);
