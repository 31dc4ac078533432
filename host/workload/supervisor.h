/* The small process that runs one copy, keeps its output and its exit code, and outlives the
 * daemon. host/workload/dossier.h says how the two talk. */
#pragma once

#include "base/error.h"

/* `colloc supervise FOLDER`, and `colloc sweep-logs FOLDER`. Only daemons run them. */
#define SUPERVISE_COMMAND "supervise"
#define SWEEP_COMMAND "sweep-logs"

bool supervisor_run(const char *folder, struct error *error);

/* Standard input holds the node's Regime. */
bool supervisor_sweep_logs(struct error *error);
