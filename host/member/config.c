#include "host/member/config.h"

#include <strings.h>

#include "base/text.h"

const char *config_section(wire_role role)
{
    return role == WIRE__ROLE__TENANT ? "agent" : member_role_name(role);
}

const char *config_file_stem(wire_role role)
{
    return role == WIRE__ROLE__ADMINISTRATOR ? "admin" : config_section(role);
}

struct config config_default(wire_role role)
{
    struct config config = {.role = role,
                            .journal_limit = DEFAULT_JOURNAL_LIMIT,
                            .power.terms = power_config_default(),
                            .driver = driver_config_default(),
                            .agent.lost_after_ms = DEFAULT_LOST_AFTER_MS};
    solver_named("dp", &config.agent.solver);
    return config;
}

void config_free(struct config *config)
{
    vec_free(&config->capacity);
    vec_free(&config->labels);
    vec_free(&config->http.hosts);
    arena_free(&config->arena);
}

const char *config_resolve(struct arena *arena, const char *config_path, const char *path)
{
    const char *slash = strrchr(config_path, '/');
    if (path[0] == '/' || !slash)
        return path;
    return arena_format(arena, "%.*s/%s", (int)(slash - config_path), config_path, path);
}

static size_t resource_position(const wire_charter *terms, const char *name)
{
    size_t in_other_case = terms->n_resources;
    for (size_t r = 0; r < terms->n_resources; r++) {
        if (strcmp(terms->resources[r]->name, name) == 0)
            return r;
        if (strcasecmp(terms->resources[r]->name, name) == 0)
            in_other_case = r;
    }
    return in_other_case;
}

static bool unknown_resource(const struct config *config, const struct capacity_setting *setting,
                             const wire_charter *terms, struct error *error)
{
    struct arena arena = {0};
    const char *names = terms->resources[0]->name;
    for (size_t r = 1; r < terms->n_resources; r++)
        names = arena_format(&arena, "%s, %s", names, terms->resources[r]->name);
    error_format(error, ERROR_INPUT, "%s:%u: the pool has no resource %s; it has %s", config->path,
                 setting->line, text_quoted(setting->resource).text, names);
    arena_free(&arena);
    return false;
}

bool config_for_node(const struct config *config, const struct charter *charter,
                     struct node_config *node, struct error *error)
{
    const wire_charter *terms = charter->terms;
    *node = (struct node_config){.labels = config->labels.items,
                                 .label_count = config->labels.count,
                                 .state = config->state,
                                 .journal_limit = config->journal_limit};
    bool is_set[MAX_RESOURCES] = {0};
    VEC_EACH(setting, &config->capacity) {
        const size_t r = resource_position(terms, setting->resource);
        if (r == terms->n_resources)
            return unknown_resource(config, setting, terms, error);
        if (is_set[r])
            return error_set(error, ERROR_INPUT, "%s:%u: %s is already set", config->path,
                             setting->line, text_quoted(terms->resources[r]->name).text);
        node->capacity_milli[r] = setting->milli;
        is_set[r] = true;
    }
    for (size_t r = 0; r < terms->n_resources; r++)
        if (!is_set[r])
            return error_set(error, ERROR_INPUT,
                             "%s: [capacity] lacks the pool's resource %s; write 0 if this node "
                             "has none",
                             config->path, text_quoted(terms->resources[r]->name).text);
    return true;
}
