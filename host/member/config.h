/* A member's configuration file. docs/config.md lists the keys. */
#pragma once

#include "agent/agent.h"
#include "host/http/settings.h"
#include "host/power/settings.h"
#include "host/workload/settings.h"
#include "resource/node.h"

enum { DEFAULT_JOURNAL_LIMIT = 10000 };

struct capacity_setting {
    const char *resource;
    int64_t milli;
    unsigned line;
};

struct config {
    const char *path; /* that it was read from */
    wire_role role;
    const char *key_path, *database_path;
    const char *listen, *advertise; /* HOST:PORT, or NULL */
    struct http_settings http;

    /* A node's. */
    VEC(struct capacity_setting) capacity;
    VEC(const char *) labels;
    enum node_state state;
    uint64_t journal_limit;
    struct driver_config driver;

    struct agent_config agent;
    struct power_settings power;
    struct arena arena;
};

/* The name of a role's section, which is also that of its daemon. */
const char *config_section(wire_role role);
/* The name of its files, less .ini, .key or .db. */
const char *config_file_stem(wire_role role);

struct config config_default(wire_role role);
void config_free(struct config *config);

/* The path that --config gave, if any, or else COLLOC_CONFIG's, or else that of this machine's
 * member in that role, or in any. It lasts until the next call. NULL if there is none. */
const char *config_locate_for(wire_role role, const char *option, struct error *error);
const char *config_locate(const char *option, struct error *error);

/* The config is to be freed either way. Its paths come out usable from the working folder. */
bool config_read(struct config *config, const char *path, struct error *error);

/* The file that reads back as this config, to be freed. Paths are written as they are. */
char *config_text(const struct config *config);

/* A path that is relative to the folder of the file at `config_path`, as seen from here. */
const char *config_resolve(struct arena *arena, const char *config_path, const char *path);

/* Matches the capacities to the charter's resources. The result borrows from the config. */
bool config_for_node(const struct config *config, const struct charter *charter,
                     struct node_config *node, struct error *error);
