/* The cost and its bound over time, in bounded room: the older it is, the thinner it gets. A zeroed
 * one is empty. */
#pragma once

#include <stddef.h>

#include "base/numbers.h"

enum { COST_POINTS = 600, NO_BOUND = -1 };

/* It holds until the next. */
struct cost_point {
    uint64_t time_ms;
    int128 cost_micro, bound_micro;
};

struct cost_history {
    struct cost_point points[COST_POINTS];
    size_t count;
};

/* One that changes nothing is left out. */
void cost_history_add(struct cost_history *history, struct cost_point point);
