/* What real daemons serve over HTTP, to Prometheus and to clients that misbehave. */
#include <criterion/criterion.h>
#include <fcntl.h>
#include <math.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <unistd.h>

#include "host/http/server.h"
#include "tests/support/http.h"
#include "tests/support/live_pool.h"

TestSuite(monitoring, .init = live_enter, .fini = live_leave, .timeout = 120);

/* Joins with HTTP and these settings in its config, and returns its address. It is not started. */
static const char *enrol(const char *role, const char *name, const char *terms,
                         const char *settings, const char **reply)
{
    const char *address = live_address();
    *reply = live_join("admin/admin.ini", role, name, terms);
    const char *text = scratch_read(live_config(name)), *rest = strchr(text, '\n');
    scratch_write(live_config(name), live_text("%.*s\nhttp = %s\n%s%s", (int)(rest - text), text,
                                               strchr(address, ':') + 1, settings, rest));
    return address;
}

static const char *add_served(const char *role, const char *name, const char *terms,
                              const char *settings)
{
    const char *reply, *address = enrol(role, name, terms, settings, &reply);
    live_start(name);
    colloc_ok("invite", "--accept", reply, "--wait");
    return address;
}

static json_t *dashboard_at(const char *address)
{
    return scratch_json(http_get(address, "/dashboard.json").body);
}

static json_t *first_of(const json_t *document, const char *list)
{
    return json_array_get(json_object_get(document, list), 0);
}

struct served {
    const char *node, *coordinator, *agent;
};

static struct served serve_small_pool(const char *coordinator_settings)
{
    struct served pool;
    pool.node = add_served("node", "n1", "3", "");
    pool.coordinator = add_served("coordinator", "watch", NULL, coordinator_settings);
    pool.agent = add_served("tenant", "web", NULL, "");
    /* What a node holds when it is first seen has not arrived, to the dashboard. */
    EVENTUALLY(json_is_string(
        json_object_get(first_of(dashboard_at(pool.coordinator), "nodes"), "state")));
    return pool;
}

static bool agrees_with_bill(const char *address)
{
    const double billed = number_at(first_of(dashboard_at(address), "tenants"), "billed");
    return billed > 0 && billed == number_at(colloc_json("bill", "--decimals", "6"), "total");
}

Test(monitoring, every_daemon_says_what_it_holds)
{
    const struct served pool = serve_small_pool("");
    colloc_ok("submit", "--config", "web/agent.ini", "--name", "api", "--cpu", "6");
    colloc_ok("submit", "--config", "web/agent.ini", "--name", "<big>", "--cpu", "7", "--no-wait");
    EVENTUALLY(http_metric(pool.coordinator, "colloc_pool_waiting_tasks") == 1 &&
               http_metric(pool.coordinator, "colloc_pool_cost_lower_bound") == 3);
    EVENTUALLY(http_metric(pool.node, "colloc_node_used{resource=\"cpu\"}") == 6);
    cr_expect_eq(http_metric(pool.node, "colloc_node_tasks{standing=\"placed\"}"), 1);
    cr_expect_eq(http_metric(pool.node, "colloc_node_capacity{resource=\"memory\"}"), 0x1p35);
    cr_expect_eq(http_metric(pool.node, "colloc_arrivals_total"), 1);
    cr_expect_gt(http_metric(pool.node, "process_open_fds"), 3);
    cr_expect_eq(http_get(pool.node, "/dashboard.json").status, 404);
    EVENTUALLY(http_metric(pool.agent, "colloc_agent_tasks") == 2);
    cr_expect_eq(http_metric(pool.agent, "colloc_agent_waiting_tasks"), 1);
    cr_expect_eq(http_metric(pool.coordinator, "colloc_pool_cost"), 3);
    cr_expect_str_eq(http_get(pool.agent, "/healthz").body, "ok\n");

    EVENTUALLY(strcmp(text_at(first_of(dashboard_at(pool.coordinator), "waiting_tasks"), "reason"),
                      "no room") == 0);
    const json_t *document = dashboard_at(pool.coordinator);
    cr_expect_str_eq(text_at(first_of(document, "waiting_tasks"), "task"), "<big>");
    cr_expect_eq(number_at(live_named(document, "tenants", "web"), "cost"), 3);
    cr_expect(json_equal(json_object_get(live_named(document, "nodes", "n1"), "uses"),
                         scratch_json("[[0, 6, 0]]")));

    /* Once it owes no more, the month's figure comes to be that of the bill. */
    colloc_ok("cancel", "--config", "web/agent.ini", "<big>", "api");
    EVENTUALLY(agrees_with_bill(pool.coordinator));
    colloc_ok("submit", "--config", "web/agent.ini", "--name", "again", "--cpu", "6");

    /* The level of a pool with one node, and then with a spare. */
    colloc_ok("charter", "--failures", "1", "--wait");
    EVENTUALLY(
        strcmp(text_at(json_object_get(dashboard_at(pool.coordinator), "failover"), "verdict"),
               "unsafe") == 0);
    cr_expect_eq(http_metric(pool.coordinator, "colloc_pool_failures_held"), 0);
    live_add("node", "n2", "5");
    EVENTUALLY(http_metric(pool.coordinator, "colloc_pool_failures_held") == 1);

    cr_expect_eq(http_metric(pool.coordinator, "colloc_pool_paused"), 0);
    colloc_ok("pause");
    EVENTUALLY(json_is_true(json_object_get(dashboard_at(pool.coordinator), "paused")));
}

static struct finished promtool_on(const char *metrics)
{
    scratch_write("metrics", metrics);
    return tool("sh", "-c", "promtool check metrics <metrics");
}

Test(monitoring, promtool_passes_the_metrics_of_node_agent_and_coordinator)
{
    const struct finished on_bad_name =
        promtool_on("# HELP a_ms A.\n# TYPE a_ms counter\na_ms 1\n");
    if (on_bad_name.status == 127) {
        cr_skip_test("PATH has no promtool");
    }
    cr_assert_neq(on_bad_name.status, 0);
    const struct served pool = serve_small_pool("");
    EVENTUALLY(!isnan(http_metric(pool.coordinator, "colloc_pool_cost_lower_bound")));
    const char *const addresses[] = {pool.node, pool.agent, pool.coordinator};
    for (size_t i = 0; i < COUNT_OF(addresses); i++) {
        const struct response response = http_get(addresses[i], "/metrics");
        expect_in(response.head, "Content-Type: text/plain; version=0.0.4");
        expect_in(response.body, "\ncolloc_messages_sent_total ");
        expect_exit(promtool_on(response.body), 0, "");
    }
}

static void limit_files(pid_t pid, rlim_t size_bytes)
{
    cr_assert_eq(prlimit(pid, RLIMIT_FSIZE, &(struct rlimit){size_bytes, RLIM_INFINITY}, NULL), 0);
}

static bool health_says(const char *address, int status, const char *words)
{
    const struct response response = http_get(address, "/healthz");
    return response.status == status && strstr(response.body, words);
}

Test(monitoring, health_fails_while_a_node_is_stuck_or_cannot_write_and_once_it_is_fenced)
{
    const char *reply, *address = enrol("node", "n1", "1", "stuck_after = 200ms", &reply);
    cr_assert_eq(mkfifo("log", 0600), 0);
    const int log = open("log", O_RDWR | O_NONBLOCK | O_CLOEXEC);
    const struct program node =
        tool_start("sh", (const char *[]){"-c", "exec \"$0\" node --config n1/node.ini 2>log",
                                          COLLOC_PROGRAM, NULL});
    EVENTUALLY(health_says(address, 200, "ok"));

    /* Nobody reads its log, so the next line blocks the loop. */
    while (write(log, "#", 1) > 0)
        continue;
    colloc("invite", "--accept", reply, "--timeout", "300ms");
    EVENTUALLY(colloc("charter", "--publish", "--timeout", "100ms").status >= 0 &&
               health_says(address, 503, "stuck"));
    cr_expect_eq(http_metric(address, "colloc_healthy"), 0);
    for (char bytes[4096]; read(log, bytes, sizeof bytes) > 0;)
        continue;
    EVENTUALLY(health_says(address, 200, "ok"));

    limit_files(node.pid, 1);
    colloc("charter", "--node", "n1", "--price", "2", "--timeout", "300ms");
    EVENTUALLY(health_says(address, 503, "cannot write"));
    EVENTUALLY(strstr(colloc("doctor").out, "problem  disk      node n1 cannot write"));
    limit_files(node.pid, RLIM_INFINITY);
    EVENTUALLY(health_says(address, 200, "ok"));

    colloc_ok("fence", "n1", "--force");
    EVENTUALLY(health_says(address, 503, "fenced"));
    kill(node.pid, SIGTERM);
    cr_expect_eq(program_wait(node).status, 0);
    close(log);
}

static int status_under(const char *address, const char *host)
{
    return http_exchange(address, live_text("GET / HTTP/1.1\r\nHost: %s\r\n\r\n", host)).status;
}

static void expect_only_its_own_hosts(const char *address)
{
    static const char *const own[] = {"localhost",  "LOCALHOST:80",     "127.0.0.1:9",
                                      "[::1]:7462", "Pool.Example:443", "10.1.2.3"};
    static const char *const foreign[] = {"evil.example",
                                          "localhost.evil.example",
                                          "127.0.0.1.evil.example",
                                          "10.1.2.4",
                                          "pool.example.org",
                                          "pool",
                                          "localhost:80@evil.example",
                                          "[::1].evil.example",
                                          ""};
    for (size_t i = 0; i < COUNT_OF(own); i++)
        cr_expect_eq(status_under(address, own[i]), 200, "%s", own[i]);
    for (size_t i = 0; i < COUNT_OF(foreign); i++)
        cr_expect_eq(status_under(address, foreign[i]), 403, "%s", foreign[i]);
    const struct response refusal =
        http_exchange(address, "GET /dashboard.json HTTP/1.1\r\nHost: evil.example\r\n\r\n");
    cr_expect(refusal.status == 403 && strstr(refusal.body, "http_hosts") &&
              !strstr(refusal.body, "n1"));
    cr_expect_eq(http_exchange(address, "GET / HTTP/1.1\r\n\r\n").status, 403);
    cr_expect_eq(http_exchange(address, "GET /healthz HTTP/1.0\r\n\r\n").status, 200);
}

static void expect_only_small_reads(const char *address)
{
    static const struct {
        const char *line, *headers;
        int status;
    } cases[] = {
        {"POST /dashboard.json", "Content-Length: 0\r\n", 405},
        {"PUT /", "Content-Length: 99999999999\r\n", 405},
        {"GET /", "Content-Length: 99999999999\r\n", 413},
        {"GET /", "Transfer-Encoding: chunked\r\n", 413},
        {"GET /../../etc/passwd", "", 404},
        {"HEAD /", "", 200},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const struct response response =
            http_exchange(address, live_text("%s HTTP/1.1\r\nHost: localhost\r\n%s\r\n",
                                             cases[i].line, cases[i].headers));
        cr_expect_eq(response.status, cases[i].status, "%s: %d", cases[i].line, response.status);
        expect_in(response.head, "Content-Security-Policy: default-src 'none'; script-src 'self';");
    }
    /* The hang-up may overtake the answer. */
    const int long_path = http_get(address, live_text("/?%01000000d", 0)).status;
    const int long_header =
        http_exchange(address,
                      live_text("GET / HTTP/1.1\r\nHost: localhost\r\nX: %01000000d\r\n\r\n", 0))
            .status;
    cr_expect(long_path == 414 || long_path == 0, "%d", long_path);
    cr_expect(long_header == 431 || long_header == 0, "%d", long_header);
}

enum { SLOW_CLIENTS = 3 * HTTP_MAX_CONNECTIONS };

/* Each sends one more byte of a request that never ends. How many are still being listened to? */
static size_t drip(const int *clients)
{
    size_t heard = 0;
    for (size_t i = 0; i < SLOW_CLIENTS; i++)
        heard += send(clients[i], "x", 1, MSG_NOSIGNAL) == 1;
    return heard;
}

static void open_slowly(const char *address, int *clients)
{
    for (size_t i = 0; i < SLOW_CLIENTS; i++) {
        clients[i] = http_connect(address);
        cr_assert_geq(clients[i], 0);
        send(clients[i], "GET /", strlen("GET /"), MSG_NOSIGNAL);
    }
}

Test(monitoring, foreign_slow_and_oversized_requests_are_refused_and_the_game_goes_on)
{
    const struct served pool = serve_small_pool("http_hosts = pool.example 10.1.2.3");
    expect_only_its_own_hosts(pool.coordinator);
    expect_only_small_reads(pool.coordinator);

    int at_node[SLOW_CLIENTS], at_coordinator[SLOW_CLIENTS];
    open_slowly(pool.node, at_node);
    open_slowly(pool.coordinator, at_coordinator);
    cr_expect_eq(http_get(pool.node, "/healthz").status, 200);
    EVENTUALLY(drip(at_coordinator) <= HTTP_MAX_CONNECTIONS);

    colloc_ok("submit", "--config", "web/agent.ini", "--name", "more", "--cpu", "1");
    EVENTUALLY(strcmp(text_at(first_of(dashboard_at(pool.coordinator), "latest_moves"), "task"),
                      "more") == 0);

    /* The wait that follows is also long enough for a node to be missed. */
    live_stop("n1", SIGKILL);
    /* They never fall silent, and are cut off all the same. */
    EVENTUALLY(drip(at_coordinator) == 0);
    for (size_t i = 0; i < SLOW_CLIENTS; i++) {
        close(at_node[i]);
        close(at_coordinator[i]);
    }
    EVENTUALLY(http_metric(pool.coordinator, "colloc_pool_silent_nodes") == 1);
    EVENTUALLY(json_is_number(json_object_get(
        live_named(dashboard_at(pool.coordinator), "nodes", "n1"), "silent_since")));
}

Test(monitoring, a_port_that_is_taken_or_wrong_is_refused)
{
    const char *address = add_served("node", "n1", "1", "");
    live_join("admin/admin.ini", "node", "n2", "1");
    expect_exit(colloc("node", "--config", "n2/node.ini", "--http", address), 3,
                live_text("cannot listen on %s: Address already in use", address));
    expect_exit(colloc("node", "--config", "n2/node.ini", "--http", "web"), 2,
                "--http: \"web\" is not a port");
    expect_exit(colloc("swarm", "--dashboard", strchr(address, ':') + 1), 3, "give another port");
}
