/* How a node's owner wants commands to be run. docs/drivers.md lists the keys. */
#pragma once

#include <stdint.h>
#include <stdio.h>

#include "base/arena.h"
#include "base/error.h"

/* Both are stored, so their numbers stay. */
enum driver_kind { DRIVER_NONE, DRIVER_EXEC, DRIVER_HOOK };
enum isolation { ISOLATION_FULL, ISOLATION_USERS, ISOLATION_NONE };

/* Beside those, and ended by NULL. */
extern const char *const driver_names[], *const isolation_names[];

struct driver_config {
    unsigned kind, isolation;
    const char *work_folder, *cgroup; /* NULL for the default */
    struct user_range {
        uint32_t first, last;
    } users;
    uint64_t max_processes, log_bytes, log_keep_ms;
    const char *hook_start, *hook_stop, *hook_status;
    uint64_t hook_timeout_ms, hook_interval_ms;
};

struct driver_config driver_config_default(void);

enum { MAX_DRIVER_KEYS = 16 };

/* The keys in turn, and then NULL. */
const char *driver_key_at(size_t position);

/* NULL if the value is good, and otherwise what is wrong and what would be right. The value is
 * borrowed, and a path is relative to the config file's folder. */
const char *driver_config_set(struct driver_config *config, size_t key, const char *value,
                              const char *config_path, struct arena *arena);

/* The lines for all that differs from the default. */
void driver_config_write(const struct driver_config *config, FILE *out, struct arena *arena);
