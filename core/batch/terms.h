/* The policies that turn machines on and off for waiting jobs, and what they promise.
 *
 * The model and two of the policies are from Azar, Ben-Aroya, Devanur and Jain, "Cloud Scheduling
 * with Setup Cost" (SPAA 2013). A machine runs one job at a time, to its end, and is paid for from
 * the moment that it is started, a setup time before it can work. */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define BATCH_NEVER INT64_MAX

/* Within these limits no time or cost overflows. The first bounds a release, and all work summed.
 */
#define MAX_BATCH_MS INT64_C(1000000000000000)
#define MAX_BATCH_TERM_MS INT64_C(1000000000)

enum { EPSILON_ONE_MICRO = 1000000 };

enum batch_policy {
    BATCH_CLAIRVOYANT,
    BATCH_NON_CLAIRVOYANT,
    BATCH_ONE_MACHINE,
    BATCH_MACHINE_PER_JOB,
    BATCH_IDLE_TIMEOUT,
    BATCH_POLICIES_END,
};

struct batch_terms {
    enum batch_policy policy;
    int64_t setup_ms;        /* as predicted */
    int64_t epsilon_micro;   /* of the paper's two: above zero, and under EPSILON_ONE_MICRO */
    int64_t min_duration_ms; /* of non-clairvoyant: above zero */
    bool steals_work;        /* a machine that has done its own jobs takes any that waits */
    /* How long a machine with no work stays on, for any job that comes. Every policy heeds it, but
     * the paper's bounds on cost are for zero. */
    int64_t idle_timeout_ms;
};

/* NULL past the last. */
const char *batch_policy_name(size_t policy);

bool batch_policy_has_epsilon(enum batch_policy policy);

/* The paper's E and F, 2 and 4 setup times over epsilon, rounded down. */
int64_t batch_gathering_ms(const struct batch_terms *terms);
int64_t batch_epoch_ms(const struct batch_terms *terms);

/* No job waits longer, if setups and durations are as predicted and no job is longer than
 * `longest_ms`. BATCH_NEVER if the policy promises nothing. */
int64_t batch_delay_bound_ms(const struct batch_terms *terms, int64_t longest_ms);

/* The least epsilon, and so the best promise on cost, whose bound is within the delay; 0 if none.
 */
int64_t batch_epsilon_for_delay(struct batch_terms terms, int64_t longest_ms, int64_t delay_ms);
