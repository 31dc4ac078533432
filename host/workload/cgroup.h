/* Control groups, v2 or v1: limits on a set of processes that none of them can leave. */
#pragma once

#include <stdint.h>

#include "base/arena.h"
#include "base/error.h"

enum { CGROUP_V2_PATHS = 1, CGROUP_V1_PATHS = 3 };

/* Its folder under v2; under v1, those for memory, cpu and pids, in that order. */
struct cgroup {
    char **paths;
    size_t count;
};

struct cgroup_limits {
    uint64_t cpu_milli, memory_bytes, processes;
};

/* Finds where workloads' groups go, and proves with a trial group that limits can be set there; if
 * not, the error says why. `wanted` is as in /proc/self/cgroup, or NULL: then it is /colloc under
 * v2, and the caller's own group under v1. */
bool cgroup_prepare(const char *wanted, struct arena *arena, struct cgroup *parent,
                    struct error *error);

struct cgroup cgroup_child(struct cgroup parent, const char *name, struct arena *arena);

bool cgroup_make(struct cgroup group, struct cgroup_limits limits, struct error *error);
/* For a process with one thread. */
bool cgroup_enter(struct cgroup group, struct error *error);

/* Under v2, moves the caller out of its service's group, so that a restart of that passes it by. */
void cgroup_shelter(struct cgroup parent);

/* These take a group that does not exist for an empty one. */
bool cgroup_ran_out_of_memory(struct cgroup group);
void cgroup_signal(struct cgroup group, int signal_number);
/* False while a process is in it. */
bool cgroup_remove(struct cgroup group);
