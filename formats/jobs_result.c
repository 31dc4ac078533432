#include "formats/jobs_result.h"

#include "core/jobs/site.h"
#include "core/weight.h"
#include "formats/document.h"

static json_t *describe_jobs(const struct inventory *inventory, const struct site *before,
                             const struct site *after)
{
    json_t *jobs = alloc_require(json_object());
    for (uint32_t j = 0; j < after->graphs->jobs.count; j++) {
        const struct job *job = &after->graphs->jobs.items[j];
        if (!inventory->tasks[job->tasks.items[0]].job)
            continue;
        json_t *entry = alloc_require(json_object());
        document_set(entry, "tasks", document_count(job->tasks.count));
        document_set(entry, "uniform", json_boolean(job_is_uniform(job, &inventory->cluster)));
        document_set(entry, "embedded", json_boolean(after->is_embedded[j]));
        document_set(entry, "cost_before", document_money(fine_micro(site_job_cost(before, j))));
        document_set(entry, "cost", document_money(fine_micro(site_job_cost(after, j))));
        document_set(jobs, inventory_job_name(inventory, job), entry);
    }
    return jobs;
}

static json_t *describe_links(const struct inventory *inventory, const struct site *site)
{
    json_t *links = alloc_require(json_array());
    for (size_t i = 0; i < site->graphs->links.count; i++) {
        const struct link *link = &site->graphs->links.items[i];
        if (!site->loads[i].weight)
            continue;
        json_t *entry = alloc_require(json_object());
        document_set(entry, "from", json_string(inventory_node_name(inventory, link->from)));
        document_set(entry, "to", json_string(inventory_node_name(inventory, link->to)));
        document_set(entry, "load", document_money((int128)site->loads[i].demand_milli * 1000));
        document_set(entry, "price", document_money(link->price_micro));
        document_append(links, entry);
    }
    return links;
}

void jobs_describe(json_t *document, const struct inventory *inventory, const struct graphs *graphs,
                   const uint32_t *homes, bool has_links)
{
    const struct cluster *cluster = &inventory->cluster;
    struct site before = site_new(cluster, graphs, cluster->homes);
    struct site after = site_new(cluster, graphs, homes);
    document_set(document, "jobs", describe_jobs(inventory, &before, &after));
    if (has_links) {
        document_set(document, "links", describe_links(inventory, &after));
        document_set(document, "link_cost", document_money(links_cost_micro(graphs, after.loads)));
        document_set(document, "total_cost", document_money(site_cost_micro(&after)));
    }
    site_free(&before);
    site_free(&after);
}

static json_t *describe_steps(const struct inventory *inventory, const struct history_step *first,
                              const struct history_step *end)
{
    json_t *steps = alloc_require(json_array());
    for (const struct history_step *step = first; step < end; step++) {
        json_t *entry = alloc_require(json_object());
        document_set(entry, "task", json_string(inventory_task_name(inventory, step->task)));
        document_set(entry, "from", json_string(inventory_node_name(inventory, step->from)));
        document_set(entry, "to", json_string(inventory_node_name(inventory, step->to)));
        document_append(steps, entry);
    }
    return steps;
}

static json_t *describe_turn(const struct inventory *inventory, const struct job *job,
                             const struct job_turn *turn, uint32_t deal)
{
    json_t *entry = alloc_require(json_object());
    document_set(entry, "deal", document_count(deal));
    document_set(entry, "job", json_string(inventory_job_name(inventory, job)));
    document_set(entry, "cost_before", document_money(fine_micro(turn->cost_before)));
    document_set(entry, "cost", document_money(fine_micro(turn->cost)));
    return entry;
}

void jobs_describe_turns(json_t *document, const struct inventory *inventory,
                         const struct graphs *graphs, const struct history *history,
                         const job_turn_list *turns, size_t cycle_start)
{
    json_t *simultaneous = alloc_require(json_array());
    document_set(document, "simultaneous_deals", simultaneous);
    json_t *cycle = history->stop_reason == STOP_CYCLE ? alloc_require(json_array()) : NULL;
    if (cycle)
        document_set(document, "cycle", cycle);
    for (size_t i = 0; i < turns->count; i++) {
        const struct job_turn *turn = &turns->items[i];
        const struct history_step *steps =
            history->steps.items + (history->steps.count - vec_last(turns)->step_end);
        const struct history_step *first = steps + (i ? turn[-1].step_end : 0);
        if (turn->is_simultaneous)
            document_append(simultaneous, document_count(first->deal));
        if (!cycle || i < cycle_start)
            continue;
        json_t *entry = describe_turn(inventory, &graphs->jobs.items[turn->job], turn, first->deal);
        document_set(entry, "steps", describe_steps(inventory, first, steps + turn->step_end));
        document_append(cycle, entry);
    }
}
