#include "core/jobs/graphs.h"

uint32_t graphs_add_link(struct graphs *graphs, struct link link)
{
    uint32_t rival = graphs_link(graphs, link.from, link.to);
    if (rival == NO_LINK && !link.is_directed)
        rival = graphs_link(graphs, link.to, link.from);
    if (rival != NO_LINK)
        return rival;
    const uint32_t id = (uint32_t)graphs->links.count;
    id_index_put(&graphs->link_by_ends, link_key(link.from, link.to), id);
    if (!link.is_directed)
        id_index_put(&graphs->link_by_ends, link_key(link.to, link.from), id);
    vec_push(&graphs->links, link);
    return NO_LINK;
}

void graphs_free(struct graphs *graphs)
{
    VEC_EACH(job, &graphs->jobs) {
        vec_free(&job->tasks);
        vec_free(&job->links);
    }
    vec_free(&graphs->jobs);
    vec_free(&graphs->links);
    id_index_free(&graphs->link_by_ends);
    free(graphs->job_of_task);
    graphs->job_of_task = NULL;
}

bool job_is_uniform(const struct job *job, const struct cluster *cluster)
{
    const struct task *first = &cluster->tasks[job->tasks.items[0]];
    VEC_EACH(id, &job->tasks) {
        const struct task *task = &cluster->tasks[*id];
        if (memcmp(task->demand_milli, first->demand_milli, sizeof task->demand_milli) != 0 ||
            !tags_equal(task->needs, first->needs) || !tags_equal(task->apart, first->apart))
            return false;
    }
    return true;
}

static uint32_t carrier(const struct graphs *graphs, const uint32_t *placement,
                        const struct job_link *link)
{
    return graphs_link(graphs, placement[link->from], placement[link->to]);
}

static void unload_first(const struct job *job, size_t count, const struct graphs *graphs,
                         const uint32_t *placement, struct link_load *loads)
{
    for (size_t i = 0; i < count; i++) {
        const struct job_link *link = &job->links.items[i];
        struct link_load *load = &loads[carrier(graphs, placement, link)];
        load->demand_milli -= link->demand_milli;
        load->weight -= job_link_weight(link);
    }
}

bool job_load_links(const struct job *job, const struct graphs *graphs, const uint32_t *placement,
                    struct link_load *loads)
{
    VEC_EACH(task, &job->tasks)
        if (placement[*task] == NO_NODE)
            return false;
    for (size_t i = 0; i < job->links.count; i++) {
        const struct job_link *link = &job->links.items[i];
        const uint32_t id = carrier(graphs, placement, link);
        if (id == NO_LINK ||
            loads[id].demand_milli + link->demand_milli > graphs->links.items[id].capacity_milli) {
            unload_first(job, i, graphs, placement, loads);
            return false;
        }
        loads[id].demand_milli += link->demand_milli;
        loads[id].weight += job_link_weight(link);
    }
    return true;
}

void job_unload_links(const struct job *job, const struct graphs *graphs, const uint32_t *placement,
                      struct link_load *loads)
{
    unload_first(job, job->links.count, graphs, placement, loads);
}

int128 links_cost_micro(const struct graphs *graphs, const struct link_load *loads)
{
    int128 cost_micro = 0;
    for (size_t i = 0; i < graphs->links.count; i++)
        if (loads[i].weight)
            cost_micro += graphs->links.items[i].price_micro;
    return cost_micro;
}
