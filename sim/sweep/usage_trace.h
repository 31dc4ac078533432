/* Instances drawn from a record of real use: a CSV file with a `name` for each VM, and a column for
 * each moment, which holds the percentage of its CPU that the VM used then. */
#pragma once

#include "formats/inventory.h"

struct usage_trace {
    size_t vm_count, moment_count;
    VEC(int64_t) uses_milli; /* by VM, then by moment */
    uint64_t digest;
};

/* Reads into a zeroed one, which is to be freed either way. */
bool usage_trace_read(struct usage_trace *trace, const char *path, struct error *error);
void usage_trace_free(struct usage_trace *trace);

/* Fills a zeroed inventory with so many of the VMs at one moment, and a node for each. A node
 * holds 100 and costs 1; mixed ones are 1, 2 or 4 times that. An idle VM demands 1. */
void usage_trace_draw(const struct usage_trace *trace, size_t task_count, bool mixed, uint64_t seed,
                      struct inventory *inventory);
