/* A job's response to where all the others are: the nodes on which it would pay least, for them and
 * for its links. It evicts nobody. */
#pragma once

#include "core/game.h"
#include "core/jobs/site.h"

/* About a tenth of a second. */
enum { USUAL_RESPONSE_WORK = 1000000 };

struct response {
    /* With a move: for each of the job's tasks in order, its node. It must have room for them. */
    uint32_t *nodes;
    uint64_t trials; /* of one task against one node */
};

/* A job that is embedded must gain on its whole cost; for any other, any embedding will do. Without
 * links the answer is always the best, and TRIAL_GAVE_UP never comes. With them it is the best that
 * `work` trials find. The same site gives the same answer, and is left as it was. */
enum trial job_respond(struct site *site, uint32_t job, int64_t min_gain_ppb, uint64_t work,
                       struct response *response);
