/* The daemon has threads, so after the fork only calls that are safe in a signal handler are made.
 */
#include "host/power/keeper.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"

enum { LOCK_FD = 3, FIRST_FREE_FD = 4 };

/* It must not keep the daemon's port or streams, nor pass the lock on to what the hook starts. */
static void keep_only_own_files(const struct keeper_brief *brief)
{
    const int lock_fd = fcntl(brief->lock_fd, F_DUPFD, FIRST_FREE_FD);
    dup2(brief->log_fd, STDOUT_FILENO);
    dup2(brief->log_fd, STDERR_FILENO);
    dup3(lock_fd, LOCK_FD, O_CLOEXEC);
    const int nothing_fd = open("/dev/null", O_RDONLY);
    if (nothing_fd >= 0)
        dup2(nothing_fd, STDIN_FILENO);
    closefrom(FIRST_FREE_FD);
}

static _Noreturn void become_hook(const struct keeper_brief *brief, int failure_fd)
{
    sigset_t none;
    sigemptyset(&none);
    sigprocmask(SIG_SETMASK, &none, NULL);
    signal(SIGPIPE, SIG_DFL);
    signal(SIGXFSZ, SIG_DFL);
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (chdir(brief->folder) == 0)
        execve(brief->arguments[0], brief->arguments, brief->environment);
    const int cause = errno;
    _exit(write(failure_fd, &cause, sizeof cause) < 0 ? 126 : 127);
}

static void await_hook(pid_t hook, const sigset_t *endings, uint64_t timeout_ms,
                       struct run_report *report)
{
    const uint64_t end_ms = clock_now_ms() + timeout_ms;
    int status = 0;
    while (waitpid(hook, &status, WNOHANG) == 0) {
        const uint64_t now_ms = clock_now_ms();
        if (now_ms >= end_ms) {
            kill(-hook, SIGKILL);
            waitpid(hook, &status, 0);
            report->ending = RUN_TIMED_OUT;
            return;
        }
        const uint64_t left_ms = end_ms - now_ms;
        sigtimedwait(
            endings, NULL,
            &(struct timespec){(time_t)(left_ms / 1000), (long)(left_ms % 1000) * 1000000});
    }
    report->ending = WIFEXITED(status) ? RUN_EXITED : RUN_SIGNALLED;
    report->number = WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status);
}

static struct run_report run(const struct keeper_brief *brief)
{
    struct run_report report = {RUN_REPORT_FORMAT, RUN_NOT_STARTED, brief->ticket};
    sigset_t endings;
    sigemptyset(&endings);
    sigaddset(&endings, SIGCHLD);
    sigprocmask(SIG_BLOCK, &endings, NULL);
    signal(SIGCHLD, SIG_DFL);
    int failure_fds[2];
    const pid_t hook = pipe2(failure_fds, O_CLOEXEC) == 0 ? fork() : -1;
    if (hook == 0)
        become_hook(brief, failure_fds[1]);
    int cause = errno;
    if (hook > 0)
        close(failure_fds[1]);
    if (hook > 0 && read(failure_fds[0], &cause, sizeof cause) <= 0)
        await_hook(hook, &endings, brief->timeout_ms, &report);
    else
        report.number = cause;
    return report;
}

pid_t keeper_start(const struct keeper_brief *brief)
{
    const pid_t keeper = fork();
    if (keeper != 0)
        return keeper;
    setsid();
    keep_only_own_files(brief);
    const struct run_report report = run(brief);
    _exit(pwrite(LOCK_FD, &report, sizeof report, 0) != sizeof report);
}
