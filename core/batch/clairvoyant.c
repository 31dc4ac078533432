/* Algorithm Clairvoyant, of the paper's section 4. With E = 2 Ts / ε, a job of E or more gets a
 * machine of its own. Shorter ones gather, and share a machine that is started when their volume
 * passes E, or else in time to be ready when the oldest has waited E. So every start is paid for by
 * E of work or by E of time.
 *
 * E is rounded down and must be passed, not only reached, which keeps both bounds exact in whole
 * milliseconds. */
#include "base/numbers.h"
#include "core/batch/tactics.h"

/* Of the gathering crew's jobs, oldest first. */
struct foresight {
    VEC(int64_t) durations_ms;
    size_t gone_count;
    int64_t volume_ms;
};

struct foresight *foresight_new(void)
{
    return alloc_zeroed(1, sizeof(struct foresight));
}

void foresight_destroy(struct foresight **foresight)
{
    vec_free(&(*foresight)->durations_ms);
    free(*foresight);
    *foresight = NULL;
}

/* Jobs leave oldest first. One that is withdrawn out of turn only blurs the volume. */
static void keep_newest(struct foresight *foresight, size_t count)
{
    int64_t *durations_ms = foresight->durations_ms.items;
    while (foresight->durations_ms.count - foresight->gone_count > count)
        foresight->volume_ms -= durations_ms[foresight->gone_count++];
    if (foresight->gone_count > count) {
        memmove(durations_ms, durations_ms + foresight->gone_count, count * sizeof *durations_ms);
        foresight->durations_ms.count = count;
        foresight->gone_count = 0;
    }
}

static bool is_long(const struct batch_terms *terms, int64_t duration_ms)
{
    return (int128)duration_ms * terms->epsilon_micro >=
           (int128)2 * terms->setup_ms * EPSILON_ONE_MICRO;
}

static bool has_machine(const struct crew *crew)
{
    return crew->worker_count || crew->wanted_count;
}

static void admit(struct crews *crews, const struct batch_terms *terms, struct foresight *foresight,
                  struct released_job job, int64_t duration_ms)
{
    if (is_long(terms, duration_ms)) {
        admit_alone(crews, job);
        return;
    }
    struct crew *crew = crews->gathering;
    keep_newest(foresight, crew->job_count);
    crew_add_job(crews, crew, job.id, job.release_ms);
    vec_push(&foresight->durations_ms, duration_ms);
    foresight->volume_ms += duration_ms;
    if (foresight->volume_ms > batch_gathering_ms(terms)) {
        if (!has_machine(crew))
            crew_request(crews, crew, 1);
        crews_gather_anew(crews);
    }
}

static int64_t plan(struct crews *crews, const struct batch_terms *terms, int64_t now_ms)
{
    struct crew *crew = crews->gathering;
    if (crew->worker_count > crew->starting_count) {
        crews_gather_anew(crews);
    } else if (crew->job_count && !has_machine(crew)) {
        const int64_t start_ms =
            TAILQ_FIRST(&crew->jobs)->release_ms + batch_gathering_ms(terms) - terms->setup_ms;
        if (start_ms > now_ms)
            return start_ms;
        crew_request(crews, crew, 1);
    }
    return BATCH_NEVER;
}

/* Not in the paper: it runs out only if a job overruns, or a setup does. */
static int64_t patience_ms(const struct batch_terms *terms)
{
    return terms->setup_ms + batch_gathering_ms(terms) + 1;
}

const struct tactics clairvoyant_tactics = {
    .admit_foreseen = admit, .plan = plan, .patience_ms = patience_ms};
