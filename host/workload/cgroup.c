#include "host/workload/cgroup.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/numbers.h"
#include "base/vec.h"

#define MOUNT "/sys/fs/cgroup"
#define CONTROLLERS "+cpu +memory +pids"

enum { MEMORY, CPU, PIDS };
enum { PERIOD_US = 100000, LEAST_CPU_MILLI = 10, MOST_CPU_MILLI = 100000000 };
enum { MAX_LISTING_BYTES = 64 << 20 };

static const char *const controllers[CGROUP_V1_PATHS] = {"memory", "cpu", "pids"};

static bool is_v2(struct cgroup group)
{
    return group.count == CGROUP_V2_PATHS;
}

static const char *path_for(struct cgroup group, size_t controller)
{
    return group.paths[is_v2(group) ? 0 : controller];
}

/* It leaves errno set. */
static bool put(const char *folder, const char *file, const char *text, struct error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, file);
    const int fd = open(path, O_WRONLY | O_CLOEXEC);
    const bool done = fd >= 0 && write(fd, text, strlen(text)) >= 0;
    const int cause = errno;
    if (!done)
        error_format_errno(error, "%s: cannot write \"%s\"", path, text);
    if (fd >= 0)
        close(fd);
    errno = cause;
    return done;
}

static bool put_number(const char *folder, const char *file, uint64_t number, struct error *error)
{
    char text[24];
    snprintf(text, sizeof text, "%" PRIu64, number);
    return put(folder, file, text, error);
}

/* To be freed; NULL if there is no such file. */
static char *get(const char *folder, const char *file)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, file);
    return file_read(path, MAX_LISTING_BYTES, &(size_t){0}, &(struct error){0});
}

/* Open to all, whatever the umask: runtimes size their heaps and threads by what they read there.
 */
static bool make_folder(const char *path, struct error *error)
{
    return (mkdir(path, 0755) == 0 && chmod(path, 0755) == 0) || errno == EEXIST ||
           error_set_errno(error, "%s: cannot make this cgroup", path);
}

struct cgroup cgroup_child(struct cgroup parent, const char *name, struct arena *arena)
{
    const struct cgroup child = {arena_alloc(arena, parent.count, sizeof(char *)), parent.count};
    for (size_t i = 0; i < parent.count; i++)
        child.paths[i] = arena_format(arena, "%s/%s", parent.paths[i], name);
    return child;
}

/* A kernel that does not count swap has no file for it. */
static bool limit_v2(const char *path, struct cgroup_limits limits, uint64_t quota_us,
                     struct error *error)
{
    char share[48];
    snprintf(share, sizeof share, "%" PRIu64 " %d", quota_us, PERIOD_US);
    return put_number(path, "memory.max", limits.memory_bytes, error) &&
           (put(path, "memory.swap.max", "0", error) || errno == ENOENT) &&
           put(path, "memory.oom.group", "1", error) && put(path, "cpu.max", share, error);
}

static bool limit_v1(char **paths, struct cgroup_limits limits, uint64_t quota_us,
                     struct error *error)
{
    const char *memory = paths[MEMORY];
    return put_number(memory, "memory.limit_in_bytes", limits.memory_bytes, error) &&
           (put_number(memory, "memory.memsw.limit_in_bytes", limits.memory_bytes, error) ||
            errno == ENOENT) &&
           put(memory, "memory.swappiness", "0", error) &&
           put(memory, "memory.oom_control", "0", error) &&
           put_number(paths[CPU], "cpu.cfs_period_us", PERIOD_US, error) &&
           put_number(paths[CPU], "cpu.cfs_quota_us", quota_us, error);
}

bool cgroup_make(struct cgroup group, struct cgroup_limits limits, struct error *error)
{
    for (size_t i = 0; i < group.count; i++)
        if (!make_folder(group.paths[i], error))
            return false;
    const uint64_t cpu_milli = MIN(limits.cpu_milli, MOST_CPU_MILLI);
    const uint64_t quota_us = MAX(cpu_milli, LEAST_CPU_MILLI) * PERIOD_US / 1000;
    return (is_v2(group) ? limit_v2(group.paths[0], limits, quota_us, error)
                         : limit_v1(group.paths, limits, quota_us, error)) &&
           put_number(path_for(group, PIDS), "pids.max", limits.processes, error);
}

/* Moving one thread, as v1 allows, spares the kernel a lock that can take tens of milliseconds. */
bool cgroup_enter(struct cgroup group, struct error *error)
{
    for (size_t i = 0; i < group.count; i++)
        if (!put(group.paths[i], is_v2(group) ? "cgroup.procs" : "tasks", "0", error))
            return false;
    return true;
}

static bool enter_leaf(const char *parent, const char *name, struct error *error)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", parent, name);
    return make_folder(path, error) && put(path, "cgroup.procs", "0", error);
}

void cgroup_shelter(struct cgroup parent)
{
    if (is_v2(parent))
        enter_leaf(parent.paths[0], "supervisors", &(struct error){0});
}

bool cgroup_ran_out_of_memory(struct cgroup group)
{
    static const char key[] = "\noom_kill ";
    char *text =
        get(path_for(group, MEMORY), is_v2(group) ? "memory.events" : "memory.oom_control");
    const char *line = text ? strstr(text, key) : NULL;
    const bool has_killed = line && line[strlen(key)] != '0';
    free(text);
    return has_killed;
}

void cgroup_signal(struct cgroup group, int signal_number)
{
    const char *path = path_for(group, PIDS);
    struct error ignored;
    if (signal_number == SIGKILL) {
        if (is_v2(group) && put(path, "cgroup.kill", "1", &ignored))
            return;
        put(path, "pids.max", "0", &ignored); /* so that none outruns the list by forking */
    }
    char *listing = get(path, "cgroup.procs"), *rest = listing;
    for (const char *line; (line = strsep(&rest, "\n"));) {
        const pid_t pid = (pid_t)strtol(line, NULL, 10);
        if (pid > 0)
            kill(pid, signal_number);
    }
    free(listing);
}

/* The group for pids goes last, as it is where cgroup_signal looks. */
bool cgroup_remove(struct cgroup group)
{
    for (size_t i = 0; i < group.count; i++)
        if (rmdir(group.paths[i]) != 0 && access(group.paths[i], F_OK) == 0)
            return false;
    return true;
}

/* Finding the parent. */

/* Of the hierarchy with that controller; "" is v2's. NULL if there is none. */
static const char *own_group(const char *controller, struct arena *arena)
{
    const char *found = NULL, *wanted = arena_format(arena, ",%s,", controller);
    char *listing = get("/proc/self", "cgroup"), *rest = listing;
    for (char *line; !found && (line = strsep(&rest, "\n"));) {
        strsep(&line, ":");
        const char *names = strsep(&line, ":");
        if (line && strstr(arena_format(arena, ",%s,", names), wanted))
            found = arena_text(arena, line);
    }
    free(listing);
    return found;
}

static char *folder_of(const char *mount, const char *group, struct arena *arena)
{
    return arena_format(arena, "%s%s", mount, strcmp(group, "/") == 0 ? "" : group);
}

/* A group that hands controllers down may hold no process, unless it is the machine's root. */
static bool hand_down(const char *path, struct arena *arena, struct error *error)
{
    if (put(path, "cgroup.subtree_control", CONTROLLERS, error))
        return true;
    const bool is_occupied = errno == EBUSY;
    const char *own = own_group("", arena);
    return is_occupied && own && strcmp(folder_of(MOUNT, own, arena), path) == 0 &&
           enter_leaf(path, "daemon", error) &&
           put(path, "cgroup.subtree_control", CONTROLLERS, error);
}

/* The default is not the service's own group: systemd before 254 starts a service there, and cannot
 * while workloads from its last run keep controllers on below. */
static bool prepare_v2(const char *wanted, struct arena *arena, struct cgroup *parent,
                       struct error *error)
{
    char *path = folder_of(MOUNT, wanted ? wanted : "/colloc", arena);
    *parent = (struct cgroup){arena_copy(arena, &path, sizeof path), CGROUP_V2_PATHS};
    return (wanted || hand_down(MOUNT, arena, error)) && make_folder(path, error) &&
           hand_down(path, arena, error);
}

static bool prepare_v1(const char *wanted, struct arena *arena, struct cgroup *parent,
                       struct error *error)
{
    *parent = (struct cgroup){arena_alloc(arena, CGROUP_V1_PATHS, sizeof(char *)), CGROUP_V1_PATHS};
    for (size_t i = 0; i < CGROUP_V1_PATHS; i++) {
        char *mount = arena_format(arena, MOUNT "/%s", controllers[i]);
        const char *own = own_group(controllers[i], arena);
        if (!own || access(arena_format(arena, "%s/tasks", mount), F_OK) != 0)
            return error_set(error, ERROR_RUNTIME, MOUNT " has no controller for %s",
                             controllers[i]);
        parent->paths[i] = folder_of(mount, wanted ? wanted : own, arena);
        /* A container's mount may start at its own group. */
        if (!wanted && access(parent->paths[i], F_OK) != 0)
            parent->paths[i] = mount;
        if (wanted && !make_folder(parent->paths[i], error))
            return false;
    }
    return true;
}

bool cgroup_prepare(const char *wanted, struct arena *arena, struct cgroup *parent,
                    struct error *error)
{
    const bool has_v2 = access(MOUNT "/cgroup.controllers", F_OK) == 0;
    if (!(has_v2 ? prepare_v2 : prepare_v1)(wanted, arena, parent, error))
        return false;
    const struct cgroup trial =
        cgroup_child(*parent, arena_format(arena, "colloc-trial-%d", (int)getpid()), arena);
    const bool done =
        cgroup_make(trial, (struct cgroup_limits){LEAST_CPU_MILLI, 1 << 24, 1}, error);
    cgroup_remove(trial);
    return done;
}
