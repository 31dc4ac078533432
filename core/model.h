/* Tasks and machines. Quantities are thousandths, and money is millionths. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { MAX_RESOURCES = 16, MAX_NODES = 1000000, MAX_TASKS = 10000000 };

#define MAX_QUANTITY_MILLI (INT64_C(1000) << 50) /* 1 Pi */
#define MAX_PRICE_MICRO INT64_C(1000000000000000)

#define NO_NODE UINT32_MAX
#define NO_TASK UINT32_MAX

static inline bool amounts_fit(const int64_t *demand_milli, const int64_t *room_milli,
                               size_t resource_count)
{
    for (size_t r = 0; r < resource_count; r++)
        if (demand_milli[r] > room_milli[r])
            return false;
    return true;
}
/* Labels and groups, as numbers: equal texts get equal tags. Sets are small and unordered. */
struct tags {
    const uint64_t *items;
    size_t count;
};

bool tags_contain(struct tags tags, uint64_t tag);
bool tags_overlap(struct tags first, struct tags second);
bool tags_cover(struct tags offered, struct tags wanted);

static inline bool tags_equal(struct tags first, struct tags second)
{
    return tags_cover(first, second) && tags_cover(second, first);
}

struct task {
    int64_t weight;               /* from weight_of; always positive */
    uint32_t id;                  /* its position in the caller's own table */
    bool pinned;                  /* it never moves */
    uint16_t companions;          /* other tasks that it stands for, which move when it does */
    int64_t move_cost_micro;      /* of moving it once, with its companions */
    struct tags apart;            /* groups that never share a node */
    struct tags needs;            /* labels that its node must have */
    const int64_t *largest_milli; /* with companions, the most that any one demands; else NULL */
    int64_t demand_milli[MAX_RESOURCES];
};

/* The values are those of the wire format. */
enum node_state {
    NODE_ON,
    NODE_CORDONED, /* takes no more tasks */
    NODE_DRAINING, /* and must end empty */
    NODE_OFF,
};

const char *node_state_name(enum node_state state);

static inline bool node_must_empty(enum node_state state)
{
    return state == NODE_DRAINING || state == NODE_OFF;
}

/* What a node is, whatever it hosts. */
struct machine {
    int64_t price_micro; /* an hour, while it is in use */
    enum node_state state;
    struct tags labels;
    const int64_t *task_limit_milli; /* if it is overcommitted, what one task may take; else NULL */
    int64_t capacity_milli[MAX_RESOURCES];
};

/* The most that one task may demand of it. */
static inline int64_t machine_task_limit(const struct machine *machine, size_t resource)
{
    return (machine->task_limit_milli ? machine->task_limit_milli
                                      : machine->capacity_milli)[resource];
}

/* Whether the first has all the capacity and labels of the second. */
bool machine_covers(const struct machine *first, const struct machine *second,
                    size_t resource_count);

/* A task's place in its `together` group, which may be itself alone. */
struct membership {
    uint32_t first, next; /* in order of id, up to NO_TASK */
};

/* A whole pool and where its tasks start. Everything is borrowed. */
struct cluster {
    size_t resource_count;
    struct machine *machines;
    size_t machine_count;
    struct task *tasks; /* tasks[i].id is i */
    size_t task_count;
    uint32_t *homes; /* for each task, its machine or NO_NODE */
    /* For each task, or NULL if none has a group. Searches see groups as bundles, and ignore it. */
    struct membership *together;
};

/* True for one task of each group, and for each task that has none. */
static inline bool cluster_leads_group(const struct cluster *cluster, uint32_t task)
{
    return !cluster->together || cluster->together[task].first == task;
}

static inline bool cluster_has_companions(const struct cluster *cluster, uint32_t task)
{
    return cluster->together && cluster->together[cluster->together[task].first].next != NO_TASK;
}
