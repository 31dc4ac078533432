#include "host/workload/tether.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "host/workload/supervisor.h"
#include "proto/codec.h"

static int open_fifo(const char *folder, const char *name, int access_mode)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    if (access_mode == O_RDWR && mkfifo(path, 0600) != 0 && errno != EEXIST)
        return -1;
    return open(path, access_mode | O_NONBLOCK | O_CLOEXEC);
}

int tether_attach(const char *folder)
{
    return open_fifo(folder, BELL_FILE, O_RDONLY);
}

bool tether_tell(const char *folder, enum control order)
{
    const int fd = open_fifo(folder, CONTROL_FILE, O_WRONLY);
    const bool is_heard = fd >= 0 && write(fd, &(char){(char)order}, 1) == 1;
    if (fd >= 0)
        close(fd);
    return is_heard;
}

/* Runs this very program, even if its file has been replaced. Of our descriptors it gets only the
 * FIFOs, which lie above their new numbers in a daemon. */
static bool spawn(const char *command, const char *folder, byte_span input, const int *fifos,
                  struct error *error)
{
    const int input_fd = memfd_create("input", MFD_CLOEXEC);
    if (input_fd < 0)
        return error_set_errno(error, "cannot start a process");
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input_fd, STDIN_FILENO);
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, "/dev/null", O_WRONLY, 0);
    posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
    if (fifos) {
        posix_spawn_file_actions_adddup2(&actions, fifos[0], CONTROL_FD);
        posix_spawn_file_actions_adddup2(&actions, fifos[1], BELL_FD);
    }
    posix_spawn_file_actions_addclosefrom_np(&actions, fifos ? BELL_FD + 1 : CONTROL_FD);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);

    char *const words[] = {"colloc", (char *)command, (char *)folder, NULL};
    errno = write(input_fd, input.data, input.len) == (ssize_t)input.len
                ? posix_spawn(&(pid_t){0}, "/proc/self/exe", &actions, &attributes, words, environ)
                : ENOMEM;
    const bool done = errno == 0 || error_set_errno(error, "cannot start a process");
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    close(input_fd);
    return done;
}

int tether_launch(const char *folder, byte_span assignment, struct error *error)
{
    if (!folder_make(folder, 0700, error))
        return NO_BELL;
    const int fifos[] = {open_fifo(folder, CONTROL_FILE, O_RDWR),
                         open_fifo(folder, BELL_FILE, O_RDWR)};
    int bell = fifos[0] >= 0 && fifos[1] >= 0 ? tether_attach(folder) : NO_BELL;
    if (bell == NO_BELL) {
        error_format_errno(error, "%s: cannot make a FIFO there", folder);
    } else if (!spawn(SUPERVISE_COMMAND, folder, assignment, fifos, error)) {
        close(bell);
        bell = NO_BELL;
    }
    for (size_t i = 0; i < COUNT_OF(fifos); i++)
        if (fifos[i] >= 0)
            close(fifos[i]);
    return bell;
}

bool tether_sweep_logs(const wire_regime *regime, struct error *error)
{
    struct arena arena = {0};
    const bool done =
        spawn(SWEEP_COMMAND, regime->logs_folder, codec_encode(&arena, &regime->base), NULL, error);
    arena_free(&arena);
    return done;
}
