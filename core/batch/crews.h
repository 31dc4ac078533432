/* The books of a dispatcher: which jobs wait, and for which machines. They hold no duration.
 *
 * A crew is a queue of jobs with the machines that were started for it. Policies differ only in how
 * they put jobs into crews, and in when they ask for machines. One crew, the commons, lasts for
 * ever: its machines take the oldest job of any crew. */
#pragma once

#include <sys/queue.h>

#include "base/arena.h"
#include "base/vec.h"
#include "core/batch/dispatcher.h"

struct waiting_job {
    uint64_t id;
    int64_t release_ms;
    struct crew *crew;
    TAILQ_ENTRY(waiting_job) in_crew, in_all;
};
TAILQ_HEAD(job_queue, waiting_job);

struct worker {
    uint64_t number;
    enum worker_state { WORKER_STARTING, WORKER_VACATED, WORKER_BUSY, WORKER_IDLE } state;
    int64_t idle_since_ms;
    struct crew *crew;          /* NULL once it has gone */
    struct worker_queue *queue; /* the one that it is in, if any */
    TAILQ_ENTRY(worker) in_queue;
};
TAILQ_HEAD(worker_queue, worker);

struct crew {
    struct job_queue jobs;
    size_t job_count, worker_count, starting_count;
    size_t wanted_count; /* of machines, at the next decision */
    int64_t review_ms;
    struct crew_queue *queue; /* the one that it is in, if any */
    TAILQ_ENTRY(crew) in_queue;
};
TAILQ_HEAD(crew_queue, crew);

/* Its parts point at each other, so it must stay where it was opened. */
struct crews {
    struct crew *commons;
    struct crew *finishing; /* has no jobs, but the machines that run their crews' last */
    struct crew *gathering; /* still takes jobs; any other ends with its last job and machine */
    struct job_queue jobs;  /* all that wait, oldest first */
    struct crew_queue hiring, watched;
    struct worker_queue vacated, idle;

    VEC(struct worker_page *) pages; /* the workers by number; a page goes with its last one */
    uint64_t next_number;

    /* Jobs and crews are used again: freeing a million out of order is slower than scheduling them.
     */
    struct arena arena;
    struct job_queue spare_jobs;
    struct crew_queue spare_crews;
};

void crews_open(struct crews *crews);
void crews_close(struct crews *crews);

/* It must be given a job at once. */
struct crew *crew_new(struct crews *crews);
/* Closes the gathering crew, and opens an empty one. */
void crews_gather_anew(struct crews *crews);
/* Asks for so many machines. No more are started than the crew has jobs for. */
void crew_request(struct crews *crews, struct crew *crew, size_t count);
/* Moves it to the end of a queue, or with NULL out of the one that it is in. */
void crew_line_up(struct crew *crew, struct crew_queue *queue);

void crew_add_job(struct crews *crews, struct crew *crew, uint64_t id, int64_t release_ms);
void crews_remove_job(struct crews *crews, struct waiting_job *job);

struct worker *crew_add_worker(struct crews *crews, struct crew *crew);
/* NULL if there is none. */
struct worker *crews_find_worker(const struct crews *crews, uint64_t number);
void crews_remove_worker(struct crews *crews, struct worker *worker);
void worker_transfer(struct crews *crews, struct worker *worker, struct crew *crew);
/* Also moves it to the end of a queue, or with NULL out of the one that it is in. */
void worker_become(struct worker *worker, enum worker_state state, struct worker_queue *queue);
