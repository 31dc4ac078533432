/* What is left to do of a plan, in a fresh inventory. */
#pragma once

#include "formats/check/pairing.h"
#include "formats/result.h"

struct comparison {
    const struct result *plan; /* whose nodes have been released */
    const struct inventory *fresh;
    struct pairing pairing;
    uint32_t *fresh_nodes; /* for each node of the plan; NO_NODE if it is gone */
    bool *released;        /* for each fresh node */
};

struct comparison comparison_of(const struct result *plan, const struct inventory *fresh,
                                struct arena *arena);

enum step_status { STEP_IS_LEFT, STEP_IS_DONE, STEP_IS_MOOT /* its task is gone */ };

/* A task that is on a node of its way has done the steps that lead there. If it passes that node
 * twice, only a guess can say how many. */
enum progress_guess { GUESS_LEAST_DONE, GUESS_MOST_DONE };

/* Sets the status of each step, and returns how many are done. */
size_t remainder_mark(const struct comparison *comparison, enum progress_guess guess,
                      enum step_status *statuses);
