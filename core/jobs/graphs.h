/* What the parallel and general games add to a cluster: jobs, and links.
 *
 * A job is several tasks on distinct nodes, which its `apart` group sees to. Each of its links must
 * lie on the one hosting link that joins the two tasks' nodes; nothing is routed. */
#pragma once

#include "base/index.h"
#include "base/numbers.h"
#include "base/vec.h"
#include "core/model.h"

/* Of a game in which jobs move whole. */
enum {
    JOB_GAME_MAX_NODES = 10000,
    JOB_GAME_MAX_TASKS = 10000,
    JOB_GAME_MAX_JOB_TASKS = 256,
    MAX_LINKS = 100000, /* of the hosting graph; and of all jobs together */
};

#define NO_LINK INDEX_NONE

struct link {
    uint32_t from, to; /* nodes */
    bool is_directed;  /* otherwise both ways share its capacity */
    int64_t capacity_milli;
    int64_t price_micro; /* an hour, while it is in use */
};

struct job_link {
    uint32_t from, to; /* tasks */
    int64_t demand_milli;
};

struct job {
    VEC(uint32_t) tasks;
    VEC(struct job_link) links;
};

/* A zeroed one is empty. */
struct graphs {
    VEC(struct link) links;
    struct id_index link_by_ends;
    VEC(struct job) jobs; /* a task that names no job is one by itself */
    uint32_t *job_of_task;
};

static inline uint64_t link_key(uint32_t from, uint32_t to)
{
    return (uint64_t)from << 32 | to;
}

/* The link that carries from one node to the other, or NO_LINK. */
static inline uint32_t graphs_link(const struct graphs *graphs, uint32_t from, uint32_t to)
{
    return id_index_get(&graphs->link_by_ends, link_key(from, to));
}

/* Returns NO_LINK, or else adds nothing and returns the link that already does its work. */
uint32_t graphs_add_link(struct graphs *graphs, struct link link);

void graphs_free(struct graphs *graphs);

/* Whether any two of the job's tasks could trade places unnoticed, links aside. */
bool job_is_uniform(const struct job *job, const struct cluster *cluster);

/* What the job links on one hosting link add up to. They split its price by weight. */
struct link_load {
    int64_t demand_milli, weight;
};

/* A link that demands nothing still pays. */
static inline int64_t job_link_weight(const struct job_link *link)
{
    return MAX(link->demand_milli, 1);
}

/* `loads` is beside the hosting links. Adds the job's links to it under this placement, or adds
 * nothing and returns false if a task has no node or a link is not carried. */
bool job_load_links(const struct job *job, const struct graphs *graphs, const uint32_t *placement,
                    struct link_load *loads);
void job_unload_links(const struct job *job, const struct graphs *graphs, const uint32_t *placement,
                      struct link_load *loads);

/* The prices of the links in use. */
int128 links_cost_micro(const struct graphs *graphs, const struct link_load *loads);
