/* What a real node costs and what it can do.
 *
 *     build/bench/node build/colloc examples/company
 *
 * Plays the inventory in that folder to equilibrium. Measures the nodes' memory and CPU with the
 * whole pool at rest, and then how many probes the fullest node answers, beside a bare CURVE
 * echo whose requests and answers are of the same sizes. */
#include <signal.h>
#include <stdio.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "bench/parts/daemons.h"
#include "host/net/address.h"
#include "host/net/curve.h"
#include "proto/envelope.h"
#include "sim/swarm/stage.h"

enum {
    TENANTS = 8,
    CALM_MS = 10000,
    REST_MS = 30000,
    ANSWER_MS = 5000,
    ROUNDS = 5,
    ROUND_MS = 400
};

struct echo {
    pid_t pid;
    struct identity identity;
    struct local_address address;
};

/* The first bytes of a request say how long the answer is to be. */
_Noreturn static void serve_echo(const struct identity *identity, int fd)
{
    static uint8_t id[256], request[256], answer[1 << 20];
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    void *socket = curve_listen(zmq_ctx_new(), identity, fd);
    for (;;) {
        uint32_t answer_bytes;
        const int id_bytes = zmq_recv(socket, id, sizeof id, 0);
        if (id_bytes < 0 || zmq_recv(socket, request, sizeof request, 0) < 0)
            _exit(ERROR_RUNTIME);
        memcpy(&answer_bytes, request, sizeof answer_bytes);
        zmq_send(socket, id, (size_t)id_bytes, ZMQ_SNDMORE);
        zmq_send(socket, answer, MIN(answer_bytes, sizeof answer), 0);
    }
}

/* Before this process has any thread. */
static bool start_echo(struct echo *echo, struct error *error)
{
    echo->identity = identity_generate();
    const int fd = address_listen_on_loopback(&echo->address, error);
    if (fd == NO_SOCKET)
        return false;
    echo->pid = fork();
    if (echo->pid == 0)
        serve_echo(&echo->identity, fd);
    close(fd);
    return echo->pid > 0 || error_set_errno(error, "cannot fork");
}

static double status_mb(pid_t pid, const char *label)
{
    char line[256];
    double kib = 0;
    snprintf(line, sizeof line, "/proc/%d/status", pid);
    FILE *file = alloc_require(fopen(line, "re"));
    while (fgets(line, sizeof line, file))
        if (strncmp(line, label, strlen(label)) == 0)
            kib = strtod(line + strlen(label), NULL);
    fclose(file);
    return kib * 1024 / 1e6;
}

static void measure_rest(const struct stage *stage)
{
    const size_t count = stage->cast.node_count;
    double *before = alloc_zeroed(count, sizeof *before);
    clock_sleep_ms(CALM_MS);
    for (size_t i = 0; i < count; i++)
        before[i] = daemon_cpu_seconds(stage->crew.hands.items[i].pid);
    clock_sleep_ms(REST_MS);
    double most_seconds = 0, resident_mb = 0, private_mb = 0;
    for (size_t i = 0; i < count; i++) {
        const pid_t pid = stage->crew.hands.items[i].pid;
        most_seconds = MAX(most_seconds, daemon_cpu_seconds(pid) - before[i]);
        resident_mb = MAX(resident_mb, status_mb(pid, "VmRSS:"));
        private_mb = MAX(private_mb, status_mb(pid, "RssAnon:"));
    }
    printf(
        "At rest, the worst of %zu nodes: %.1f MB resident (%.1f MB private), %.3f%% of a core\n",
        count, resident_mb, private_mb, most_seconds / (REST_MS / 1000.0) * 100);
    free(before);
}

/* A server, and a connection to it on which every request gets one answer. */
struct line {
    void *socket;
    byte_span request;
    pid_t server;
    uint64_t answers;
    double seconds, cpu_seconds;
};

static size_t await_answer(const struct line *line)
{
    const int size_bytes = zmq_recv(line->socket, NULL, 0, 0);
    if (size_bytes < 0) {
        fputs("a server did not answer\n", stderr);
        exit(ERROR_RUNTIME);
    }
    return (size_t)size_bytes;
}

static void send_request(const struct line *line)
{
    zmq_send(line->socket, line->request.data, line->request.len, 0);
}

static void *dial(void *context, const struct identity *self, const uint8_t *key,
                  const char *address)
{
    void *socket = alloc_require(curve_dial(context, self, key, address, false));
    zmq_setsockopt(socket, ZMQ_RCVTIMEO, &(int){ANSWER_MS}, sizeof(int));
    return socket;
}

static void run_round(struct line *line, int window)
{
    const double start = clock_now_seconds(), cpu_start = daemon_cpu_seconds(line->server);
    for (int i = 0; i < window; i++)
        send_request(line);
    for (int in_flight = window; in_flight; line->answers++) {
        await_answer(line);
        if (clock_now_seconds() - start < ROUND_MS / 1000.0)
            send_request(line);
        else
            in_flight--;
    }
    line->seconds += clock_now_seconds() - start;
    line->cpu_seconds += daemon_cpu_seconds(line->server) - cpu_start;
}

static void compare(struct line node, struct line echo, int window)
{
    for (int round = 0; round < ROUNDS; round++) {
        run_round(&node, window);
        run_round(&echo, window);
    }
    const double node_rate = (double)node.answers / node.seconds,
                 echo_rate = (double)echo.answers / echo.seconds;
    printf("%2d in flight: node %.0f a second (%.1f us of CPU each), echo %.0f (%.1f us), "
           "ratio %.2f\n",
           window, node_rate, node.cpu_seconds / (double)node.answers * 1e6, echo_rate,
           echo.cpu_seconds / (double)echo.answers * 1e6, node_rate / echo_rate);
}

/* The node whose snapshot is the longest. */
static struct line find_fullest(void *context, const struct stage *stage, byte_span probe,
                                uint32_t *answer_bytes)
{
    const struct cast *cast = &stage->cast;
    struct line fullest = {0};
    for (size_t i = 0; i < cast->node_count; i++) {
        const wire_member *node = charter_member(cast->charter, cast->members[i].identity.id);
        struct line line = {dial(context, &cast->members[cast->first_agent].identity,
                                 node->link_key.data, node->address),
                            probe, stage->crew.hands.items[i].pid};
        send_request(&line);
        const size_t size_bytes = await_answer(&line);
        void *loser = size_bytes > *answer_bytes ? fullest.socket : line.socket;
        if (size_bytes > *answer_bytes) {
            *answer_bytes = (uint32_t)size_bytes;
            fullest = line;
        }
        if (loser)
            zmq_close(loser);
    }
    return fullest;
}

static void measure_probes(struct stage *stage, const struct echo *server)
{
    crew_stop(&stage->crew, stage->cast.coordinator);
    void *context = zmq_ctx_new();
    const byte_span probe =
        envelope_encode(&stage->arena, stage->cast.charter, &WIRE(probe, .round = 1)->base);
    uint32_t answer_bytes = 0;
    const struct line node = find_fullest(context, stage, probe, &answer_bytes);
    const struct line echo = {
        dial(context, &server->identity, server->identity.link_key, server->address.text),
        {probe.len, arena_alloc(&stage->arena, probe.len, 1)},
        server->pid};
    memcpy(echo.request.data, &answer_bytes, sizeof answer_bytes);
    printf("Probes of %zu bytes, answers of %u:\n", probe.len, answer_bytes);
    compare(node, echo, 1);
    compare(node, echo, 48);
    zmq_close(node.socket);
    zmq_close(echo.socket);
    zmq_ctx_term(context);
}

static bool measure(const char *program, const char *folder, struct error *error)
{
    struct inventory inventory = {0};
    struct stage stage = {0};
    struct echo echo = {0};
    const struct inventory_source source = {arena_format(&stage.arena, "%s/nodes.csv", folder),
                                            arena_format(&stage.arena, "%s/tasks.csv", folder)};
    const struct agent_config agent = config_default(WIRE__ROLE__TENANT).agent;
    bool done = start_echo(&echo, error) && inventory_read(&inventory, &source, error);
    if (done)
        inventory_deal_tenants(&inventory, TENANTS);
    done = done && stage_open(&stage, &inventory, rules_named("game"), &agent, error) &&
           daemons_start_and_settle(&stage, program, error);
    if (done) {
        measure_rest(&stage);
        measure_probes(&stage, &echo);
    }
    if (echo.pid > 0 && kill(echo.pid, SIGKILL) == 0)
        waitpid(echo.pid, NULL, 0);
    stage_close(&stage);
    inventory_free(&inventory);
    return done;
}

int main(int argc, char **argv)
{
    struct error error = {ERROR_INPUT, "usage: node PATH_OF_COLLOC INVENTORY_FOLDER"};
    if (argc == 3 && libzmq_load(&error) && measure(argv[1], argv[2], &error))
        return 0;
    fprintf(stderr, "%s\n", error.message);
    return (int)error.kind;
}
