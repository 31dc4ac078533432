#include "core/batch/terms.h"

const char *batch_policy_name(size_t policy)
{
    static const char *const names[] = {[BATCH_CLAIRVOYANT] = "clairvoyant",
                                        [BATCH_NON_CLAIRVOYANT] = "non-clairvoyant",
                                        [BATCH_ONE_MACHINE] = "one-machine",
                                        [BATCH_MACHINE_PER_JOB] = "machine-per-job",
                                        [BATCH_IDLE_TIMEOUT] = "idle-timeout"};
    return policy < BATCH_POLICIES_END ? names[policy] : NULL;
}

bool batch_policy_has_epsilon(enum batch_policy policy)
{
    return policy == BATCH_CLAIRVOYANT || policy == BATCH_NON_CLAIRVOYANT;
}

static int64_t setups_over_epsilon(const struct batch_terms *terms, int64_t setups)
{
    return setups * terms->setup_ms * EPSILON_ONE_MICRO / terms->epsilon_micro;
}

int64_t batch_gathering_ms(const struct batch_terms *terms)
{
    return setups_over_epsilon(terms, 2);
}

int64_t batch_epoch_ms(const struct batch_terms *terms)
{
    return setups_over_epsilon(terms, 4);
}

/* Lemma 5.1's log μ + 2. Rounds are whole, so the logarithm may be rounded down. */
static int64_t most_rounds(int64_t min_duration_ms, int64_t longest_ms)
{
    int64_t rounds = 2;
    for (int64_t ratio = longest_ms / min_duration_ms; ratio > 1; ratio /= 2)
        rounds++;
    return rounds;
}

int64_t batch_delay_bound_ms(const struct batch_terms *terms, int64_t longest_ms)
{
    switch (terms->policy) {
    case BATCH_CLAIRVOYANT: return setups_over_epsilon(terms, 4);
    case BATCH_NON_CLAIRVOYANT:
        return batch_epoch_ms(terms) + (batch_epoch_ms(terms) + terms->setup_ms) *
                                           most_rounds(terms->min_duration_ms, longest_ms);
    case BATCH_MACHINE_PER_JOB:
    case BATCH_IDLE_TIMEOUT: return terms->setup_ms;
    case BATCH_ONE_MACHINE:
    case BATCH_POLICIES_END: break;
    }
    return BATCH_NEVER;
}

int64_t batch_epsilon_for_delay(struct batch_terms terms, int64_t longest_ms, int64_t delay_ms)
{
    int64_t too_small = 0, enough = EPSILON_ONE_MICRO;
    while (enough - too_small > 1) {
        terms.epsilon_micro = (too_small + enough) / 2;
        if (batch_delay_bound_ms(&terms, longest_ms) <= delay_ms)
            enough = terms.epsilon_micro;
        else
            too_small = terms.epsilon_micro;
    }
    return enough < EPSILON_ONE_MICRO ? enough : 0;
}
