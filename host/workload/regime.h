/* A node's settings for running commands, checked against this machine. */
#pragma once

#include "host/workload/settings.h"
#include "proto/charter.h"
#include "wire/supervision.pb-c.h"

typedef Wire__Assignment wire_assignment;
typedef Wire__Regime wire_regime;

/* Can this process run commands as the config asks? If not, the error says why, and what to do. */
bool regime_check(const struct driver_config *config, struct error *error);

/* The same, and the result. `folder` is the node's own for workloads, and is absolute. */
wire_regime *regime_make(const struct driver_config *config, const char *folder, member_id node,
                         struct arena *arena, struct error *error);

/* Does the pool have the resources that limits are taken from? */
bool regime_suits(const struct driver_config *config, const struct charter *charter,
                  struct error *error);

/* It borrows from all three. */
wire_assignment regime_assign(const wire_regime *regime, const wire_copy *copy,
                              const struct charter *charter);

/* Does each tenant get a user of its own? */
bool regime_has_users(const wire_regime *regime);
