#include "core/batch/crews.h"

struct crew *crew_new(void)
{
    struct crew *crew = alloc_zeroed(1, sizeof *crew);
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
    if (crew->job_count || crew->worker_count || crew == crews->commons || crew == crews->gathering)
        return;
    crew_line_up(crew, NULL);
    free(crew);
}

void crews_gather_anew(struct crews *crews)
{
    struct crew *closed = crews->gathering;
    crews->gathering = crew_new();
    disband_if_done(crews, closed);
}

void crew_request(struct crews *crews, struct crew *crew, size_t count)
{
    crew->wanted_count += count;
    crew_line_up(crew, &crews->hiring);
}

void crew_add_job(struct crews *crews, struct crew *crew, uint64_t id, int64_t release_ms)
{
    struct waiting_job *job = alloc_copy(&(struct waiting_job){id, release_ms, crew}, sizeof *job);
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
    free(job);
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

struct worker *crew_add_worker(struct crews *crews, struct crew *crew, enum worker_state state)
{
    struct worker *worker =
        alloc_copy(&(struct worker){crews->next_number++, state}, sizeof *worker);
    join(worker, crew);
    id_index_put(&crews->worker_positions, worker->number, (uint32_t)crews->workers.count);
    vec_push(&crews->workers, worker);
    return worker;
}

struct worker *crews_find_worker(const struct crews *crews, uint64_t number)
{
    const uint32_t position = id_index_get(&crews->worker_positions, number);
    return position == INDEX_NONE ? NULL : crews->workers.items[position];
}

void crews_remove_worker(struct crews *crews, struct worker *worker)
{
    const uint32_t position = id_index_get(&crews->worker_positions, worker->number);
    struct worker *last = crews->workers.items[--crews->workers.count];
    crews->workers.items[position] = last;
    id_index_put(&crews->worker_positions, last->number, position);
    id_index_remove(&crews->worker_positions, worker->number);
    worker_become(worker, worker->state, NULL);
    leave(crews, worker);
    free(worker);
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
    *crews = (struct crews){crew_new(), crew_new()};
    TAILQ_INIT(&crews->jobs);
    TAILQ_INIT(&crews->hiring);
    TAILQ_INIT(&crews->watched);
    TAILQ_INIT(&crews->vacated);
    TAILQ_INIT(&crews->idle);
    TAILQ_INIT(&crews->adopted_starting);
}

void crews_close(struct crews *crews)
{
    for (struct waiting_job *job = TAILQ_FIRST(&crews->jobs), *next; job; job = next) {
        next = TAILQ_NEXT(job, in_all);
        crews_remove_job(crews, job);
    }
    while (crews->workers.count)
        crews_remove_worker(crews, *vec_last(&crews->workers));
    free(crews->commons);
    free(crews->gathering);
    vec_free(&crews->workers);
    id_index_free(&crews->worker_positions);
}
