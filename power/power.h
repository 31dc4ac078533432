/* Power: starts the machines that the charter lists when tasks wait, and releases those that stand
 * empty. It owns no task, and the pool goes on without it. */
#pragma once

#include "core/batch/terms.h"
#include "proto/driver.h"

#define IDLE_AS_LONG_AS_SETUP UINT64_MAX

struct power_config {
    enum batch_policy policy; /* clairvoyant leaves jobs with no duration to non-clairvoyant */
    int64_t epsilon_micro;
    uint64_t min_duration_ms;
    uint64_t idle_timeout_ms; /* or IDLE_AS_LONG_AS_SETUP */
    uint64_t hook_timeout_ms;
    uint32_t min_spare;
    uint32_t max_machines; /* of those that are listed; zero for no ceiling */
    bool is_dry_run;
};

struct power_config power_config_default(void);

/* A restart is this, over whatever had been written. NULL if the records are damaged. */
struct role *power_new(const struct role_setup *setup, const struct power_config *config,
                       struct error *error);

/* As it answers AskPower. */
wire_power_status *power_status(struct role *role, struct arena *arena);

/* Every `state` of a machine in that, and then NULL. */
const char *power_state_name_at(size_t position);
