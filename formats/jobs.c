#include "formats/jobs.h"

#include <stdio.h>

void inventory_enlist(struct inventory *inventory, const char *job, struct task *task,
                      struct task_details *details)
{
    char group[MAX_NAME_BYTES + 1];
    snprintf(group, sizeof group, JOB_GROUP_PREFIX "%s", job);
    const uint64_t tag = inventory_tag(inventory, group);
    details->job = inventory_tag_text(inventory, tag) + strlen(JOB_GROUP_PREFIX);
    uint64_t *tags = arena_alloc(&inventory->arena, task->apart.count + 1, sizeof *tags);
    size_t count = 0;
    for (size_t i = 0; i < task->apart.count; i++)
        if (task->apart.items[i] != tag)
            tags[count++] = task->apart.items[i];
    tags[count++] = tag;
    task->apart = (struct tags){tags, count};
}

static struct graphs gather(const struct inventory *inventory, bool with_loners)
{
    struct graphs graphs = {0};
    struct name_index names = {0};
    struct id_index job_of_name = {0};
    if (with_loners)
        graphs.job_of_task = alloc_zeroed(inventory->cluster.task_count, sizeof(uint32_t));
    for (uint32_t t = 0; t < inventory->cluster.task_count; t++) {
        const char *name = inventory->tasks[t].job;
        if (!name && !with_loners)
            continue;
        uint32_t job = (uint32_t)graphs.jobs.count;
        if (name) {
            const uint32_t position = name_index_add(&names, name);
            if (position == job_of_name.count)
                id_index_put(&job_of_name, position, job);
            job = id_index_get(&job_of_name, position);
        }
        if (job >= graphs.jobs.count)
            vec_push(&graphs.jobs, (struct job){0});
        vec_push(&graphs.jobs.items[job].tasks, t);
        if (with_loners)
            graphs.job_of_task[t] = job;
    }
    name_index_free(&names);
    id_index_free(&job_of_name);
    return graphs;
}

struct graphs inventory_graphs(const struct inventory *inventory)
{
    return gather(inventory, true);
}

static bool check_tenant(const struct inventory *inventory, const struct job *job,
                         struct error *error)
{
    const struct task_details *first = &inventory->tasks[job->tasks.items[0]];
    VEC_EACH(task, &job->tasks)
        if (inventory->tasks[*task].tenant != first->tenant)
            return error_set(
                error, ERROR_INPUT,
                "%s:%u: column job: %s belongs to tenant %s, on line %u; a job has "
                "one tenant, so give this one another name",
                inventory->tasks_path, inventory->tasks[*task].line, text_quoted(first->job).text,
                text_quoted(inventory_tenant_name(inventory, first->tenant)).text, first->line);
    return true;
}

bool inventory_check_jobs(const struct inventory *inventory, struct error *error)
{
    struct graphs graphs = gather(inventory, false);
    bool is_valid = true;
    VEC_EACH(job, &graphs.jobs)
        is_valid = is_valid && check_tenant(inventory, job, error);
    graphs_free(&graphs);
    return is_valid;
}

uint32_t inventory_uneven_job(const struct inventory *inventory)
{
    struct graphs graphs = gather(inventory, false);
    uint32_t found = NO_TASK;
    VEC_EACH(job, &graphs.jobs)
        if (found == NO_TASK && !job_is_uniform(job, &inventory->cluster))
            found = job->tasks.items[0];
    graphs_free(&graphs);
    return found;
}

bool inventory_require_uniform_jobs(const struct inventory *inventory, struct error *error)
{
    const uint32_t task = inventory_uneven_job(inventory);
    return task == NO_TASK ||
           error_set(
               error, ERROR_INPUT,
               "%s:%u: job %s is not uniform, so its tasks cannot each move for themselves; give "
               "them the same demand, `needs` and `apart`, or use the rules deals, or "
               "`colloc sim --engine direct`",
               inventory->tasks_path, inventory->tasks[task].line,
               text_quoted(inventory->tasks[task].job).text);
}
