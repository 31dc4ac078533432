/* What a node holds at this moment, for its metrics. */
#pragma once

#include "proto/driver.h"

struct node_gauges {
    const struct machine *machine; /* until the next step */
    size_t tasks, arriving, ending;
    double used_milli[MAX_RESOURCES]; /* by all three */
};

/* The role is a node. */
struct node_gauges node_gauges(const struct role *role);
