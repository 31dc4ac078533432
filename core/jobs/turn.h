/* One deal of a game in which jobs move whole. */
#pragma once

#include <stdbool.h>

#include "base/numbers.h"
#include "base/vec.h"

struct job_turn {
    uint32_t job;
    int128 cost_before, cost; /* the job's own, as fine shares */
    size_t step_end;          /* how many steps play had taken after it */
    bool is_simultaneous;     /* its steps have no safe order */
};
typedef VEC(struct job_turn) job_turn_list;
