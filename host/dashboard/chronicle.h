/* The cost and its bound over time, in bounded room: the older it is, the thinner it gets. A zeroed
 * one is empty. */
#pragma once

#include <stddef.h>

#include "base/numbers.h"

enum { CHRONICLE_POINTS = 600, NO_BOUND = -1 };

/* It holds until the next. */
struct chronicle_point {
    uint64_t time_ms;
    int128 cost_micro, bound_micro;
};

struct chronicle {
    struct chronicle_point points[CHRONICLE_POINTS];
    size_t count;
};

/* One that changes nothing is left out. */
void chronicle_add(struct chronicle *chronicle, struct chronicle_point point);
