/* An inventory: a cluster, and the names and details that only people care about. */
#pragma once

#include "base/arena.h"
#include "base/error.h"
#include "base/index.h"
#include "base/vec.h"
#include "core/model.h"

/* The tenant of a task that names none. */
#define UNASSIGNED_TENANT "unassigned"

enum { MAX_TAGS_PER_CELL = 256, MAX_REF_BYTES = 4096, NO_MOVE_COST = -1 };

struct node_details {
    const char *zone; /* NULL if it has none */
};

struct task_details {
    uint32_t tenant;         /* a position in tenant_names */
    uint32_t line;           /* in tasks_path, for messages */
    int64_t move_cost_micro; /* or NO_MOVE_COST */
    const char *together;    /* its group, or NULL */
    const char *job;         /* from inventory_enlist, or NULL */
    const char *ref;         /* its platform's id for it, then flags, between spaces; or NULL */
};

/* When a task of a trace is there. */
struct stay {
    int64_t start_ms, end_ms; /* either may be UNTIMED: there already, or for ever */
};

enum { UNTIMED = -1 };

/* It owns all that it points to. A zeroed one is empty. */
struct inventory {
    struct cluster cluster;
    const char *resource_names[MAX_RESOURCES];
    struct node_details *nodes; /* beside cluster.machines */
    struct task_details *tasks; /* beside cluster.tasks */
    struct stay *stays;         /* beside them too, in a trace; else NULL */
    struct machine *listed;     /* as the file has them, once options have changed any; else NULL */
    struct name_index node_names, task_names, tenant_names;
    struct name_index tag_texts; /* of labels and groups alike; a tag is a position here */
    const char *tasks_path;      /* NULL unless it was read from files */
    VEC(const char *) notes;     /* what the reader assumed or left out, for the user */
    struct arena arena;
};

static inline const char *inventory_node_name(const struct inventory *inventory, size_t node)
{
    return inventory->node_names.names.items[node];
}

static inline const char *inventory_task_name(const struct inventory *inventory, size_t task)
{
    return inventory->task_names.names.items[task];
}

static inline size_t inventory_tenant_count(const struct inventory *inventory)
{
    return inventory->tenant_names.names.count;
}

static inline const char *inventory_tenant_name(const struct inventory *inventory, size_t tenant)
{
    return inventory->tenant_names.names.items[tenant];
}

static inline const char *inventory_tag_text(const struct inventory *inventory, uint64_t tag)
{
    return inventory->tag_texts.names.items[tag];
}

static inline const struct machine *inventory_listed(const struct inventory *inventory, size_t node)
{
    return inventory->listed ? &inventory->listed[node] : &inventory->cluster.machines[node];
}

/* To call before a machine is changed, so that results still show it as it was listed. */
void inventory_keep_listed(struct inventory *inventory);

/* As --drain does: the node must end empty, though it is still listed as it was. */
void inventory_drain(struct inventory *inventory, uint32_t node);

/* Sets what each task costs to move: its `move_cost`, or else this. */
void inventory_price_moves(struct inventory *inventory, int64_t usual_micro);

void inventory_free(struct inventory *inventory);

/* Building one: reserve room once, then add that many nodes and tasks at most. Texts are copied.
 * The two that add return false if the name is taken. */
void inventory_reserve(struct inventory *inventory, size_t node_count, size_t task_count);
bool inventory_add_node(struct inventory *inventory, const char *name,
                        const struct machine *machine, struct node_details details);
bool inventory_add_task(struct inventory *inventory, const char *name, const struct task *task,
                        uint32_t home, struct task_details details);
uint32_t inventory_tenant(struct inventory *inventory, const char *name);
uint64_t inventory_tag(struct inventory *inventory, const char *text);

/* Deals the unassigned tasks out in turn to `unassigned-1` ... `unassigned-COUNT`, and a job
 * whole. Every tenant that is left has a task. */
void inventory_deal_tenants(struct inventory *inventory, size_t count);

struct inventory_source {
    const char *nodes_path, *tasks_path; /* the second is NULL for no tasks */
    const char *resources; /* names separated by commas; NULL for every numeric column of nodes */
    const char *overcommit, *reserve, *max_fill; /* as the options of those names, or NULL */
    bool keeps_oversized; /* a task that is larger than every node is not an error */
    bool is_trace;        /* the tasks have `start` and `end`; `node` is ignored */
};

/* Reads into a zeroed inventory, which is to be freed either way. Tasks are not yet weighed. */
bool inventory_read(struct inventory *inventory, const struct inventory_source *source,
                    struct error *error);

/* The same with no nodes, into one that has only its resources. The column `node` is ignored. */
bool inventory_read_tasks(struct inventory *inventory, const char *path, struct error *error);

/* Would the reader take the text for an empty cell, or for the name of a row of totals? */
bool inventory_reserves(const char *text);

/* The last steps of inventory_read. The first refuses a task that is larger than every node, and a
 * node that is loaded more than MAX_OVERLOAD times over, and notes a resource whose units look
 * mismatched. The second sets cluster.together. */
bool inventory_check_amounts(struct inventory *inventory, bool keeps_oversized,
                             struct error *error);
bool inventory_link_groups(struct inventory *inventory, struct error *error);

/* Writes nodes.csv and tasks.csv into a folder that exists, with each task on its node in `homes`.
 * The nodes marked in `released`, which may be NULL, are written as off. */
bool inventory_write(const struct inventory *inventory, const uint32_t *homes, const bool *released,
                     const char *folder, struct error *error);

/* The same as the inventory stands, into a user's folder: both files or neither. */
bool inventory_save(const struct inventory *inventory, const char *folder, struct error *error);
