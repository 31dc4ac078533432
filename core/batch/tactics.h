/* What tells one batch policy from another. The dispatcher does the rest. */
#pragma once

#include "core/batch/crews.h"

/* All that a policy can know of a job, unless it has `admit_foreseen`. */
struct released_job {
    uint64_t id;
    int64_t release_ms;
};

/* The durations that the clairvoyant policy keeps. */
struct foresight *foresight_new(void);
void foresight_destroy(struct foresight **foresight);

struct tactics {
    /* Puts the job in a crew. A policy has one of the two. */
    void (*admit)(struct crews *crews, struct released_job job);
    void (*admit_foreseen)(struct crews *crews, const struct batch_terms *terms,
                           struct foresight *foresight, struct released_job job,
                           int64_t duration_ms);

    /* Asks for machines, once those that are free have taken jobs. Returns when it next would. */
    int64_t (*plan)(struct crews *crews, const struct batch_terms *terms, int64_t now_ms);

    /* A crew that still has waiting jobs so long after it got machines gets as many again. */
    int64_t (*patience_ms)(const struct batch_terms *terms);

    bool never_stops;
};

extern const struct tactics clairvoyant_tactics, non_clairvoyant_tactics, one_machine_tactics,
    machine_per_job_tactics, idle_timeout_tactics;

/* A crew of one job and one machine. */
void admit_alone(struct crews *crews, struct released_job job);
