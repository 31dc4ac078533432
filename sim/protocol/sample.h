/* A small random pool for fault tests, with every rule of admission in play. */
#pragma once

#include "sim/protocol/simulate.h"

enum { SAMPLE_NODES = 10, SAMPLE_TASKS = 50 };

/* Fills a zeroed inventory with unplaced, unweighed tasks that fill about half of the nodes. */
void sample_inventory(struct inventory *inventory, size_t node_count, size_t task_count,
                      uint64_t seed);

/* Draws a pool of the usual size from the seed, and runs it. Two in five keep a reserve, for
 * one failure or two, and in nearly half the nodes place arrivals. Under faults, two in seven also
 * run jobs and services. `trace` may be NULL. */
struct simulation sample_simulate(uint64_t seed, enum fault_level faults, FILE *trace);

/* What that plays under: `deals` for a third of the seeds. */
const struct rules *sample_rules(uint64_t seed);
bool sample_has_clientele(uint64_t seed);
struct gentleness sample_gentleness(uint64_t seed);
