#include "host/workload/settings.h"

#include <inttypes.h>
#include <strings.h>

#include "formats/quantity.h"
#include "host/member/config.h"
#include "host/member/ini_file.h"

const char *const driver_names[] = {"none", "exec", "hook", NULL};
const char *const isolation_names[] = {"full", "users", "none", NULL};

enum { LEAST_USER = 1000, LEAST_LOG_BYTES = 64 << 10, MOST_PROCESSES = 4194304 };

#define AT(field) offsetof(struct driver_config, field)

static const struct key {
    const char *name;
    enum {
        KEY_DRIVER,
        KEY_ISOLATION,
        KEY_PATH,
        KEY_CGROUP,
        KEY_USERS,
        KEY_COUNT,
        KEY_SIZE,
        KEY_TIME
    } type;
    size_t offset;
} keys[] = {
    {"driver", KEY_DRIVER, AT(kind)},
    {"isolation", KEY_ISOLATION, AT(isolation)},
    {"work_folder", KEY_PATH, AT(work_folder)},
    {"cgroup", KEY_CGROUP, AT(cgroup)},
    {"users", KEY_USERS, AT(users)},
    {"max_processes", KEY_COUNT, AT(max_processes)},
    {"log_size", KEY_SIZE, AT(log_bytes)},
    {"log_keep", KEY_TIME, AT(log_keep_ms)},
    {"hook_start", KEY_PATH, AT(hook_start)},
    {"hook_stop", KEY_PATH, AT(hook_stop)},
    {"hook_status", KEY_PATH, AT(hook_status)},
    {"hook_timeout", KEY_TIME, AT(hook_timeout_ms)},
    {"hook_interval", KEY_TIME, AT(hook_interval_ms)},
};
_Static_assert(COUNT_OF(keys) <= MAX_DRIVER_KEYS, "a reader notes a line for each key");

struct driver_config driver_config_default(void)
{
    /* These users lie above those that systemd and useradd give to containers. */
    return (struct driver_config){.users = {1900000000, 1999999999},
                                  .max_processes = 4096,
                                  .log_bytes = 8 << 20,
                                  .log_keep_ms = UINT64_C(24) * 3600 * 1000,
                                  .hook_timeout_ms = 60000,
                                  .hook_interval_ms = 2000};
}

const char *driver_key_at(size_t position)
{
    return position < COUNT_OF(keys) ? keys[position].name : NULL;
}

static bool read_choice(const char *value, const char *const *names, unsigned *choice)
{
    for (*choice = 0; names[*choice]; ++*choice)
        if (strcasecmp(value, names[*choice]) == 0)
            return true;
    return false;
}

static bool read_users(const char *value, struct user_range *users, struct arena *arena)
{
    char *text = arena_text(arena, value), *dash = strchr(text, '-');
    uint64_t first, last;
    if (!dash)
        return false;
    *dash = '\0';
    if (!count_parse(text, LEAST_USER, INT32_MAX, &first) ||
        !count_parse(dash + 1, first, INT32_MAX, &last))
        return false;
    *users = (struct user_range){(uint32_t)first, (uint32_t)last};
    return true;
}

static bool read_size(const char *value, uint64_t *bytes)
{
    int64_t milli;
    if (quantity_parse(value, &milli) != QUANTITY_OK)
        return false;
    *bytes = (uint64_t)milli / 1000;
    return *bytes >= LEAST_LOG_BYTES;
}

const char *driver_config_set(struct driver_config *config, size_t key, const char *value,
                              const char *config_path, struct arena *arena)
{
    void *field = (char *)config + keys[key].offset;
    switch (keys[key].type) {
    case KEY_DRIVER:
        return read_choice(value, driver_names, field) ? NULL
                                                       : "is not a driver; use none, exec or hook";
    case KEY_ISOLATION:
        return read_choice(value, isolation_names, field)
                   ? NULL
                   : "is not a level of isolation; use full, users or none";
    case KEY_PATH:
        *(const char **)field = config_resolve(arena, config_path, value);
        return *value ? NULL : "is empty; give a path";
    case KEY_CGROUP:
        *(const char **)field = value;
        return *value == '/' ? NULL
                             : "is not a cgroup; write it as /proc/self/cgroup does, like /colloc";
    case KEY_USERS:
        return read_users(value, field, arena)
                   ? NULL
                   : "is not a range of user ids from 1000 up; write it like 61000-64999";
    case KEY_COUNT:
        return count_parse(value, 1, MOST_PROCESSES, field)
                   ? NULL
                   : "is not a whole number from 1 to 4194304";
    case KEY_SIZE:
        return read_size(value, field) ? NULL : "is not a size of 64Ki or more; write it like 8Mi";
    case KEY_TIME: break;
    }
    return ini_time(value, field);
}

/* NULL for a path that is not set. */
static const char *text_of(const struct driver_config *config, const struct key *key,
                           struct arena *arena)
{
    const void *field = (const char *)config + key->offset;
    const uint64_t *number = field;
    switch (key->type) {
    case KEY_DRIVER: return driver_names[config->kind];
    case KEY_ISOLATION: return isolation_names[config->isolation];
    case KEY_PATH:
    case KEY_CGROUP: return *(const char *const *)field;
    case KEY_USERS:
        return arena_format(arena, "%" PRIu32 "-%" PRIu32, config->users.first, config->users.last);
    case KEY_COUNT:
    case KEY_SIZE: return arena_format(arena, "%" PRIu64, *number);
    case KEY_TIME: break;
    }
    return arena_format(arena, "%" PRIu64 "ms", *number);
}

void driver_config_write(const struct driver_config *config, FILE *out, struct arena *arena)
{
    const struct driver_config usual = driver_config_default();
    for (const struct key *key = keys; key < keys + COUNT_OF(keys); key++) {
        const char *text = text_of(config, key, arena), *usual_text = text_of(&usual, key, arena);
        if (text && (!usual_text || strcmp(text, usual_text) != 0))
            fprintf(out, "%s = %s\n", key->name, ini_quoted_value(arena, text));
    }
}
