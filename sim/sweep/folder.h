/* The files of a sweep's folder, beside its journals: runs.csv, trajectories.csv and sweep.json. */
#pragma once

#include "sim/sweep/sweep.h"

/* To ask before any run: could they be written? */
bool sweep_folder_check(const struct sweep *sweep, const char *folder, struct error *error);

/* A run with no outcome has no row. */
bool sweep_folder_write(const struct sweep *sweep, const json_t *summary, const char *folder,
                        struct error *error);
