#include "core/jobs/site.h"

#include "core/history.h"
#include "core/weight.h"

struct site site_new(const struct cluster *cluster, const struct graphs *graphs,
                     const uint32_t *placement)
{
    struct site site = {
        .cluster = cluster,
        .graphs = graphs,
        .nodes = snapshots_placed(cluster, placement),
        .loads = alloc_zeroed(graphs->links.count, sizeof *site.loads),
        .homes = alloc_copy(placement, cluster->task_count * sizeof *placement),
        .is_embedded = alloc_zeroed(graphs->jobs.count, sizeof *site.is_embedded),
        .neighbours = alloc_zeroed(cluster->machine_count, sizeof *site.neighbours),
    };
    for (size_t j = 0; j < graphs->jobs.count; j++)
        site.is_embedded[j] = job_load_links(&graphs->jobs.items[j], graphs, placement, site.loads);
    for (uint32_t i = 0; i < graphs->links.count; i++) {
        const struct link *link = &graphs->links.items[i];
        if (graphs_link(graphs, link->to, link->from) < i) /* its opposite has joined them */
            continue;
        vec_push(&site.neighbours[link->from], link->to);
        vec_push(&site.neighbours[link->to], link->from);
    }
    return site;
}

void site_free(struct site *site)
{
    for (size_t n = 0; n < site->cluster->machine_count; n++)
        vec_free(&site->neighbours[n]);
    snapshots_destroy(&site->nodes, site->cluster->machine_count);
    free(site->neighbours);
    free(site->loads);
    free(site->homes);
    free(site->is_embedded);
}

void site_lift(struct site *site, uint32_t job)
{
    const struct job *lifted = &site->graphs->jobs.items[job];
    if (site->is_embedded[job])
        job_unload_links(lifted, site->graphs, site->homes, site->loads);
    VEC_EACH(task, &lifted->tasks)
        if (site->homes[*task] != NO_NODE)
            snapshot_remove(&site->nodes[site->homes[*task]], &site->cluster->tasks[*task]);
}

void site_seat(struct site *site, uint32_t job)
{
    const struct job *seated = &site->graphs->jobs.items[job];
    if (site->is_embedded[job])
        job_load_links(seated, site->graphs, site->homes, site->loads);
    VEC_EACH(task, &seated->tasks)
        if (site->homes[*task] != NO_NODE)
            snapshot_add(&site->nodes[site->homes[*task]], &site->cluster->tasks[*task]);
}

int128 site_job_cost(const struct site *site, uint32_t job)
{
    const struct job *payer = &site->graphs->jobs.items[job];
    int128 cost = 0;
    VEC_EACH(task, &payer->tasks) {
        if (site->homes[*task] == NO_NODE)
            continue;
        const struct snapshot *node = &site->nodes[site->homes[*task]];
        cost += fine_share((struct rate){node->machine->price_micro, node->weight},
                           site->cluster->tasks[*task].weight);
    }
    for (size_t i = 0; i < payer->links.count && site->is_embedded[job]; i++) {
        const struct job_link *link = &payer->links.items[i];
        const uint32_t id =
            graphs_link(site->graphs, site->homes[link->from], site->homes[link->to]);
        cost += fine_share(
            (struct rate){site->graphs->links.items[id].price_micro, site->loads[id].weight},
            job_link_weight(link));
    }
    return cost;
}

int128 site_cost_micro(const struct site *site)
{
    return placement_cost(site->cluster, site->homes) + links_cost_micro(site->graphs, site->loads);
}
