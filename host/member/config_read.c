#include <strings.h>

#include "base/text.h"
#include "formats/quantity.h"
#include "host/member/config.h"
#include "host/member/ini_file.h"
#include "proto/spec.h"

enum {
    NODES = 1 << WIRE__ROLE__NODE,
    AGENTS = 1 << WIRE__ROLE__TENANT,
    LISTENERS = NODES | 1 << WIRE__ROLE__COORDINATOR | 1 << WIRE__ROLE__POWER,
    DAEMONS = LISTENERS | AGENTS,
    EVERYONE = DAEMONS | 1 << WIRE__ROLE__ADMINISTRATOR,
};

enum { MAX_KEYS = 32 };

struct reader {
    struct config *config;
    bool has_role;
    unsigned key_lines[MAX_KEYS]; /* beside `keys`; zero until it is seen */
    unsigned driver_key_lines[MAX_DRIVER_KEYS];
    unsigned power_key_lines[MAX_KEYS];
    uint64_t degree, max_depth; /* kept apart, as they may come before the solver */
};

/* Each returns NULL if the value is good, and otherwise what is wrong and what would be right. */
typedef const char *value_reader(struct reader *reader, const char *value);

static const char *read_path(struct config *config, const char *value, const char **path)
{
    *path = config_resolve(&config->arena, config->path, value);
    return *value ? NULL : "is empty; give the path of a file";
}

static const char *read_key(struct reader *reader, const char *value)
{
    return read_path(reader->config, value, &reader->config->key_path);
}

static const char *read_database(struct reader *reader, const char *value)
{
    return read_path(reader->config, value, &reader->config->database_path);
}

static const char *read_address(const char *value, const char **address)
{
    *address = value;
    return address_is_valid(value) ? NULL
                                   : "is not an address; write it like 10.0.0.5:7460, "
                                     "host.example:7460 or [fd00::5]:7460";
}

static const char *read_listen(struct reader *reader, const char *value)
{
    return read_address(value, &reader->config->listen);
}

static const char *read_advertise(struct reader *reader, const char *value)
{
    if (strncmp(value, "0.0.0.0:", 8) == 0 || strncmp(value, "[::]:", 5) == 0)
        return "cannot be dialled; give an address at which others reach this machine";
    return read_address(value, &reader->config->advertise);
}

static const char *read_state(struct reader *reader, const char *value)
{
    for (enum node_state state = NODE_ON; state <= NODE_OFF; state++) {
        if (strcasecmp(value, node_state_name(state)) == 0) {
            reader->config->state = state;
            return NULL;
        }
    }
    return "is not a state; use on, cordoned, draining or off";
}

static const char *read_label(struct reader *reader, const char *value)
{
    if (!text_is_name(value))
        return "is not a label; use 1 to 253 bytes of UTF-8, with no control characters";
    if (strcmp(value, COMMANDS_LABEL) == 0)
        return "comes with a driver; write `driver = exec` or `driver = hook` instead";
    if (reader->config->labels.count == MAX_NODE_LABELS)
        return "is past the limit of 256 labels";
    vec_push(&reader->config->labels, value);
    return NULL;
}

static const char *read_journal_limit(struct reader *reader, const char *value)
{
    return count_parse(value, 0, UINT64_MAX, &reader->config->journal_limit)
               ? NULL
               : "is not a count; use a whole number, or 0 to keep every entry";
}

static const char *read_solver(struct reader *reader, const char *value)
{
    struct config *config = reader->config;
    size_t position;
    if (text_find_choice(solver_name_at, value, &position) &&
        solver_named(solver_name_at(position), &config->agent.solver))
        return NULL;
    return arena_format(&config->arena, "is not a solver; use %s",
                        text_choices(&config->arena, solver_name_at));
}

static const char *read_tree_size(const char *value, uint64_t *size)
{
    return count_parse(value, 1, UINT32_MAX, size) ? NULL : "is not a whole number above zero";
}

static const char *read_degree(struct reader *reader, const char *value)
{
    return read_tree_size(value, &reader->degree);
}

static const char *read_max_depth(struct reader *reader, const char *value)
{
    return read_tree_size(value, &reader->max_depth);
}

static const char *read_lost_after(struct reader *reader, const char *value)
{
    return ini_time(value, &reader->config->agent.lost_after_ms);
}

static const char *read_http(struct reader *reader, const char *value)
{
    return http_set_address(&reader->config->http, value, &reader->config->arena);
}

static const char *read_http_host(struct reader *reader, const char *value)
{
    return http_add_host(&reader->config->http, value);
}

static const char *read_stuck_after(struct reader *reader, const char *value)
{
    return ini_time(value, &reader->config->http.stuck_after_ms);
}

static const struct key {
    const char *name;
    value_reader *read;
    unsigned roles;
    bool is_list; /* of words, on any number of lines */
} keys[] = {
    {"key", read_key, EVERYONE},
    {"database", read_database, EVERYONE},
    {"listen", read_listen, LISTENERS},
    {"advertise", read_advertise, LISTENERS},
    {"state", read_state, NODES},
    {"labels", read_label, NODES, .is_list = true},
    {"journal_limit", read_journal_limit, NODES},
    {"solver", read_solver, AGENTS},
    {"degree", read_degree, AGENTS},
    {"max_depth", read_max_depth, AGENTS},
    {"lost_after", read_lost_after, AGENTS},
    {"http", read_http, DAEMONS},
    {"http_hosts", read_http_host, DAEMONS, .is_list = true},
    {"stuck_after", read_stuck_after, DAEMONS},
};
_Static_assert(COUNT_OF(keys) <= MAX_KEYS, "a reader notes a line for each key");

static bool heed(const char *key, const char *value, const char *advice, struct error *error)
{
    return !advice ||
           error_set(error, ERROR_INPUT, "%s: %s %s", key, text_quoted(value).text, advice);
}

static bool note_line(unsigned *line, const char *key, const struct ini_entry *entry,
                      struct error *error)
{
    if (*line)
        return error_set(error, ERROR_INPUT, "%s is already set on line %u", key, *line);
    *line = entry->line;
    return true;
}

static bool read_value(struct reader *reader, const struct key *key, const char *value,
                       struct error *error)
{
    return value && heed(key->name, value, key->read(reader, value), error);
}

static bool read_setting(struct reader *reader, const struct key *key,
                         const struct ini_entry *entry, struct error *error)
{
    struct arena *arena = &reader->config->arena;
    if (key->is_list) {
        for (const char *cursor = entry->value; *cursor;)
            if (!read_value(reader, key, ini_word(arena, &cursor, error), error))
                return false;
        return true;
    }
    return note_line(&reader->key_lines[key - keys], key->name, entry, error) &&
           read_value(reader, key, ini_text(arena, entry->value, error), error);
}

static bool read_driver_setting(struct reader *reader, size_t key, const struct ini_entry *entry,
                                struct error *error)
{
    struct config *config = reader->config;
    const char *name = driver_key_at(key), *value = ini_text(&config->arena, entry->value, error);
    return value && note_line(&reader->driver_key_lines[key], name, entry, error) &&
           heed(name, value,
                driver_config_set(&config->driver, key, value, config->path, &config->arena),
                error);
}

static bool read_power_setting(struct reader *reader, size_t key, const struct ini_entry *entry,
                               struct error *error)
{
    struct config *config = reader->config;
    const char *name = power_key_at(key), *value = ini_text(&config->arena, entry->value, error);
    return value && note_line(&reader->power_key_lines[key], name, entry, error) &&
           heed(name, value,
                power_settings_set(&config->power, key, value, config->path, &config->arena),
                error);
}

static bool read_role_entry(struct reader *reader, const struct ini_entry *entry,
                            struct error *error)
{
    struct config *config = reader->config;
    const char *known = NULL;
    for (const struct key *key = keys; key < keys + COUNT_OF(keys); key++) {
        if (!(key->roles & 1U << config->role))
            continue;
        if (strcasecmp(entry->key, key->name) == 0)
            return read_setting(reader, key, entry, error);
        known = known ? arena_format(&config->arena, "%s, %s", known, key->name) : key->name;
    }
    for (size_t key = 0; config->role == WIRE__ROLE__NODE && driver_key_at(key); key++) {
        if (strcasecmp(entry->key, driver_key_at(key)) == 0)
            return read_driver_setting(reader, key, entry, error);
        known = arena_format(&config->arena, "%s, %s", known, driver_key_at(key));
    }
    for (size_t key = 0; config->role == WIRE__ROLE__POWER && power_key_at(key); key++) {
        if (strcasecmp(entry->key, power_key_at(key)) == 0)
            return read_power_setting(reader, key, entry, error);
        known = arena_format(&config->arena, "%s, %s", known, power_key_at(key));
    }
    return error_set(error, ERROR_INPUT, "%s is not a key of [%s]; its keys are %s",
                     text_quoted(entry->key).text, config_section(config->role), known);
}

static bool read_capacity(struct config *config, const struct ini_entry *entry, struct error *error)
{
    struct capacity_setting setting = {ini_text(&config->arena, entry->key, error),
                                       .line = entry->line};
    const char *value = ini_text(&config->arena, entry->value, error);
    if (!setting.resource || !value)
        return false;
    const struct quoted name = text_quoted(setting.resource);
    if (config->capacity.count == MAX_RESOURCES)
        return error_set(error, ERROR_INPUT, "%s is past the limit of 16 resources", name.text);
    VEC_EACH(earlier, &config->capacity)
        if (strcmp(earlier->resource, setting.resource) == 0)
            return error_set(error, ERROR_INPUT, "%s is already set on line %u", name.text,
                             earlier->line);
    const enum quantity_status status = quantity_parse(value, &setting.milli);
    if (status != QUANTITY_OK)
        return error_set(error, ERROR_INPUT, "capacity %s: %s %s", name.text,
                         text_quoted(value).text, quantity_advice(status));
    vec_push(&config->capacity, setting);
    return true;
}

static bool read_entry(void *context, const struct ini_entry *entry, struct error *error)
{
    struct reader *reader = context;
    struct config *config = reader->config;
    if (strcasecmp(entry->section, "capacity") == 0)
        return read_capacity(config, entry, error);
    for (wire_role role = 0; member_role_name(role); role++) {
        if (strcasecmp(entry->section, config_section(role)) != 0)
            continue;
        if (reader->has_role && role != config->role)
            return error_set(error, ERROR_INPUT,
                             "[%s] cannot share a file with [%s]; give each member its own",
                             config_section(role), config_section(config->role));
        reader->has_role = true;
        config->role = role;
        return read_role_entry(reader, entry, error);
    }
    return error_set(
        error, ERROR_INPUT,
        "%s is in %s%s; put it under [node], [capacity], [agent], [coordinator], [power] or "
        "[administrator]",
        text_quoted(entry->key).text, *entry->section ? "the unknown section " : "no section",
        *entry->section ? text_quoted(entry->section).text : "");
}

static bool check_whole(const struct reader *reader, struct error *error)
{
    const struct config *config = reader->config;
    if (!reader->has_role)
        return error_set(
            error, ERROR_INPUT,
            "%s: needs one of [node], [agent], [coordinator], [power] and [administrator], "
            "with a key and a database",
            config->path);
    if (!config->key_path || !config->database_path)
        return error_set(error, ERROR_INPUT, "%s: [%s] needs `%s = FILE`", config->path,
                         config_section(config->role), config->key_path ? "database" : "key");
    if (config->role != WIRE__ROLE__NODE && config->capacity.count)
        return error_set(error, ERROR_INPUT, "%s:%u: only a node has a [capacity]", config->path,
                         config->capacity.items[0].line);
    if (config->driver.kind != DRIVER_NONE && config->labels.count == MAX_NODE_LABELS)
        return error_set(error, ERROR_INPUT, "%s: a node with a driver may have 255 labels",
                         config->path);
    return true;
}

bool config_read(struct config *config, const char *path, struct error *error)
{
    *config = config_default(WIRE__ROLE__NODE);
    config->path = arena_text(&config->arena, path);
    struct reader reader = {config};
    if (!ini_read(path, read_entry, &reader, error) || !check_whole(&reader, error))
        return false;
    if (reader.degree)
        config->agent.solver.degree = (uint32_t)reader.degree;
    if (reader.max_depth)
        config->agent.solver.max_depth = (uint32_t)reader.max_depth;
    return true;
}
