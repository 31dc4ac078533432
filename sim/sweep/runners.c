#include "sim/sweep/runners.h"

#include <signal.h>
#include <stdio.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "sim/sweep/outcome.h"

/* An engine stops by itself at the time limit, or when it is asked to. It has this long to. */
enum { GRACE_SECONDS = 60, PROGRESS_PERIOD_NS = 200 * 1000 * 1000 };

struct runner {
    pid_t pid;
    FILE *answer; /* in memory; the runner writes its outcome here */
    struct sweep_run *run;
    double deadline_seconds;
    bool was_killed;
};

struct team {
    const struct runner_options *options;
    VEC(struct runner) runners;
    size_t finished_count;
    sigset_t usual_mask;
    bool is_stopping, has_failed;
    struct error *error;
};

static _Noreturn void be_runner(const struct team *team, const struct runner *runner, pid_t parent)
{
    /* Not SIGKILL: a swarm has a folder to remove. */
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() != parent)
        _exit(EXIT_FAILURE);
    sigprocmask(SIG_SETMASK, &team->usual_mask, NULL);
    const json_t *outcome = sweep_run_play(runner->run, &team->options->hooks);
    const bool is_told =
        json_dumpf(outcome, runner->answer, JSON_COMPACT) == 0 && fflush(runner->answer) == 0;
    _exit(is_told ? EXIT_SUCCESS : EXIT_FAILURE);
}

static bool start(struct team *team, struct sweep_run *run)
{
    const int fd = memfd_create("outcome", MFD_CLOEXEC);
    if (fd < 0)
        return error_set_errno(team->error, "cannot start a run");
    struct runner runner = {.answer = alloc_require(fdopen(fd, "r+")),
                            .run = run,
                            .deadline_seconds = clock_now_seconds() +
                                                run->grid->time_limit_seconds + GRACE_SECONDS};
    const pid_t parent = getpid();
    runner.pid = fork();
    if (runner.pid == 0)
        be_runner(team, &runner, parent);
    if (runner.pid < 0) {
        error_format_errno(team->error, "cannot start a run");
        fclose(runner.answer);
        return false;
    }
    vec_push(&team->runners, runner);
    return true;
}

static json_t *outcome_of(const struct runner *runner, int status)
{
    json_t *told =
        fseek(runner->answer, 0, SEEK_SET) == 0 ? json_loadf(runner->answer, 0, NULL) : NULL;
    if (told)
        return told;
    if (runner->was_killed)
        return outcome_new(RUN_TIME_LIMIT, "it did not stop at the time limit, and was killed");
    char message[96];
    if (WIFSIGNALED(status))
        snprintf(message, sizeof message, "its process was ended by signal %d (%s)",
                 WTERMSIG(status), strsignal(WTERMSIG(status)));
    else
        snprintf(message, sizeof message, "its process ended with status %d", WEXITSTATUS(status));
    return outcome_new(RUN_CRASHED, message);
}

static double seconds_of(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

static void take_outcome(struct team *team, const struct runner *runner, int status,
                         const struct rusage *usage)
{
    json_t *outcome = outcome_of(runner, status);
    document_set(outcome, "cpu_seconds",
                 document_seconds(seconds_of(usage->ru_utime) + seconds_of(usage->ru_stime)));
    /* What stops a sweep may have hit its runs too, so only their successes count. */
    const struct runner_options *options = team->options;
    const bool is_stopping =
        team->is_stopping || !options->progress(options->context, team->finished_count);
    if (team->has_failed || (is_stopping && outcome_status(outcome) != RUN_OK)) {
        json_decref(outcome);
        return;
    }
    json_decref(runner->run->outcome);
    runner->run->outcome = outcome;
    team->finished_count++;
    team->has_failed = !options->finished(options->context, runner->run, team->error);
}

static void collect(struct team *team)
{
    for (size_t i = team->runners.count; i-- > 0;) {
        struct runner *runner = &team->runners.items[i];
        int status;
        struct rusage usage;
        if (wait4(runner->pid, &status, WNOHANG, &usage) == runner->pid) {
            take_outcome(team, runner, status, &usage);
            fclose(runner->answer);
            vec_remove(&team->runners, runner);
        } else if (clock_now_seconds() > runner->deadline_seconds) {
            runner->was_killed = kill(runner->pid, SIGKILL) == 0;
        }
    }
}

static void stop_all(struct team *team)
{
    team->is_stopping = true;
    VEC_EACH(runner, &team->runners) {
        kill(runner->pid, SIGTERM);
        runner->deadline_seconds = clock_now_seconds() + GRACE_SECONDS;
    }
}

bool runners_play(const run_queue *queue, const struct runner_options *options, struct error *error)
{
    struct team team = {options, .error = error};
    sigset_t child_ended;
    sigemptyset(&child_ended);
    sigaddset(&child_ended, SIGCHLD);
    signal(SIGCHLD, SIG_DFL); /* if it came to us ignored, we would not learn how children end */
    sigprocmask(SIG_BLOCK, &child_ended, &team.usual_mask);
    fflush(NULL); /* or a runner that calls exit would write our buffers again */

    for (size_t next = 0; team.runners.count || (next < queue->count && !team.is_stopping);) {
        if (!team.is_stopping &&
            (team.has_failed || !options->progress(options->context, team.finished_count))) {
            stop_all(&team);
        } else if (!team.is_stopping && next < queue->count &&
                   team.runners.count < options->job_count) {
            team.has_failed = !start(&team, queue->items[next++]);
        } else {
            sigtimedwait(&child_ended, NULL, &(struct timespec){.tv_nsec = PROGRESS_PERIOD_NS});
            collect(&team);
        }
    }
    sigprocmask(SIG_SETMASK, &team.usual_mask, NULL);
    vec_free(&team.runners);
    return !team.has_failed;
}
