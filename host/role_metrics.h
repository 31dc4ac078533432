/* A role's counters and gauges as Prometheus metrics. No label holds the name of a member or of a
 * task, so the number of series does not grow with the pool. */
#pragma once

#include "proto/driver.h"

/* To be freed. */
char *role_metrics_text(struct role *role, wire_role kind);
