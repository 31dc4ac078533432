/* The tenants of a simulated pool, who submit and cancel a timeline's tasks. They keep trying until
 * their agents have stored it. */
#pragma once

#include "sim/arrivals/timeline.h"
#include "sim/protocol/pool.h"

/* A task's id on the wire is as in a cast: its position plus one, under a count of its stays. */
struct tenants {
    struct pool *pool;
    const struct timeline *timeline;
    bool pins;           /* every task, so that none migrates */
    bool mixes_failover; /* else every task is `fenced` */
    struct visit {
        uint64_t id;
        bool is_over;
    } * visits;            /* each task's last */
    VEC(uint64_t) unheard; /* ids */
};

/* Refuses a timeline that is past a limit of a live pool. They are to be freed either way. */
bool tenants_open(struct tenants *tenants, struct error *error);
void tenants_free(struct tenants *tenants);

/* These two take effect at the next nag. The first returns the id. */
uint64_t tenants_submit(struct tenants *tenants, uint32_t task);
void tenants_cancel(struct tenants *tenants, uint32_t task);

/* True if everything had been heard. */
bool tenants_nag(struct tenants *tenants);

static inline uint32_t tenants_task_of(uint64_t id)
{
    return (uint32_t)id - 1;
}

static inline bool tenants_want(const struct tenants *tenants, uint64_t id)
{
    const struct visit *visit = &tenants->visits[tenants_task_of(id)];
    return visit->id == id && !visit->is_over;
}
