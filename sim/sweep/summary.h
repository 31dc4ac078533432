/* sweep.json: for each grid its series, and for each of those a point at each number of tasks. */
#pragma once

#include "sim/sweep/journal.h"

/* The counts of a shard's runs, and those that went wrong. */
json_t *sweep_tally(const struct sweep *sweep, struct shard shard);

/* The tally of all, and the figures of the runs that are `ok`. */
json_t *sweep_summary(const struct sweep *sweep);

/* Cost over the optimum, to six places; NULL if either is unknown. */
json_t *sweep_run_ratio(const struct sweep_run *run);
