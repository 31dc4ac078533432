/* The driver `hook`: the owner's programs start the workload, stop it, and say how it is. */
#include <fcntl.h>
#include <inttypes.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/text.h"
#include "formats/quantity.h"
#include "host/workload/premises.h"
#include "host/workload/runner.h"

enum { FIRST_RETRY_MS = 100, LAST_RETRY_MS = 10000, MAX_ANSWER_BYTES = 64 };

struct hook {
    const char *name;
    char *program;
    uint64_t grace_ms; /* beyond the node's time-out */
    bool takes_command;
    int answer_fd; /* for its standard output; zero for the log */
};

struct report {
    enum { STATE_UNKNOWN, STATE_RUNNING, STATE_EXITED, STATE_OUT_OF_MEMORY, STATE_ABSENT } state;
    uint64_t exit_code;
};

/* A hook has the owner's rights, so a tenant's variables reach it only behind a prefix. */
static char **variables_of(struct run *run)
{
    struct arena *arena = &run->arena;
    const wire_assignment *assignment = run->assignment;
    const wire_work *work = assignment->copy->spec->work;
    text_list variables = {0};
    vec_push(&variables, USUAL_PATH);
    for (char **setting = environ; *setting; setting++)
        if (strncmp(*setting, "COLLOC_", strlen("COLLOC_")) != 0 &&
            strncmp(*setting, "PORT=", strlen("PORT=")) != 0)
            variables_set(&variables, *setting);
    for (size_t i = 0; i < work->n_environment; i++)
        variables_set(&variables, arena_format(arena, "COLLOC_ENV_%s",
                                               text_of_bytes(work->environment[i], arena)));
    variables_describe(&variables, assignment, arena);
    vec_push(&variables,
             arena_format(arena, "COLLOC_FOLDER=%s", premises_folder(assignment, arena)));
    vec_push(&variables, arena_format(arena, "COLLOC_KIND=%s",
                                      assignment_is_job(assignment) ? "job" : "service"));
    vec_push(&variables, arena_format(arena, "COLLOC_STOP_TIMEOUT=%" PRIu64,
                                      ((uint64_t)work->stop_timeout_ms + 999) / 1000));
    vec_push(&variables, NULL);
    return variables.items;
}

_Noreturn static void become_hook(struct run *run, struct hook hook)
{
    const wire_work *work = run->assignment->copy->spec->work;
    char **words = arena_alloc(&run->arena, work->n_command + 2, sizeof *words);
    words[0] = hook.program;
    for (size_t i = 0; hook.takes_command && i < work->n_command; i++)
        words[i + 1] = text_of_bytes(work->command[i], &run->arena);
    if (!hook.answer_fd || dup2(hook.answer_fd, STDOUT_FILENO) >= 0)
        execve(hook.program, words, variables_of(run));
    perror(hook.program);
    _exit(STATUS_CANNOT_START);
}

static bool call(struct run *run, struct hook hook, struct error *error)
{
    struct vigil *vigil = run->vigil;
    const pid_t pid = vigil_fork(vigil);
    if (pid == 0)
        become_hook(run, hook);
    if (pid < 0)
        return error_set_errno(error, "cannot start the node's %s hook", hook.name);
    const uint64_t end_ms =
        clock_now_ms() + run->assignment->regime->hook_timeout_ms + hook.grace_ms;
    for (uint64_t now_ms; vigil->child && (now_ms = clock_now_ms()) < end_ms;)
        vigil_wait(vigil, end_ms - now_ms, -1);
    const bool is_late = vigil->child;
    while (vigil->child) {
        kill(-pid, SIGKILL);
        vigil_wait(vigil, FIRST_RETRY_MS, -1);
    }
    const int status = vigil->child_status;
    if (is_late)
        return error_set(error, ERROR_RUNTIME, "the node's %s hook took too long, and was killed",
                         hook.name);
    return status == 0 ||
           error_set(error, ERROR_RUNTIME, "the node's %s hook failed with status %d", hook.name,
                     WIFEXITED(status) ? WEXITSTATUS(status) : STATUS_SIGNALLED + WTERMSIG(status));
}

static struct report parse_report(char *answer, struct error *error)
{
    static const char exited[] = "exited ";
    uint64_t code;
    answer[strcspn(answer, "\r\n")] = '\0';
    if (strcmp(answer, "running") == 0)
        return (struct report){STATE_RUNNING};
    if (strcmp(answer, "absent") == 0)
        return (struct report){STATE_ABSENT};
    if (strcmp(answer, "out-of-memory") == 0)
        return (struct report){STATE_OUT_OF_MEMORY};
    if (strncmp(answer, exited, strlen(exited)) == 0 &&
        count_parse(answer + strlen(exited), 0, UINT8_MAX, &code))
        return (struct report){STATE_EXITED, code};
    error_format(
        error, ERROR_RUNTIME,
        "the node's status hook printed %s, and not running, exited CODE, out-of-memory or absent",
        text_quoted(answer).text);
    return (struct report){STATE_UNKNOWN};
}

/* The error is set if the state is unknown. */
static struct report ask(struct run *run, struct error *error)
{
    char answer[MAX_ANSWER_BYTES] = "";
    const int fd = memfd_create("answer", MFD_CLOEXEC);
    if (fd < 0) {
        error_format_errno(error, "cannot ask the node's status hook");
        return (struct report){STATE_UNKNOWN};
    }
    const struct hook hook = {"status", run->assignment->regime->hook_status, .answer_fd = fd};
    const bool has_answered =
        call(run, hook, error) && (pread(fd, answer, sizeof answer - 1, 0) >= 0 ||
                                   error_set_errno(error, "cannot hear the node's status hook"));
    close(fd);
    return has_answered ? parse_report(answer, error) : (struct report){STATE_UNKNOWN};
}

static bool furnish(struct run *run, struct error *error)
{
    const bool done = premises_prepare(run->assignment, &(uid_t){0}, &run->arena, error) &&
                      (chdir(premises_folder(run->assignment, &run->arena)) == 0 ||
                       error_set_errno(error, "cannot enter its folder")) &&
                      premises_furnish(run->assignment->copy->spec->work, error);
    /* No hook runs among a tenant's files. */
    return (chdir("/") == 0 || error_set_errno(error, "cannot leave its folder")) && done;
}

static void start(struct run *run)
{
    const struct hook hook = {"start", run->assignment->regime->hook_start, .takes_command = true};
    struct error error;
    if (!furnish(run, &error) || !call(run, hook, &error))
        RUN_END(run, NOT_STARTED, .exit_code = STATUS_CANNOT_START, .reason = error.message);
}

/* A status that fails says nothing of the workload, so it changes nothing. */
static void watch(struct run *run)
{
    const bool is_job = assignment_is_job(run->assignment);
    for (bool was_known = true, is_last = false; !run->end && !is_last;) {
        is_last = run->vigil->must_stop;
        if (is_last && !is_job) /* but a job may have a result by now */
            return;
        struct error error;
        const struct report report = ask(run, &error);
        if (report.state == STATE_EXITED)
            RUN_END(run, EXITED, .exit_code = (uint32_t)report.exit_code);
        else if (report.state == STATE_OUT_OF_MEMORY)
            run_end_out_of_memory(run);
        else if (report.state == STATE_ABSENT)
            RUN_END(run, LOST, .exit_code = STATUS_LOST,
                    .reason = "the node's status hook no longer finds it");
        else if (report.state == STATE_UNKNOWN && was_known)
            vigil_ring(RING_TROUBLE, error.message);
        was_known = report.state != STATE_UNKNOWN;
        if (!run->end)
            vigil_rest(run->vigil, run->assignment->regime->hook_interval_ms, true);
    }
}

static bool try_to_stop(struct run *run, struct error *error)
{
    const wire_assignment *assignment = run->assignment;
    const struct hook hook = {"stop", assignment->regime->hook_stop,
                              assignment->copy->spec->work->stop_timeout_ms};
    if (!call(run, hook, error))
        return false;
    const struct report report = ask(run, error);
    if (report.state == STATE_RUNNING)
        return error_set(error, ERROR_RUNTIME, "it still runs after the node's stop hook");
    return report.state != STATE_UNKNOWN;
}

static void finish(struct run *run)
{
    struct error error;
    for (uint64_t retry_ms = FIRST_RETRY_MS; !try_to_stop(run, &error);
         retry_ms = MIN(2 * retry_ms, LAST_RETRY_MS)) {
        vigil_ring(RING_TROUBLE, error.message);
        /* With its folder gone as well, nobody is left to mend the hook or to hear the outcome. */
        if (run->vigil->is_abandoned)
            return;
        vigil_rest(run->vigil, retry_ms, false);
    }
}

const struct runner hook_runner = {start, watch, finish, .can_watch_inherited = true};
