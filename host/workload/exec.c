/* The driver `exec`: the command is a child of its supervisor. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "host/workload/cgroup.h"
#include "host/workload/premises.h"
#include "host/workload/runner.h"
#include "host/workload/strays.h"
#include "host/workload/users.h"

enum { FIRST_LOOK_MS = 2, LAST_LOOK_MS = 500, MEMORY_LOOK_MS = 1000, STUCK_MS = 10000 };

/* From the child, through a pipe that a successful exec closes. */
struct failure {
    uint32_t exit_code;
    struct error error;
};

/* It has no paths if the node goes without limits. */
static struct cgroup group_of(struct run *run)
{
    const wire_regime *regime = run->assignment->regime;
    return cgroup_child((struct cgroup){regime->cgroup_parents, regime->n_cgroup_parents},
                        premises_id(run->assignment, &run->arena), &run->arena);
}

/* An owner may shield the daemon from the kernel's killer, and that must not pass to a workload. */
static void drop_memory_shield(void)
{
    FILE *file = fopen("/proc/self/oom_score_adj", "we");
    if (file) {
        fputs("0", file);
        fclose(file);
    }
}

static bool confine(struct run *run, uid_t user, struct error *error)
{
    const pid_t supervisor = getppid();
    drop_memory_shield();
    /* Or it could not open /dev/stdout, as many servers do. */
    if (fchown(STDOUT_FILENO, user, (gid_t)-1) != 0 || fchown(STDERR_FILENO, user, (gid_t)-1) != 0)
        return error_set_errno(error, "cannot hand it its output");
    if (!cgroup_enter(group_of(run), error) ||
        (regime_has_users(run->assignment->regime) && !users_become(user, error)))
        return false;
    prctl(PR_CAP_AMBIENT, PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0);
    return (prctl(PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0) == 0 && prctl(PR_SET_PDEATHSIG, SIGKILL) == 0 &&
            getppid() == supervisor && chdir(premises_folder(run->assignment, &run->arena)) == 0) ||
           error_set_errno(error, "cannot enter its folder");
}

static char **variables_of(struct run *run)
{
    struct arena *arena = &run->arena;
    const wire_work *work = run->assignment->copy->spec->work;
    const char *folder = premises_folder(run->assignment, arena);
    text_list variables = {0};
    variables_set(&variables, USUAL_PATH);
    variables_set(&variables, arena_format(arena, "HOME=%s", folder));
    variables_set(&variables, arena_format(arena, "TMPDIR=%s", folder));
    for (size_t i = 0; i < work->n_environment; i++)
        variables_set(&variables, text_of_bytes(work->environment[i], arena));
    variables_describe(&variables, run->assignment, arena);
    vec_push(&variables, NULL);
    return variables.items;
}

/* As execvp, but that gives a file of no known format to a shell. */
static void execute(char **words, char **variables, struct arena *arena)
{
    if (strchr(words[0], '/')) {
        execve(words[0], words, variables);
        return;
    }
    int cause = ENOENT;
    char *folders = arena_text(arena, variables[0] + strlen("PATH="));
    for (const char *folder; (folder = strsep(&folders, ":"));) {
        execve(arena_format(arena, "%s/%s", *folder ? folder : ".", words[0]), words, variables);
        if (errno != ENOENT && errno != ENOTDIR)
            cause = errno;
    }
    errno = cause;
}

/* The files are written as the tenant, so that nothing left in the folder can mislead root. */
_Noreturn static void become_workload(struct run *run, uid_t user, int failure_fd)
{
    const wire_work *work = run->assignment->copy->spec->work;
    struct failure failure = {STATUS_CANNOT_START};
    char **words = arena_alloc(&run->arena, work->n_command + 2, sizeof *words);
    words[0] = "";
    for (size_t i = 0; i < work->n_command; i++)
        words[i] = text_of_bytes(work->command[i], &run->arena);
    if (confine(run, user, &failure.error) && premises_furnish(work, &failure.error)) {
        execute(words, variables_of(run), &run->arena);
        if (errno == ENOENT)
            failure.exit_code = STATUS_NOT_FOUND;
        error_format_errno(&failure.error, "cannot run %s", text_quoted(words[0]).text);
    }
    _exit(write(failure_fd, &failure, sizeof failure) < 0 ? STATUS_CANNOT_START
                                                          : (int)failure.exit_code);
}

static bool prepare(struct run *run, uid_t *user, struct error *error)
{
    const wire_assignment *assignment = run->assignment;
    const struct cgroup group = group_of(run);
    const struct cgroup_limits limits = {assignment->cpu_milli, assignment->memory_bytes,
                                         assignment->regime->max_processes};
    if (assignment->regime->driver != DRIVER_EXEC)
        return error_set(error, ERROR_RUNTIME, "this node no longer runs commands");
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    return premises_prepare(assignment, user, &run->arena, error) &&
           (!group.count || cgroup_make(group, limits, error));
}

static bool launch(struct run *run, uid_t user, struct failure *failure)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return error_set_errno(&failure->error, "cannot make a pipe");
    const pid_t pid = vigil_fork(run->vigil);
    if (pid == 0)
        become_workload(run, user, ends[1]);
    if (pid < 0)
        error_format_errno(&failure->error, "cannot start a process");
    close(ends[1]);
    while (!run->vigil->must_stop && !vigil_wait(run->vigil, UINT64_MAX, ends[0]))
        continue;
    const bool has_failed = pid < 0 || read(ends[0], failure, sizeof *failure) > 0;
    close(ends[0]);
    return !has_failed;
}

static void start(struct run *run)
{
    struct failure failure = {STATUS_CANNOT_START};
    uid_t user;
    if (!prepare(run, &user, &failure.error) || !launch(run, user, &failure))
        RUN_END(run, NOT_STARTED, .exit_code = failure.exit_code, .reason = failure.error.message);
}

/* Under v1 the kernel kills one process, which need not be the command's own. */
static void watch(struct run *run)
{
    struct vigil *vigil = run->vigil;
    const struct cgroup group = group_of(run);
    for (uint64_t look_ms = 0; vigil->child && !vigil->must_stop;) {
        vigil_wait(vigil, MEMORY_LOOK_MS, -1);
        if (group.count != CGROUP_V1_PATHS || clock_now_ms() < look_ms)
            continue;
        if (cgroup_ran_out_of_memory(group))
            break;
        look_ms = clock_now_ms() + MEMORY_LOOK_MS / 2;
    }
    const int status = vigil->child_status;
    if (group.count && cgroup_ran_out_of_memory(group))
        run_end_out_of_memory(run);
    else if (!vigil->child && WIFEXITED(status))
        RUN_END(run, EXITED, .exit_code = (uint32_t)WEXITSTATUS(status));
    else if (!vigil->child)
        RUN_END(run, SIGNALLED, .exit_code = STATUS_SIGNALLED + (uint32_t)WTERMSIG(status),
                .signal = (uint32_t)WTERMSIG(status));
}

struct quarry {
    struct run *run;
    struct cgroup group;
    const char *mark; /* for a run that is neither in a cgroup nor among our descendants */
};

static void signal_all(const struct quarry *quarry, int signal_number)
{
    const pid_t child = quarry->run->vigil->child;
    if (child && signal_number == SIGKILL)
        kill(child, SIGKILL); /* it may not have reached its cgroup yet */
    if (quarry->group.count)
        cgroup_signal(quarry->group, signal_number);
    else if (quarry->mark)
        strays_signal_marked(quarry->mark, signal_number);
    else
        strays_signal_descendants(signal_number);
}

static bool is_gone(const struct quarry *quarry)
{
    return !quarry->run->vigil->has_children && cgroup_remove(quarry->group) &&
           !(quarry->mark && strays_signal_marked(quarry->mark, 0));
}

static bool await_end(const struct quarry *quarry, uint64_t patience_ms, bool keeps_killing)
{
    const uint64_t end_ms = clock_now_ms() + patience_ms;
    for (uint64_t look_ms = FIRST_LOOK_MS; !is_gone(quarry);
         look_ms = MIN(2 * look_ms, LAST_LOOK_MS)) {
        const uint64_t now_ms = clock_now_ms();
        if (now_ms >= end_ms)
            return false;
        if (keeps_killing)
            signal_all(quarry, SIGKILL);
        vigil_wait(quarry->run->vigil, MIN(look_ms, end_ms - now_ms), -1);
    }
    return true;
}

static void finish(struct run *run)
{
    struct quarry quarry = {run, group_of(run)};
    if (run->is_inherited && !quarry.group.count)
        quarry.mark =
            arena_format(&run->arena, "COLLOC_ID=%s", premises_id(run->assignment, &run->arena));
    if (!run->end && !run->is_inherited) {
        signal_all(&quarry, SIGTERM);
        await_end(&quarry, run->assignment->copy->spec->work->stop_timeout_ms, false);
    }
    while (!await_end(&quarry, STUCK_MS, true))
        vigil_ring(RING_TROUBLE, "a process outlives SIGKILL; it may be waiting for a disk");
}

const struct runner exec_runner = {start, watch, finish};
