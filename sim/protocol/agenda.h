/* What is due to happen in a simulated pool, soonest first. A zeroed agenda is empty. */
#pragma once

#include <stdbool.h>

#include "base/vec.h"
#include "proto/driver.h"

struct happening {
    uint64_t time_us;
    uint64_t serial; /* set by the agenda; keeps equal times in order */
    enum {
        HAPPENING_START,
        HAPPENING_TICK,
        HAPPENING_MESSAGE,
        HAPPENING_WORKLOAD,
        HAPPENING_CONDITION
    } kind;
    struct process *process;
    struct peer from;  /* a message's */
    uint64_t sent_us;  /* a message's */
    byte_span payload; /* a message, or a copy with `work` to start; the happening owns it */
    unsigned order;    /* the rest is a workload's: the kind of its workload_order */
    uint64_t copy;
    uint32_t life, boot; /* of the process that ordered it, and of its machine */
};

struct agenda {
    VEC(struct happening) heap;
    uint64_t serial;
};

void agenda_add(struct agenda *agenda, struct happening happening);

/* False if nothing is due by then. */
bool agenda_take(struct agenda *agenda, uint64_t until_us, struct happening *happening);

void agenda_free(struct agenda *agenda);
