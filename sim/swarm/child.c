#include "sim/swarm/child.h"

#include <fcntl.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/files.h"
#include "base/vec.h"
#include "host/net/address.h"

/* As a shell has it. */
enum { STATUS_CANNOT_RUN = 127 };

/* ZeroMQ's threads may hold the allocator's lock at the fork, so all is prepared before it. */
struct launch {
    const struct child_command *command;
    pid_t parent;
    int log_fd;
    VEC(char *) environment;
    char pid_setting[32];
};

static void prepare_environment(struct launch *launch)
{
    for (char **setting = environ; *setting; setting++)
        if (strncmp(*setting, "LISTEN_", strlen("LISTEN_")) != 0)
            vec_push(&launch->environment, *setting);
    if (launch->command->listener != NO_SOCKET) {
        vec_push(&launch->environment, "LISTEN_FDS=1");
        vec_push(&launch->environment, launch->pid_setting);
    }
    vec_push(&launch->environment, NULL);
}

static void append_pid(char *text)
{
    char *digit = text + strlen(text);
    for (pid_t rest = getpid(); rest; rest /= 10)
        digit++;
    for (pid_t rest = getpid(); rest; rest /= 10)
        *--digit = (char)('0' + rest % 10);
}

static bool pass_descriptors(const struct launch *launch)
{
    const int listener = launch->command->listener;
    return dup2(launch->log_fd, STDOUT_FILENO) >= 0 && dup2(launch->log_fd, STDERR_FILENO) >= 0 &&
           (listener == NO_SOCKET || (dup2(listener, FIRST_INHERITED_FD) >= 0 &&
                                      fcntl(FIRST_INHERITED_FD, F_SETFD, 0) == 0));
}

/* A stop that comes before the daemon is ready for it must end the process, not be lost. */
static void reset_signals(void)
{
    sigset_t none;
    sigemptyset(&none);
    signal(SIGTERM, SIG_DFL);
    sigprocmask(SIG_SETMASK, &none, NULL);
}

_Noreturn static void become_daemon(struct launch *launch)
{
    const struct child_command *command = launch->command;
    /* The parent may have died before the request took effect. */
    if (prctl(PR_SET_PDEATHSIG, SIGKILL) != 0 || getppid() != launch->parent)
        _exit(STATUS_CANNOT_RUN);
    setpgid(0, 0);
    /* With far more processes than cores, one that wakes should wait its turn, and then find
     * several messages. */
    sched_setscheduler(0, SCHED_BATCH, &(struct sched_param){0});
    reset_signals();
    append_pid(launch->pid_setting);
    const char *const arguments[] = {command->program,
                                     command->subcommand,
                                     "--config",
                                     command->config_path,
                                     command->http_address ? "--http" : NULL,
                                     command->http_address,
                                     NULL};
    if (pass_descriptors(launch))
        execve(command->program, (char *const *)arguments, launch->environment.items);
    _exit(STATUS_CANNOT_RUN);
}

pid_t child_start(const struct child_command *command, struct error *error)
{
    struct launch launch = {command, getpid(), .pid_setting = "LISTEN_PID="};
    launch.log_fd = open(command->log_path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0600);
    if (launch.log_fd < 0) {
        error_format_errno(error, "%s: cannot write it", command->log_path);
        return 0;
    }
    prepare_environment(&launch);

    sigset_t all, before;
    sigfillset(&all);
    sigprocmask(SIG_SETMASK, &all, &before);
    const pid_t pid = fork();
    if (pid == 0)
        become_daemon(&launch);
    if (pid < 0)
        error_format_errno(error, "cannot start a process");
    sigprocmask(SIG_SETMASK, &before, NULL);

    close(launch.log_fd);
    vec_free(&launch.environment);
    return pid < 0 ? 0 : pid;
}

/* The child holds the file open, so it is emptied in place. A line between the read and that is
 * lost, so the slow write comes after both. */
void child_rotate_log(const struct child_command *command)
{
    struct stat status;
    if (stat(command->log_path, &status) != 0 || status.st_size <= CHILD_LOG_BYTES)
        return;
    struct error ignored;
    size_t size_bytes;
    char *text = file_read(command->log_path, 64 * (size_t)CHILD_LOG_BYTES, &size_bytes, &ignored);
    char *older = alloc_format("%s.1", command->log_path);
    if (truncate(command->log_path, 0) == 0 && text)
        file_replace(older, text, size_bytes, 0600, &ignored);
    free(older);
    free(text);
}
