#include "core/batch/crews.h"

enum { PAGE_WORKERS = 32 };

struct worker_page {
    size_t gone_count;
    struct worker workers[PAGE_WORKERS];
};

struct crew *crew_new(struct crews *crews)
{
    struct crew *crew = TAILQ_LAST(&crews->spare_crews, crew_queue);
    if (crew)
        crew_line_up(crew, NULL);
    else
        crew = arena_alloc(&crews->arena, 1, sizeof *crew);
    *crew = (struct crew){0};
    TAILQ_INIT(&crew->jobs);
    return crew;
}

void crew_line_up(struct crew *crew, struct crew_queue *queue)
{
    if (crew->queue)
        TAILQ_REMOVE(crew->queue, crew, in_queue);
    crew->queue = queue;
    if (queue)
        TAILQ_INSERT_TAIL(queue, crew, in_queue);
}

static void disband_if_done(struct crews *crews, struct crew *crew)
{
    const bool lasts =
        crew == crews->commons || crew == crews->finishing || crew == crews->gathering;
    if (lasts || crew->job_count || crew->worker_count)
        return;
    crew_line_up(crew, &crews->spare_crews);
}

void crews_gather_anew(struct crews *crews)
{
    struct crew *closed = crews->gathering;
    crews->gathering = crew_new(crews);
    disband_if_done(crews, closed);
}

void crew_request(struct crews *crews, struct crew *crew, size_t count)
{
    crew->wanted_count += count;
    crew_line_up(crew, &crews->hiring);
}

void crew_add_job(struct crews *crews, struct crew *crew, uint64_t id, int64_t release_ms)
{
    struct waiting_job *job = TAILQ_FIRST(&crews->spare_jobs);
    if (job)
        TAILQ_REMOVE(&crews->spare_jobs, job, in_all);
    else
        job = arena_alloc(&crews->arena, 1, sizeof *job);
    *job = (struct waiting_job){id, release_ms, crew};
    TAILQ_INSERT_TAIL(&crew->jobs, job, in_crew);
    TAILQ_INSERT_TAIL(&crews->jobs, job, in_all);
    crew->job_count++;
}

void crews_remove_job(struct crews *crews, struct waiting_job *job)
{
    TAILQ_REMOVE(&job->crew->jobs, job, in_crew);
    TAILQ_REMOVE(&crews->jobs, job, in_all);
    job->crew->job_count--;
    disband_if_done(crews, job->crew);
    TAILQ_INSERT_HEAD(&crews->spare_jobs, job, in_all);
}

static void join(struct worker *worker, struct crew *crew)
{
    worker->crew = crew;
    crew->worker_count++;
    crew->starting_count += worker->state == WORKER_STARTING;
}

static void leave(struct crews *crews, const struct worker *worker)
{
    worker->crew->worker_count--;
    worker->crew->starting_count -= worker->state == WORKER_STARTING;
    disband_if_done(crews, worker->crew);
}

struct worker *crew_add_worker(struct crews *crews, struct crew *crew)
{
    const uint64_t number = crews->next_number++;
    if (number % PAGE_WORKERS == 0)
        vec_push(&crews->pages, alloc_zeroed(1, sizeof(struct worker_page)));
    struct worker *worker = &(*vec_last(&crews->pages))->workers[number % PAGE_WORKERS];
    *worker = (struct worker){number, WORKER_STARTING};
    join(worker, crew);
    return worker;
}

struct worker *crews_find_worker(const struct crews *crews, uint64_t number)
{
    struct worker_page *page =
        number < crews->next_number ? crews->pages.items[number / PAGE_WORKERS] : NULL;
    struct worker *worker = page ? &page->workers[number % PAGE_WORKERS] : NULL;
    return worker && worker->crew ? worker : NULL;
}

void crews_remove_worker(struct crews *crews, struct worker *worker)
{
    worker_become(worker, worker->state, NULL);
    leave(crews, worker);
    worker->crew = NULL;
    struct worker_page **page = &crews->pages.items[worker->number / PAGE_WORKERS];
    if (++(*page)->gone_count == PAGE_WORKERS) {
        free(*page);
        *page = NULL;
    }
}

void worker_transfer(struct crews *crews, struct worker *worker, struct crew *crew)
{
    leave(crews, worker);
    join(worker, crew);
}

void worker_become(struct worker *worker, enum worker_state state, struct worker_queue *queue)
{
    worker->crew->starting_count -= worker->state == WORKER_STARTING;
    worker->crew->starting_count += state == WORKER_STARTING;
    worker->state = state;
    if (worker->queue)
        TAILQ_REMOVE(worker->queue, worker, in_queue);
    worker->queue = queue;
    if (queue)
        TAILQ_INSERT_TAIL(queue, worker, in_queue);
}

void crews_open(struct crews *crews)
{
    *crews = (struct crews){0};
    TAILQ_INIT(&crews->jobs);
    TAILQ_INIT(&crews->hiring);
    TAILQ_INIT(&crews->watched);
    TAILQ_INIT(&crews->vacated);
    TAILQ_INIT(&crews->idle);
    TAILQ_INIT(&crews->spare_jobs);
    TAILQ_INIT(&crews->spare_crews);
    crews->commons = crew_new(crews);
    crews->finishing = crew_new(crews);
    crews->gathering = crew_new(crews);
}

void crews_close(struct crews *crews)
{
    VEC_EACH(page, &crews->pages)
        free(*page);
    vec_free(&crews->pages);
    arena_free(&crews->arena);
}
