/* The keys of [power] that no other section has. docs/power.md lists them. */
#pragma once

#include <stdio.h>

#include "power/power.h"

struct power_settings {
    struct power_config terms;
    const char *acquire_path, *release_path; /* or NULL */
};

/* The keys in turn, and then NULL. */
const char *power_key_at(size_t position);

/* NULL if the value is good, and otherwise what is wrong and what would be right. The value is
 * borrowed, and a path is relative to the config file's folder. */
const char *power_settings_set(struct power_settings *settings, size_t key, const char *value,
                               const char *config_path, struct arena *arena);

/* What is left for the owner to fill in, for a new file. */
void power_settings_write_hints(FILE *out);
