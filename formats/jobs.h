/* The `job` column of tasks.csv. To all that know nothing of jobs, a job is an `apart` group. */
#pragma once

#include "base/text.h"
#include "core/jobs/graphs.h"
#include "formats/inventory.h"

/* Before a job's name, it makes the name of its group. */
#define JOB_GROUP_PREFIX "job:"
enum { MAX_JOB_NAME_BYTES = MAX_NAME_BYTES - (sizeof JOB_GROUP_PREFIX - 1) };

/* Names the task's job, and makes that group the last of its `apart`. For before
 * inventory_add_task. */
void inventory_enlist(struct inventory *inventory, const char *job, struct task *task,
                      struct task_details *details);

/* Refuses a job that has two tenants. */
bool inventory_check_jobs(const struct inventory *inventory, struct error *error);

/* The jobs, in the order of their first tasks, with no links yet. */
struct graphs inventory_graphs(const struct inventory *inventory);

/* A task that is a job by itself lends it its name. */
static inline const char *inventory_job_name(const struct inventory *inventory,
                                             const struct job *job)
{
    const uint32_t first = job->tasks.items[0];
    return inventory->tasks[first].job ? inventory->tasks[first].job
                                       : inventory_task_name(inventory, first);
}

/* The first task of the first job whose tasks are not all alike, or NO_TASK. */
uint32_t inventory_uneven_job(const struct inventory *inventory);

/* For a game in which each task moves for itself. */
bool inventory_require_uniform_jobs(const struct inventory *inventory, struct error *error);
