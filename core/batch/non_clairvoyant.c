/* Algorithm Non-Clairvoyant, of the paper's section 5. Time is cut into epochs of F = 4 Ts / ε. The
 * jobs of an epoch get, at its end, the machines that would do them in F if each were as short as
 * can be. Each time that Ts + F passes with jobs still waiting, the machines are doubled.
 *
 * Unlike the paper, we never start more machines than there are jobs waiting for them. */
#include "base/numbers.h"
#include "core/batch/tactics.h"

static void admit(struct crews *crews, struct released_job job)
{
    crew_add_job(crews, crews->gathering, job.id, job.release_ms);
}

static int64_t plan(struct crews *crews, const struct batch_terms *terms, int64_t now_ms)
{
    struct crew *crew = crews->gathering;
    if (crew->job_count == 0)
        return BATCH_NEVER;
    /* With no setup time, this is a machine for each job at once. */
    const int64_t epoch_ms = MAX(batch_epoch_ms(terms), 1);
    const int64_t end_ms =
        (TAILQ_FIRST(&crew->jobs)->release_ms + epoch_ms - 1) / epoch_ms * epoch_ms;
    if (end_ms > now_ms)
        return end_ms;
    const int64_t least_work_ms = (int64_t)crew->job_count * terms->min_duration_ms;
    crew_request(crews, crew, (size_t)((least_work_ms + epoch_ms - 1) / epoch_ms));
    crews_gather_anew(crews);
    return BATCH_NEVER;
}

static int64_t patience_ms(const struct batch_terms *terms)
{
    return MAX(terms->setup_ms + batch_epoch_ms(terms), 1);
}

const struct tactics non_clairvoyant_tactics = {
    .admit = admit, .plan = plan, .patience_ms = patience_ms};
