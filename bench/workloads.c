/* How soon a submitted service runs, and for how long a moved one is down, on three real nodes.
 *
 *     build/bench/workloads build/colloc
 *
 * The service is a copy of this program, which connects to the benchmark and then waits: it is up
 * from then until the connection closes. Submitting is timed from before `colloc submit` is
 * started, and moves are made by `colloc drain`. The baseline starts the same service directly. */
#include <netinet/in.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/files.h"
#include "bench/parts/yard.h"

enum {
    TRIALS = 41,
    PATIENCE_MS = 20000,
    REST_MS = 100,
    START_TARGET_MS = 100,
    MOVE_TARGET_MS = 500
};

struct bench {
    struct yard yard;
    int listener;
    const char *service;
    char port[8];
};

/* A service that is up. */
struct life {
    int fd;
    double since_ms;
    char node[32];
};

static struct sockaddr_in loopback(uint16_t port)
{
    return (struct sockaddr_in){AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
}

static int serve(const char *port)
{
    const struct sockaddr_in address = loopback((uint16_t)strtol(port, NULL, 10));
    const char *node = getenv("COLLOC_NODE");
    const int fd = socket(AF_INET, SOCK_STREAM, 0);
    if (connect(fd, (const struct sockaddr *)&address, sizeof address) != 0 ||
        dprintf(fd, "%s", node ? node : "-") < 0)
        return ERROR_RUNTIME;
    return pause();
}

static double now_ms(void)
{
    return clock_now_seconds() * 1000;
}

static bool await_readable(int fd, struct error *error)
{
    return poll(&(struct pollfd){fd, POLLIN}, 1, PATIENCE_MS) == 1 ||
           error_set(error, ERROR_RUNTIME, "the service did not come or go in time");
}

static bool await_life(const struct bench *bench, struct life *life, struct error *error)
{
    if (!await_readable(bench->listener, error))
        return false;
    *life = (struct life){accept4(bench->listener, NULL, NULL, SOCK_CLOEXEC), now_ms()};
    return read(life->fd, life->node, sizeof life->node - 1) > 0 ||
           error_set_errno(error, "cannot hear the service");
}

static bool await_death(const struct life *life, struct error *error)
{
    const bool done = await_readable(life->fd, error);
    close(life->fd);
    return done;
}

static bool prepare(struct bench *bench, struct error *error)
{
    struct sockaddr_in address = loopback(0);
    bench->listener = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    if (bind(bench->listener, (struct sockaddr *)&address, sizeof address) != 0 ||
        listen(bench->listener, 1) != 0 ||
        getsockname(bench->listener, (struct sockaddr *)&address, &(socklen_t){sizeof address}) !=
            0)
        return error_set_errno(error, "cannot listen");
    snprintf(bench->port, sizeof bench->port, "%u", ntohs(address.sin_port));

    size_t size_bytes = 0;
    char *self = file_read("/proc/self/exe", SIZE_MAX / 2, &size_bytes, error);
    bench->service = arena_format(&bench->yard.stage.arena, "%s/service", bench->yard.open_folder);
    const bool done = self && file_replace(bench->service, self, size_bytes, 0755, error);
    free(self);
    return done;
}

static bool time_direct_start(struct bench *bench, double *taken_ms, struct error *error)
{
    struct life life = {0};
    const double start_ms = now_ms();
    const pid_t pid =
        yard_spawn(bench->service, (const char *const[]){"--serve", bench->port, NULL});
    if (pid < 0)
        return error_set_errno(error, "cannot start the service");
    const bool done = await_life(bench, &life, error);
    *taken_ms = life.since_ms - start_ms;
    kill(pid, SIGTERM);
    waitpid(pid, NULL, 0);
    return done && await_death(&life, error);
}

static bool time_submit(struct bench *bench, struct life *life, double *taken_ms,
                        struct error *error)
{
    const double start_ms = now_ms();
    const pid_t pid = YARD_START(&bench->yard, "submit", "--config", bench->yard.tenant,
                                 "--no-wait", "--name", "web", "--cpu", "1", "--memory", "256Mi",
                                 "--", bench->service, "--serve", bench->port);
    const bool done = await_life(bench, life, error);
    *taken_ms = life->since_ms - start_ms;
    return yard_await(pid, "submit", error) && done;
}

static bool time_move(struct bench *bench, struct life *life, double *taken_ms, struct error *error)
{
    const struct life old = *life;
    const pid_t pid = YARD_START(&bench->yard, "drain", "--config", bench->yard.admin, old.node);
    bool done = await_death(&old, error);
    const double down_ms = now_ms();
    done = done && await_life(bench, life, error);
    *taken_ms = life->since_ms - down_ms;
    return yard_await(pid, "drain", error) && done &&
           (strcmp(old.node, life->node) != 0 ||
            error_set(error, ERROR_RUNTIME, "it did not move")) &&
           YARD_RUN(&bench->yard, error, "drain", "--config", bench->yard.admin, "--undo",
                    old.node);
}

static int by_size(const void *first, const void *second)
{
    const double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

/* It leaves them sorted. */
static void print_row(const char *label, double *times_ms)
{
    qsort(times_ms, TRIALS, sizeof *times_ms, by_size);
    printf("%-36s %7.1f %7.1f %7.1f %7.1f\n", label, times_ms[0], times_ms[TRIALS / 2],
           times_ms[TRIALS * 9 / 10], times_ms[TRIALS - 1]);
}

static bool measure(struct bench *bench, struct error *error)
{
    double direct_ms[TRIALS], submit_ms[TRIALS], move_ms[TRIALS];
    for (size_t i = 0; i < TRIALS; i++) {
        struct life life = {0};
        clock_sleep_ms(REST_MS);
        if (!time_direct_start(bench, &direct_ms[i], error) ||
            !time_submit(bench, &life, &submit_ms[i], error) ||
            !time_move(bench, &life, &move_ms[i], error) ||
            !YARD_RUN(&bench->yard, error, "cancel", "--config", bench->yard.tenant, "web") ||
            !await_death(&life, error))
            return false;
    }
    printf("%d trials, isolation %s; in ms:\n%-36s %7s %7s %7s %7s\n", TRIALS,
           bench->yard.is_isolated ? "full" : "none", "", "best", "median", "90%", "worst");
    print_row("the service's own start-up", direct_ms);
    print_row("submit to running", submit_ms);
    print_row("down in a move, with its start-up", move_ms);
    const bool is_quick = submit_ms[TRIALS / 2] <= START_TARGET_MS;
    const bool is_brief = move_ms[TRIALS - 1] - direct_ms[TRIALS / 2] < MOVE_TARGET_MS;
    printf("A median start within %d ms: %s. Every move under %d ms beyond the start-up: %s.\n",
           START_TARGET_MS, is_quick ? "met" : "MISSED", MOVE_TARGET_MS,
           is_brief ? "met" : "MISSED");
    return (is_quick && is_brief) || error_set(error, ERROR_ANSWER_IS_NO, "a target is missed");
}

int main(int argc, char **argv)
{
    if (argc == 3 && strcmp(argv[1], "--serve") == 0)
        return serve(argv[2]);
    if (argc != 2) {
        fputs("usage: workloads PATH_OF_COLLOC\n", stderr);
        return ERROR_INPUT;
    }
    struct bench bench = {0};
    struct error error = {0};
    const bool done = yard_open(&bench.yard, argv[1], &error) && prepare(&bench, &error) &&
                      measure(&bench, &error);
    yard_close(&bench.yard);
    if (!done)
        fprintf(stderr, "%s\n", error.message);
    return done ? ERROR_NONE : (int)error.kind;
}
