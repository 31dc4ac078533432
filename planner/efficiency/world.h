/* The IID-IK model of the paper that core/fits/fits.h names: the sizes of tasks and of hosts are
 * drawn independently from two lists. Packing efficiency is tasks per host. */
#pragma once

#include "core/fits/fits.h"

enum { MAX_SIZES = 64 };

struct sizes {
    struct {
        int64_t size_milli; /* positive */
        double share;       /* they sum to 1 */
    } items[MAX_SIZES];
    size_t count;
};

/* The largest host holds the largest task. */
struct world {
    struct sizes hosts, tasks;
};

double sizes_mean_milli(const struct sizes *sizes);
int64_t sizes_largest_milli(const struct sizes *sizes);

struct trial_terms {
    size_t host_count, run_count, thread_count;
    uint64_t seed;
};

/* For each heuristic, the mean over the runs. All of them meet the same hosts and tasks, whatever
 * the threads. */
struct efficiencies {
    double of[FIT_COUNT];
};
struct efficiencies world_measure(const struct world *world, const struct trial_terms *terms);
