#include <dirent.h>
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "host/workload/task_log.h"

/* Of tasks that have left: how many logs stay, and how many full ones they may add up to. */
enum { MOST_LOGS = 2000, MOST_FULL_LOGS = 64 };

struct old_log {
    const char *path;
    int64_t left_ms;
    uint64_t size_bytes;
};

/* -1 if it has a writer. */
static int lock_unused(const char *path)
{
    const int fd = open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (fd < 0 || flock(fd, LOCK_EX | LOCK_NB) == 0)
        return fd;
    close(fd);
    return -1;
}

static int64_t milliseconds_of(struct timespec time)
{
    return (int64_t)time.tv_sec * 1000 + time.tv_nsec / 1000000;
}

static bool examine(struct old_log *log)
{
    struct stat status = {0};
    const int fd = lock_unused(log->path);
    if (fd < 0)
        return false;
    fstat(fd, &status);
    log->left_ms = milliseconds_of(status.st_mtim);
    segment_list segments = task_log_segments(fd);
    VEC_EACH(segment, &segments)
        log->size_bytes += segment->size_bytes;
    vec_free(&segments);
    close(fd);
    return true;
}

static int newest_first(const void *first, const void *second)
{
    const struct old_log *a = first, *b = second;
    return (a->left_ms < b->left_ms) - (a->left_ms > b->left_ms);
}

void task_log_sweep(const wire_regime *regime)
{
    struct arena arena = {0};
    VEC(struct old_log) logs = {0};
    DIR *folder = opendir(regime->logs_folder);
    if (!folder)
        return;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        struct old_log log = {arena_format(&arena, "%s/%s", regime->logs_folder, entry->d_name)};
        if (entry->d_name[0] != '.' && examine(&log))
            vec_push(&logs, log);
    }
    closedir(folder);
    if (logs.count)
        qsort(logs.items, logs.count, sizeof *logs.items, newest_first);

    const int64_t oldest_ms = (int64_t)clock_unix_ms() - (int64_t)regime->log_keep_ms;
    uint64_t total_bytes = 0;
    VEC_EACH(log, &logs) {
        total_bytes += log->size_bytes;
        const bool stays = log->left_ms > oldest_ms && log - logs.items < MOST_LOGS &&
                           total_bytes / MOST_FULL_LOGS <= regime->log_bytes;
        const int fd = stays ? -1 : lock_unused(log->path);
        if (fd >= 0) {
            folder_remove(log->path, &(struct error){0});
            close(fd);
        }
    }
    vec_free(&logs);
    arena_free(&arena);
}
