#include "host/workload/regime.h"

#include <errno.h>
#include <limits.h>
#include <strings.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/text.h"
#include "host/workload/cgroup.h"

/* Tenants' users must be able to reach their folders, and the node's own is closed to them. */
#define SHARED_WORK_FOLDER "/var/lib/colloc-work"

/* For a task that asks for none: asking for nothing must not buy the whole machine. */
enum { SPARE_CPU_MILLI = 100, SPARE_MEMORY_BYTES = 64 << 20 };

bool regime_has_users(const wire_regime *regime)
{
    return regime->driver == DRIVER_EXEC && regime->isolation != ISOLATION_NONE;
}

static char *absolute(const char *path, struct arena *arena)
{
    char here[PATH_MAX];
    return *path == '/' || !getcwd(here, sizeof here) ? arena_text(arena, path)
                                                      : arena_format(arena, "%s/%s", here, path);
}

static bool find_hook(const char *key, const char *path, char **found, struct arena *arena,
                      struct error *error)
{
    struct stat status;
    if (!path)
        return error_set(error, ERROR_INPUT, "the driver `hook` needs `%s = PROGRAM`", key);
    if (stat(path, &status) != 0 || access(path, X_OK) != 0)
        return error_set(error, ERROR_INPUT, "%s: cannot run %s: %s", key, path, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return error_set(error, ERROR_INPUT, "%s: %s is not a program", key, path);
    *found = absolute(path, arena);
    return true;
}

/* Whoever could rename a folder on the way could have root hand any other folder to a tenant. */
static bool check_way_in(char *path, struct error *error)
{
    for (bool is_last = true; *path; is_last = false) {
        struct stat status;
        if (stat(path, &status) != 0)
            return error_set_errno(error, "%s: cannot look at it", path);
        const bool is_guarded = !(status.st_mode & 022) || (!is_last && (status.st_mode & S_ISVTX));
        if (status.st_uid != 0 || !is_guarded || !(status.st_mode & S_IXOTH))
            return error_set(error, ERROR_INPUT,
                             "work_folder: %s must belong to root, let all users pass, and let no "
                             "other write; mend that, or choose another folder",
                             path);
        *strrchr(path, '/') = '\0';
    }
    return true;
}

static bool prepare_users(wire_regime *regime, struct arena *arena, struct error *error)
{
    if (geteuid() != 0)
        return error_set(
            error, ERROR_RUNTIME,
            "the driver `exec` needs root, to give each tenant a user and each task "
            "its limits; or choose isolation `none`, and commands run as you, with no limits");
    const mode_t mask = umask(022);
    const bool is_there = folder_make(regime->work_folder, 0711, error);
    umask(mask);
    char real[PATH_MAX];
    if (!is_there)
        return false;
    if (!realpath(regime->work_folder, real))
        return error_set_errno(error, "%s: cannot look at it", regime->work_folder);
    regime->work_folder = arena_text(arena, real);
    return check_way_in(real, error);
}

static bool prepare_limits(const struct driver_config *config, wire_regime *regime,
                           struct arena *arena, struct error *error)
{
    struct cgroup parent;
    struct error cause;
    if (!cgroup_prepare(config->cgroup, arena, &parent, &cause))
        return error_set(error, ERROR_RUNTIME,
                         "the driver `exec` cannot enforce cpu and memory here: %s. Give it a "
                         "writable cgroup, or choose isolation `users` to go without limits",
                         cause.message);
    regime->cgroup_parents = parent.paths;
    regime->n_cgroup_parents = parent.count;
    return true;
}

static bool prepare(const struct driver_config *config, wire_regime *regime, struct arena *arena,
                    struct error *error)
{
    if (config->kind == DRIVER_HOOK)
        return find_hook("hook_start", config->hook_start, &regime->hook_start, arena, error) &&
               find_hook("hook_stop", config->hook_stop, &regime->hook_stop, arena, error) &&
               find_hook("hook_status", config->hook_status, &regime->hook_status, arena, error);
    return !regime_has_users(regime) ||
           (prepare_users(regime, arena, error) &&
            (config->isolation != ISOLATION_FULL || prepare_limits(config, regime, arena, error)));
}

wire_regime *regime_make(const struct driver_config *config, const char *folder, member_id node,
                         struct arena *arena, struct error *error)
{
    wire_regime *regime = arena_alloc(arena, 1, sizeof *regime);
    *regime =
        *WIRE(regime, .node = node, .driver = config->kind, .isolation = config->isolation,
              .first_user = config->users.first, .last_user = config->users.last,
              .max_processes = config->max_processes,
              .logs_folder = arena_format(arena, "%s/logs", folder), .log_bytes = config->log_bytes,
              .log_keep_ms = config->log_keep_ms, .hook_timeout_ms = config->hook_timeout_ms,
              .hook_interval_ms = config->hook_interval_ms);
    const char *usual =
        regime_has_users(regime) ? SHARED_WORK_FOLDER : arena_format(arena, "%s/work", folder);
    regime->work_folder = absolute(config->work_folder ? config->work_folder : usual, arena);
    if (!prepare(config, regime, arena, error))
        return NULL;
    const char *paths[] = {folder, regime->work_folder, regime->hook_start, regime->hook_stop,
                           regime->hook_status};
    for (size_t i = 0; config->kind != DRIVER_NONE && i < COUNT_OF(paths); i++) {
        if (paths[i] && !text_is_printable(paths[i])) {
            error_format(error, ERROR_INPUT, "%s: a driver needs paths of printable UTF-8",
                         text_quoted(paths[i]).text);
            return NULL;
        }
    }
    return regime;
}

bool regime_check(const struct driver_config *config, struct error *error)
{
    struct arena arena = {0};
    const bool done = regime_make(config, "", 0, &arena, error) != NULL;
    arena_free(&arena);
    return done;
}

/* The number of resources, if there is none of that name. */
static size_t position_of(const char *resource, const struct charter *charter)
{
    size_t r = 0;
    while (r < charter->terms->n_resources &&
           strcasecmp(charter->terms->resources[r]->name, resource) != 0)
        r++;
    return r;
}

bool regime_suits(const struct driver_config *config, const struct charter *charter,
                  struct error *error)
{
    const size_t count = charter->terms->n_resources;
    return config->kind != DRIVER_EXEC || config->isolation != ISOLATION_FULL ||
           (position_of("cpu", charter) < count && position_of("memory", charter) < count) ||
           error_set(error, ERROR_INPUT,
                     "the driver `exec` takes its limits from resources named cpu and memory, and "
                     "the pool does not have both; choose isolation `users` to go without limits");
}

static uint64_t demand_milli(const wire_spec *spec, const char *resource,
                             const struct charter *charter)
{
    const size_t r = position_of(resource, charter);
    return r < spec->n_demand_milli ? (uint64_t)spec->demand_milli[r] : 0;
}

static char *name_of(member_id id, const struct charter *charter)
{
    const wire_member *member = charter_member(charter, id);
    return member ? member->name : "";
}

wire_assignment regime_assign(const wire_regime *regime, const wire_copy *copy,
                              const struct charter *charter)
{
    const uint64_t cpu_milli = demand_milli(copy->spec, "cpu", charter);
    const uint64_t memory_bytes = demand_milli(copy->spec, "memory", charter) / 1000;
    return *WIRE(assignment, .regime = (wire_regime *)regime, .copy = (wire_copy *)copy,
                 .node_name = name_of(regime->node, charter),
                 .tenant_name = name_of(copy->tenant, charter),
                 .cpu_milli = cpu_milli ? cpu_milli : SPARE_CPU_MILLI,
                 .memory_bytes = memory_bytes ? memory_bytes : SPARE_MEMORY_BYTES);
}
