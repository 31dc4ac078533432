/* A batch policy at work: it is told what has happened, and answers with orders. It does no I/O and
 * reads no clock, so a replay and a live process drive the same code.
 *
 * Tell it all that has happened, in any order, and then call dispatcher_decide. Do so after any
 * news, and at `wake_ms`; more often, or late, does no harm.
 *
 * Nothing rests on a prediction. A machine works only once it is said to be free. Jobs that are
 * stuck behind one that overruns get more machines, but not while those started for them are still
 * being set up.
 *
 * It has nothing to store. After a restart, make a new one, and release each waiting job with its
 * first release time. */
#pragma once

#include "core/batch/terms.h"

struct dispatch_order {
    enum { DISPATCH_START, DISPATCH_RUN, DISPATCH_STOP } kind;
    uint64_t machine; /* numbered from 0 as they are started, and never reused */
    uint64_t job;     /* for DISPATCH_RUN, after which the dispatcher forgets it */
};

struct dispatch_orders {
    const struct dispatch_order *items; /* they last until the next decision */
    size_t count;
    int64_t wake_ms; /* later than now, or BATCH_NEVER */
};

struct dispatcher *dispatcher_new(const struct batch_terms *terms);
void dispatcher_destroy(struct dispatcher **dispatcher);

/* A job waits, since `release_ms`, under an id of the caller's. Jobs are served in the order in
 * which they are told. The duration reaches the clairvoyant policy alone, which gives a job that
 * states none (BATCH_NEVER) a machine of its own. */
void dispatcher_release(struct dispatcher *dispatcher, uint64_t job, int64_t release_ms,
                        int64_t duration_ms);

/* It was cancelled, or found room elsewhere. False if it was not waiting. The search is from the
 * oldest job on. */
bool dispatcher_withdraw(struct dispatcher *dispatcher, uint64_t job);

/* The machine has finished its setup or its job. News of one that is free already or stopped is
 * ignored. */
void dispatcher_vacate(struct dispatcher *dispatcher, uint64_t machine);

/* The time never goes back. */
struct dispatch_orders dispatcher_decide(struct dispatcher *dispatcher, int64_t now_ms);
