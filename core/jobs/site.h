/* The nodes and links of a game of jobs, with all that is on them. */
#pragma once

#include "core/jobs/graphs.h"
#include "core/snapshot.h"

typedef VEC(uint32_t) id_list;

struct site {
    const struct cluster *cluster;
    const struct graphs *graphs;
    struct snapshot *nodes;
    struct link_load *loads;
    uint32_t *homes;
    /* For each job: all its tasks have nodes, and all its links are carried. Only then do its
     * links take room. */
    bool *is_embedded;
    id_list *neighbours; /* of each node, whichever way their links point */
};

/* Where links are short of room, the earlier job has it. */
struct site site_new(const struct cluster *cluster, const struct graphs *graphs,
                     const uint32_t *placement);
void site_free(struct site *site);

/* Takes a job off its nodes and links, and puts it back. Meanwhile `homes` says where it was. */
void site_lift(struct site *site, uint32_t job);
void site_seat(struct site *site, uint32_t job);

/* What the job pays for nodes and links together, as a fine_share. */
int128 site_job_cost(const struct site *site, uint32_t job);

/* The prices of the nodes and links in use. */
int128 site_cost_micro(const struct site *site);
