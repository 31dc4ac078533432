/* The policies to compare with: the paper's two extremes, and what autoscalers commonly do. */
#include "core/batch/tactics.h"

void admit_alone(struct crews *crews, struct released_job job)
{
    struct crew *crew = crew_new(crews);
    crew_add_job(crews, crew, job.id, job.release_ms);
    crew_request(crews, crew, 1);
}

static void admit_to_commons(struct crews *crews, struct released_job job)
{
    crew_add_job(crews, crews->commons, job.id, job.release_ms);
}

static int64_t start_the_one(struct crews *crews, const struct batch_terms *terms, int64_t now_ms)
{
    (void)terms, (void)now_ms;
    if (crews->commons->worker_count == 0)
        crew_request(crews, crews->commons, 1);
    return BATCH_NEVER;
}

static int64_t start_one_for_each(struct crews *crews, const struct batch_terms *terms,
                                  int64_t now_ms)
{
    (void)terms, (void)now_ms;
    crew_request(crews, crews->commons, crews->commons->job_count);
    return BATCH_NEVER;
}

const struct tactics machine_per_job_tactics = {.admit = admit_alone};
const struct tactics one_machine_tactics = {
    .admit = admit_to_commons, .plan = start_the_one, .never_stops = true};
const struct tactics idle_timeout_tactics = {.admit = admit_to_commons, .plan = start_one_for_each};
