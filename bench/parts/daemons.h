/* What the benchmarks of real swarms share. */
#pragma once

#include "sim/swarm/stage.h"

/* Starts every member of an open stage, and waits for equilibrium. */
bool daemons_start_and_settle(struct stage *stage, const char *program, struct error *error);

double daemon_cpu_seconds(pid_t pid);
