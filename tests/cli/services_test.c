/* Services and jobs on real daemons. The workloads are tests/programs/tenant.c. */
#include <criterion/criterion.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/rng.h"
#include "base/vec.h"
#include "tests/cli/workshop.h"
#include "tests/support/http.h"
#include "tests/support/seeds.h"

#define AS(name) "--config", live_config(name)
#define RUN(...) "--", TENANT_PROGRAM, workshop_path("."), __VA_ARGS__
#define SMALL "--cpu", "1", "--settle", "0.2"

static const char *const tenants[] = {"shop", "wiki", "lab"};

static void leave(void)
{
    cr_expect(!scratch_exists("twice"), "two copies at once: %s", scratch_read("twice"));
    workshop_leave();
}

TestSuite(services, .timeout = 240, .init = live_enter, .fini = leave);

static const char *new_port(void)
{
    return strchr(live_address(), ':') + 1;
}

/* Node nK has the price K, and an address of its own, as on several machines. */
static void add_node(int number)
{
    const char *name = live_text("n%d", number);
    const char *reply = colloc_ok(
        "join", colloc_ok("invite", "--node", name, "--price", name + 1), "--dir", name, "--listen",
        live_text("127.0.0.1%d:%s", number, new_port()), "--capacity", "cpu=8,memory=32Gi");
    workshop_accept_node(name, reply, UNCONFINED);
}

static const json_t *task_of(const char *tenant, const char *name)
{
    return live_named(colloc_json("status", AS(tenant)), "tasks", name);
}

static bool says(const char *name, const char *key, const char *text)
{
    return strstr(task_text(name, key), text);
}

static const char *fetch(const char *address)
{
    return http_get(address, "/").body;
}

/* How many of the tenant's endpoints are answered by the very replica that they name. */
static size_t count_serving(const char *tenant, const char *version)
{
    const json_t *endpoints = json_object_get(colloc_json("endpoints", AS(tenant)), "endpoints");
    size_t count = 0;
    for (size_t i = 0; i < json_array_size(endpoints); i++) {
        const json_t *endpoint = json_array_get(endpoints, i);
        count += strcmp(fetch(text_at(endpoint, "address")),
                        live_text("%s %s %s %s\n", version, tenant, text_at(endpoint, "task"),
                                  text_at(endpoint, "node"))) == 0;
    }
    return count;
}

/* A line for each time that it began. */
static const char *record_of(const char *tenant, const char *task)
{
    const char *path = live_text("%s %s", tenant, task);
    return scratch_exists(path) ? scratch_read(path) : "";
}

static void crash(const char *name)
{
    cr_assert_eq(live_stop(name, SIGKILL).status, 128 + SIGKILL);
    live_start(name);
}

enum { NODE_COUNT = 5, JOB_COUNT = 3, MEAN_KILL_EVERY_MS = 40, LEAST_KILLS = 20, MOST_KILLS = 200 };

static struct {
    uint64_t seed;
    struct rng rng;
    unsigned kills;
} storm;

/* Mostly a node, and sometimes an agent. A machine too slow to get on between two gets longer. */
static void kill_at_random(const char *awaited)
{
    cr_assert_lt(storm.kills++, MOST_KILLS, "never came true: %s" REPLAY, awaited, storm.seed);
    const uint64_t drawn = rng_below(&storm.rng, (size_t)2 * NODE_COUNT + COUNT_OF(tenants));
    crash(drawn < COUNT_OF(tenants) ? tenants[drawn]
                                    : live_text("n%d", (int)(drawn % NODE_COUNT) + 1));
    clock_sleep_ms(rng_below(&storm.rng, 2 * MEAN_KILL_EVERY_MS + 5 * storm.kills));
}

#define KILL_UNTIL(condition)                                                                      \
    do                                                                                             \
        kill_at_random(#condition);                                                                \
    while (!(condition))

static bool have_exited(const struct program *programs, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        siginfo_t info = {0};
        if (waitid(P_PID, (id_t)programs[i].pid, &info, WEXITED | WNOHANG | WNOWAIT) ||
            !info.si_pid)
            return false;
    }
    return true;
}

static struct program submit_web(size_t tenant, const char *port, const char *version)
{
    return colloc_start("submit", AS(tenants[tenant]), "--name", "web", "--count", "2", SMALL,
                        "--port", port, "--wait", RUN("serve", version));
}

static bool all_serve(const char *version)
{
    return count_serving("shop", version) == 2 && count_serving("wiki", "v1") == 2 &&
           count_serving("lab", "v1") == 2;
}

static bool have_jobs_begun(void)
{
    for (size_t j = 0; j < COUNT_OF(tenants) * JOB_COUNT; j++)
        if (!*record_of(tenants[j / JOB_COUNT], live_text("job-%zu", j)))
            return false;
    return true;
}

static bool is_consolidated(void)
{
    const json_t *status = colloc_json("status");
    return number_at(status, "cost") == 1 + 2 && number_at(status, "tasks") == 6;
}

Test(services, three_tenants_consolidate_and_run_each_job_once_while_daemons_are_killed)
{
    storm.seed = test_seeds(1).first;
    storm.rng = rng_from_seed(storm.seed);
    for (int number = 1; number <= NODE_COUNT; number++)
        add_node(number);
    for (size_t t = 0; t < COUNT_OF(tenants); t++)
        live_add("tenant", tenants[t], NULL);
    /* So that all start on dear nodes, and every server has to move. */
    colloc_ok("drain", "n1");
    colloc_ok("drain", "n2");

    const char *ports[] = {new_port(), new_port(), new_port()};
    struct program servers[COUNT_OF(tenants)], jobs[COUNT_OF(tenants) * JOB_COUNT];
    for (size_t t = 0; t < COUNT_OF(servers); t++)
        servers[t] = submit_web(t, ports[t], "v1");
    for (size_t j = 0; j < COUNT_OF(jobs); j++)
        jobs[j] = colloc_start("submit", AS(tenants[j / JOB_COUNT]), "--kind", "job", "--name",
                               live_text("job-%zu", j), "--cpu", "1", "--wait",
                               RUN("job", live_text("%zu", 10 * j)));
    KILL_UNTIL(storm.kills >= LEAST_KILLS / 2 && have_exited(servers, COUNT_OF(servers)) &&
               have_jobs_begun());
    /* Chance alone may spare the nodes of the jobs while those run. */
    for (int number = 1; number <= NODE_COUNT; number++)
        crash(live_text("n%d", number));
    for (size_t t = 0; t < COUNT_OF(servers); t++)
        expect_exit(program_wait(servers[t]), 0, "");

    colloc_ok("drain", "--undo", "n1");
    colloc_ok("drain", "--undo", "n2");
    scratch_write("go", "");
    servers[0] = submit_web(0, ports[0], "v2");
    KILL_UNTIL(storm.kills >= LEAST_KILLS && have_exited(jobs, COUNT_OF(jobs)) &&
               have_exited(servers, 1) && is_consolidated() && all_serve("v2"));
    expect_exit(program_wait(servers[0]), 0, "");

    for (size_t t = 0; t < COUNT_OF(tenants); t++) {
        crash(tenants[t]);
        for (size_t j = t * JOB_COUNT; j < (t + 1) * JOB_COUNT; j++) {
            const char *name = live_text("job-%zu", j);
            expect_exit(program_wait(jobs[j]), (int)(10 * j), "");
            cr_assert_eq(number_at(task_of(tenants[t], name), "exit_code"), 10 * j);
            cr_assert_eq(count_in(record_of(tenants[t], name), "\n"), 1, "%s", name);
        }
        cr_assert_geq(count_in(record_of(tenants[t], "web-1"), "\n"), 2);
        cr_assert_geq(count_in(record_of(tenants[t], "web-2"), "\n"), 2);
    }
    cr_log_info("%u kills", storm.kills);
}

#define WEB(count, ...) "submit", SHOP, "--name", "web", "--count", count, __VA_ARGS__

Test(services, a_change_goes_one_replica_at_a_time_and_halts_at_one_that_fails_or_does_not_fit)
{
    add_node(1);
    live_add("tenant", "shop", NULL);
    colloc_ok(WEB("3", SMALL, RUN("job", "1")));
    colloc_ok(WEB("3", SMALL, RUN("job", "1")));

    expect_exit(colloc(WEB("3", SMALL, "--", "/bin/sh", "-c", "exit 7")), 1,
                "\"web-1\" is not steady: it keeps failing (exit 7)");
    crash("shop");
    EVENTUALLY(says("web-3", "reason", "halted, as web-1 does not run"));
    cr_assert_geq(number_at(task_named("web-1"), "restarts"), 3);

    colloc_ok(WEB("2", SMALL, RUN("job", "1")));
    cr_assert_null(task_named("web-3"));
    expect_exit(colloc(WEB("2", "--cpu", "7500m", "--wait", "0.3", RUN("job", "2"))), 1,
                "no node would take the new version");
    cr_assert_str_eq(record_of("shop", "web-1"), "1 n1\n1 n1\n");
    cr_assert_str_eq(record_of("shop", "web-2"), "1 n1\n");

    colloc_ok(WEB("3", SMALL, "--no-wait", RUN("job", "3")));
    crash("shop");
    EVENTUALLY(strcmp(record_of("shop", "web-2"), "1 n1\n3 n1\n") == 0);
    cr_assert_str_eq(record_of("shop", "web-1"), "1 n1\n1 n1\n3 n1\n");
    cr_assert_str_eq(record_of("shop", "web-3"), "1 n1\n3 n1\n");
}

Test(services, a_task_waits_for_a_driver_and_for_a_port_that_another_tenant_has)
{
    live_add("node", "bare", "0.1");
    live_add("tenant", "shop", NULL);
    live_add("tenant", "wiki", NULL);
    const char *port = new_port();
    colloc_ok(WEB("1", SMALL, "--port", port, "--no-wait", RUN("serve", "v1")));
    EVENTUALLY(says("web", "reason", "has a driver"));
    colloc_ok("cancel", SHOP, "web");

    add_node(1);
    colloc_ok("submit", AS("wiki"), "--name", "web", SMALL, "--port", port, RUN("serve", "v1"));
    colloc_ok(WEB("1", SMALL, "--port", port, "--no-wait", RUN("serve", "v1")));
    EVENTUALLY(says("web", "reason", "its port is taken"));
    colloc_ok("cancel", AS("wiki"), "web");
    EVENTUALLY(count_serving("shop", "v1") == 1);

    /* Neither daemon's restart takes the endpoint away, even for a moment. */
    const struct program watch = colloc_start("endpoints", SHOP, "--watch", "--json");
    EVENTUALLY(lseek(fileno(watch.out_file), 0, SEEK_END) > 0);
    crash("n1");
    crash("shop");
    EVENTUALLY(count_serving("shop", "v1") == 1);
    kill(watch.pid, SIGTERM);
    const char *lines = program_wait(watch).out;
    cr_assert_eq(count_in(lines, "\n"), count_in(lines, "\"task\":\"web\""), "%s", lines);
}

#define JOB(name) "submit", SHOP, "--kind", "job", "--name", name, "--cpu", "8"

Test(services, a_job_gets_its_files_frees_its_room_and_keeps_its_result)
{
    add_node(1);
    live_add("tenant", "shop", NULL);
    scratch_write("script", "exit $((A + $(cat data)))\n");
    scratch_write("forty", "40");
    scratch_write("jobs.ini", "[ sum ]\nkind = job\ncommand = /bin/sh -c \". ./script\"\ncpu = 8\n"
                              "env = A=\"2\"\nfile = script\nfile = data=forty\nduration = 1min\n");
    expect_exit(colloc("submit", SHOP, "--tasks", "jobs.ini", "--wait"), 42, "");
    cr_assert_eq(number_at(task_named("sum"), "duration"), 60);
    expect_exit(colloc(JOB("sum"), "--wait", "60", "--", "/bin/sh", "-c", "kill $$"), 143, "");
    expect_exit(colloc(JOB("typo"), "--wait", "--", "/no/such"), 127, "");
    const char *table = colloc_ok("status", SHOP);
    cr_assert(strstr(table, "signal 15") && strstr(table, "not started") && !strstr(table, "42"));

    /* It ends while both daemons are dead. */
    colloc_ok(JOB("late"), RUN("job", "5"));
    EVENTUALLY(*record_of("shop", "late"));
    expect_exit(colloc(JOB("late"), RUN("job", "5")), 1, "the name is taken");
    expect_exit(colloc("drain", "n1"), 1, "pinned");
    live_stop("n1", SIGKILL);
    live_stop("shop", SIGKILL);
    scratch_write("go", "");
    cr_assert_eq(tool("flock", "shop late", "true").status, 0);
    live_start("n1");
    live_start("shop");
    EVENTUALLY(says("late", "standing", "finished"));
    cr_assert_eq(number_at(task_named("late"), "exit_code"), 5);
    cr_assert_str_eq(record_of("shop", "late"), "5 n1\n");
    colloc_ok("cancel", SHOP, "late", "sum", "typo");
    cr_assert_eq(json_array_size(json_object_get(colloc_json("status", SHOP), "tasks")), 0);

    const char *const faults[][2] = {
        {"[a]\ncpu = 1\nprot = 80\n", "bad.ini:3: \"prot\" is not a key"},
        {"[a]\ncpu = 1\nport = 80\n", "bad.ini:1: `port` is only for a task with a command"},
        {"[a]\ncommand = sh -c 'a b'\n", "bad.ini:2: command: no shell reads it"},
        {"[a]\ncommand = \"sleep 5\"\n", "bad.ini:2: command: in quotes, all of it"},
        {"[a]\ncpu = 1\ncommand = x\nfile = ..=forty\n", "other than . and .."},
        {"[a]\ncpu = 1\ncommand = x\nfile = /dev/zero\n", "larger than the limit of 131072"},
        {"[a]\ncpu = 1\ncommand = x\nenv = A=1\nenv = A=2\n", "env A is given twice"},
        {"[a]\ncpu = 1\n[a]\n", "bad.ini:3: task \"a\" has a section already"},
    };
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        scratch_write("bad.ini", faults[i][0]);
        expect_exit(colloc("submit", SHOP, "--tasks", "bad.ini"), 2, faults[i][1]);
    }
}

Test(services, the_haproxy_example_follows_a_service_to_another_node)
{
    if (access("/usr/sbin/haproxy", X_OK) != 0 || tool("jq", "--version").status != 0)
        cr_skip_test("it needs haproxy and jq");
    add_node(1);
    add_node(2);
    live_add("tenant", "shop", NULL);
    colloc_ok(WEB("1", SMALL, "--port", new_port(), RUN("serve", "v1")));
    const char *front = live_text("127.0.0.10:%s", new_port());
    const struct program balancer = tool_start(
        "env", (const char *[]){"COLLOC=" COLLOC_PROGRAM, "COLLOC_CONFIG=shop/agent.ini",
                                COLLOC_SOURCE "/examples/haproxy/balance", "web", front, NULL});
    EVENTUALLY(strcmp(fetch(front), "v1 shop web n1\n") == 0);
    crash("shop");
    colloc_ok("drain", "n1");
    EVENTUALLY(strcmp(fetch(front), "v1 shop web n2\n") == 0);
    kill(balancer.pid, SIGTERM);
    program_wait(balancer);
    EVENTUALLY(!*fetch(front));
}
