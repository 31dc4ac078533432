#include <assert.h>

#include "base/numbers.h"
#include "core/batch/tactics.h"

struct dispatcher {
    struct batch_terms terms;
    const struct tactics *tactics;
    struct crews crews;
    struct foresight *foresight;
    VEC(struct dispatch_order) orders;
};

struct dispatcher *dispatcher_new(const struct batch_terms *terms)
{
    static const struct tactics *const tactics[] = {
        [BATCH_CLAIRVOYANT] = &clairvoyant_tactics,
        [BATCH_NON_CLAIRVOYANT] = &non_clairvoyant_tactics,
        [BATCH_ONE_MACHINE] = &one_machine_tactics,
        [BATCH_MACHINE_PER_JOB] = &machine_per_job_tactics,
        [BATCH_IDLE_TIMEOUT] = &idle_timeout_tactics};
    assert(terms->policy < BATCH_POLICIES_END);
    assert(terms->setup_ms >= 0 && terms->setup_ms <= MAX_BATCH_TERM_MS);
    assert(terms->idle_timeout_ms >= 0 && terms->idle_timeout_ms <= MAX_BATCH_TERM_MS);
    assert(!batch_policy_has_epsilon(terms->policy) ||
           (terms->epsilon_micro > 0 && terms->epsilon_micro < EPSILON_ONE_MICRO));
    assert(terms->policy != BATCH_NON_CLAIRVOYANT ||
           (terms->min_duration_ms > 0 && terms->min_duration_ms <= MAX_BATCH_TERM_MS));
    struct dispatcher *dispatcher = alloc_zeroed(1, sizeof *dispatcher);
    dispatcher->terms = *terms;
    dispatcher->tactics = tactics[terms->policy];
    dispatcher->foresight = foresight_new();
    crews_open(&dispatcher->crews);
    return dispatcher;
}

void dispatcher_destroy(struct dispatcher **dispatcher)
{
    if (!*dispatcher)
        return;
    crews_close(&(*dispatcher)->crews);
    foresight_destroy(&(*dispatcher)->foresight);
    vec_free(&(*dispatcher)->orders);
    free(*dispatcher);
    *dispatcher = NULL;
}

void dispatcher_release(struct dispatcher *dispatcher, uint64_t job, int64_t release_ms,
                        int64_t duration_ms)
{
    const struct released_job released = {job, release_ms};
    if (dispatcher->tactics->admit)
        dispatcher->tactics->admit(&dispatcher->crews, released);
    else
        dispatcher->tactics->admit_foreseen(&dispatcher->crews, &dispatcher->terms,
                                            dispatcher->foresight, released, duration_ms);
}

bool dispatcher_withdraw(struct dispatcher *dispatcher, uint64_t job)
{
    struct waiting_job *waiting = TAILQ_FIRST(&dispatcher->crews.jobs);
    while (waiting && waiting->id != job)
        waiting = TAILQ_NEXT(waiting, in_all);
    if (!waiting)
        return false;
    crews_remove_job(&dispatcher->crews, waiting);
    return true;
}

void dispatcher_vacate(struct dispatcher *dispatcher, uint64_t machine)
{
    struct worker *worker = crews_find_worker(&dispatcher->crews, machine);
    if (worker && (worker->state == WORKER_STARTING || worker->state == WORKER_BUSY))
        worker_become(worker, WORKER_VACATED, &dispatcher->crews.vacated);
}

static void run(struct dispatcher *dispatcher, struct worker *worker, struct waiting_job *job)
{
    struct crews *crews = &dispatcher->crews;
    vec_push(&dispatcher->orders, (struct dispatch_order){DISPATCH_RUN, worker->number, job->id});
    worker_become(worker, WORKER_BUSY, NULL);
    crews_remove_job(crews, job);
    if (worker->crew->job_count == 0 && worker->crew != crews->commons &&
        worker->crew != crews->gathering)
        worker_transfer(crews, worker, crews->finishing);
}

static void stop(struct dispatcher *dispatcher, struct worker *worker)
{
    vec_push(&dispatcher->orders, (struct dispatch_order){DISPATCH_STOP, worker->number});
    crews_remove_worker(&dispatcher->crews, worker);
}

static void serve_own_crews(struct dispatcher *dispatcher, int64_t now_ms)
{
    struct crews *crews = &dispatcher->crews;
    const bool stays = dispatcher->terms.steals_work || dispatcher->terms.idle_timeout_ms > 0;
    for (struct worker *worker; (worker = TAILQ_FIRST(&crews->vacated));) {
        if (worker->crew->job_count) {
            run(dispatcher, worker, TAILQ_FIRST(&worker->crew->jobs));
        } else if (stays || worker->crew == crews->commons) {
            worker_transfer(crews, worker, crews->commons);
            worker_become(worker, WORKER_IDLE, &crews->idle);
            worker->idle_since_ms = now_ms;
        } else {
            stop(dispatcher, worker);
        }
    }
}

/* The machine that was busy last goes first, so that the others time out. */
static void serve_any_crew(struct dispatcher *dispatcher)
{
    struct crews *crews = &dispatcher->crews;
    while (!TAILQ_EMPTY(&crews->idle) && !TAILQ_EMPTY(&crews->jobs))
        run(dispatcher, TAILQ_LAST(&crews->idle, worker_queue), TAILQ_FIRST(&crews->jobs));
}

/* Returns when the next is due. */
static int64_t stop_idle(struct dispatcher *dispatcher, int64_t now_ms)
{
    if (dispatcher->tactics->never_stops)
        return BATCH_NEVER;
    for (struct worker *worker; (worker = TAILQ_FIRST(&dispatcher->crews.idle));) {
        const int64_t due_ms = worker->idle_since_ms + dispatcher->terms.idle_timeout_ms;
        if (due_ms > now_ms)
            return due_ms;
        stop(dispatcher, worker);
    }
    return BATCH_NEVER;
}

/* More machines would not help a crew whose last ones have yet to come. */
static void review_crews(struct crews *crews, int64_t now_ms)
{
    for (struct crew *crew; (crew = TAILQ_FIRST(&crews->watched)) && crew->review_ms <= now_ms;)
        crew_request(crews, crew, crew->starting_count ? 0 : crew->worker_count);
}

static void start_machine(struct dispatcher *dispatcher, struct crew *crew)
{
    const struct worker *worker = crew_add_worker(&dispatcher->crews, crew);
    vec_push(&dispatcher->orders, (struct dispatch_order){DISPATCH_START, worker->number});
}

/* Patience is the same for all, so the watched crews stay in order of their reviews. */
static void hire(struct dispatcher *dispatcher, int64_t now_ms)
{
    struct crews *crews = &dispatcher->crews;
    for (struct crew *crew; (crew = TAILQ_FIRST(&crews->hiring));) {
        for (; crew->wanted_count && crew->starting_count < crew->job_count; crew->wanted_count--)
            start_machine(dispatcher, crew);
        crew->wanted_count = 0;
        const bool is_watched =
            dispatcher->tactics->patience_ms && (crew->job_count || crew->starting_count);
        if (is_watched)
            crew->review_ms = now_ms + dispatcher->tactics->patience_ms(&dispatcher->terms);
        crew_line_up(crew, is_watched ? &crews->watched : NULL);
    }
}

struct dispatch_orders dispatcher_decide(struct dispatcher *dispatcher, int64_t now_ms)
{
    struct crews *crews = &dispatcher->crews;
    dispatcher->orders.count = 0;
    serve_own_crews(dispatcher, now_ms);
    serve_any_crew(dispatcher);
    int64_t wake_ms = stop_idle(dispatcher, now_ms);
    review_crews(crews, now_ms);
    if (dispatcher->tactics->plan) {
        const int64_t planned_ms = dispatcher->tactics->plan(crews, &dispatcher->terms, now_ms);
        wake_ms = MIN(wake_ms, planned_ms);
    }
    hire(dispatcher, now_ms);
    if (!TAILQ_EMPTY(&crews->watched))
        wake_ms = MIN(wake_ms, TAILQ_FIRST(&crews->watched)->review_ms);
    return (struct dispatch_orders){dispatcher->orders.items, dispatcher->orders.count, wake_ms};
}
