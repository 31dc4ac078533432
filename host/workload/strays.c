#include "host/workload/strays.h"

#include <dirent.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

#include "base/files.h"
#include "base/vec.h"

enum { MAX_FILE_BYTES = 8 << 20 };

struct process {
    pid_t pid, parent;
};
typedef VEC(struct process) process_list;

/* To be freed; NULL if the process is gone, or not ours to see. */
static char *read_about(pid_t pid, const char *file, size_t *size_bytes)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", (int)pid, file);
    return file_read(path, MAX_FILE_BYTES, size_bytes, &(struct error){0});
}

static process_list list_processes(void)
{
    process_list processes = {0};
    DIR *folder = opendir("/proc");
    for (const struct dirent *entry; folder && (entry = readdir(folder));) {
        const pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        char *status = pid > 0 ? read_about(pid, "stat", &(size_t){0}) : NULL;
        /* "PID (NAME) STATE PARENT ...", where the name may hold anything. */
        const char *rest = status ? strrchr(status, ')') : NULL;
        if (rest && strlen(rest) > strlen(") S "))
            vec_push(&processes,
                     (struct process){pid, (pid_t)strtol(rest + strlen(") S "), NULL, 10)});
        free(status);
    }
    if (folder)
        closedir(folder);
    return processes;
}

void strays_signal_descendants(int signal_number)
{
    process_list processes = list_processes();
    VEC(pid_t) family = {0};
    vec_push(&family, getpid());
    for (size_t i = 0; i < family.count; i++) {
        VEC_EACH(process, &processes) {
            if (process->parent != family.items[i])
                continue;
            process->parent = 0;
            kill(process->pid, signal_number);
            vec_push(&family, process->pid);
        }
    }
    vec_free(&family);
    vec_free(&processes);
}

bool strays_signal_marked(const char *setting, int signal_number)
{
    process_list processes = list_processes();
    bool has_found = false;
    VEC_EACH(process, &processes) {
        size_t size_bytes = 0;
        char *settings = read_about(process->pid, "environ", &size_bytes);
        for (size_t at = 0; settings && at < size_bytes; at += strlen(settings + at) + 1)
            if (strcmp(settings + at, setting) == 0)
                has_found |= kill(process->pid, signal_number) == 0;
        free(settings);
    }
    vec_free(&processes);
    return has_found;
}
