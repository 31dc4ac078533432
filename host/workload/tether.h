/* A daemon's end of a copy's folder (dossier.h). Nothing here waits. */
#pragma once

#include "host/workload/dossier.h"

enum { NO_BELL = -1 };

/* The bell of a folder's supervisor, to be closed; NO_BELL if it never had one. A read gives 0
 * bytes once no supervisor lives. */
int tether_attach(const char *folder);

/* Makes the folder and starts a supervisor in it, and returns the bell or NO_BELL. The folder must
 * have no other. An empty assignment has it clear up. */
int tether_launch(const char *folder, byte_span assignment, struct error *error);

/* False if no supervisor heard. */
bool tether_tell(const char *folder, enum control order);

/* In a process of its own. */
bool tether_sweep_logs(const wire_regime *regime, struct error *error);
