/* What an agent holds and sees at this moment, for its metrics. */
#pragma once

#include "proto/driver.h"

struct agent_gauges {
    size_t tasks, waiting, silent_nodes;
};

/* The role is an agent. */
struct agent_gauges agent_gauges(const struct role *role);
