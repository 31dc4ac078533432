/* Tenants who run jobs and keep changing their services, beside the inventory's tasks. */
#pragma once

#include "sim/protocol/pool.h"

enum { CLIENT_JOBS = 12, CLIENT_SERVICES = 2 };

/* A zeroed one with its pool is ready. The pool needs two tenants. */
struct clientele {
    struct pool *pool;
    uint64_t last_task;
    struct client_job {
        uint64_t task; /* zero until it is due */
        wire_failover failover;
        bool is_movable;
    } jobs[CLIENT_JOBS];
    struct client_service {
        char command[24]; /* empty until it is first submitted */
        uint32_t count;
        wire_failover failover;
        bool is_told;
    } services[CLIENT_SERVICES];
};

/* Draws what they do in the next `duration_us`, and repeats what has not been heard. */
void clientele_act(struct clientele *clientele, uint64_t duration_us);

/* Gives each service a last version, which works. */
void clientele_mend(struct clientele *clientele);

/* These two are called until they are true. The first waits for every job's result and for every
 * replica to run that version, and the second cancels them all. */
bool clientele_is_served(struct clientele *clientele);
bool clientele_leave(struct clientele *clientele);
