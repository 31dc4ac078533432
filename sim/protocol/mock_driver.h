/* A simulated machine's driver of workloads, as proto/driver.h describes one. Like a real one, it
 * outlives its daemon, and what it knows of jobs outlives a reboot. */
#pragma once

#include "sim/protocol/agenda.h"

/* The only command that cannot be started. Any other service runs until it is stopped, and any
 * other job ends after a while, with an exit code that is drawn. */
#define BROKEN_COMMAND "broken"

struct world;
struct process;

struct mock_workload {
    uint64_t copy;
    bool is_job;
    Wire__Phase phase;
    uint32_t restarts;
    wire_run_end end;
    uint64_t due_us; /* of its next change; zero if there is none */
};
typedef VEC(struct mock_workload) mock_workload_list;

/* Carries out an order for a copy that has `work`. Each of these two returns the workload that is
 * to be reported, or NULL. */
const struct mock_workload *mock_driver_obey(struct world *world, const struct happening *order);
/* For a HAPPENING_CONDITION. */
const struct mock_workload *mock_driver_change(struct world *world, const struct happening *change);

void mock_driver_power_off(struct world *world, struct process *process);
/* When a role is made. */
void mock_driver_sweep(struct process *process);
