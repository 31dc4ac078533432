/* A node, an agent or a coordinator as a process. */
#pragma once

#include "base/error.h"
#include "proto/wire.h"

/* Checks the member's files, and plays its role until SIGTERM or SIGINT. An `http_address`
 * that is not NULL takes the place of the config's. */
bool daemon_run(const char *config_path, wire_role role, const char *http_address,
                struct error *error);

/* For a node whose daemon is stopped: stops its workloads too, and adds them to `count`. */
bool daemon_halt_workloads(const char *config_path, size_t *count, struct error *error);
