/* `swarm --keep`, through the commands that its users have. */
#include <arpa/inet.h>
#include <criterion/criterion.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "sim/swarm/child.h"
#include "tests/support/live_pool.h"

enum { DAEMONS = 6 }; /* three nodes, the coordinator and two agents */

#define INPUTS "--nodes", "nodes.csv", "--tasks", "tasks.csv"
#define ADMIN "--config", "pool/admin.ini"
#define WEB "--config", "pool/tenants/web.ini"

static struct program launcher;

static void set_up(void)
{
    scratch_enter();
    cr_assert_eq(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
    /* The only equilibrium has every task on A. */
    scratch_write("nodes.csv", "name,cpu,price\nA,10,1\nB,10,20\nC,10,30\n");
    scratch_write("tasks.csv", "name,cpu,tenant,node\na,2,web,C\nb,3,web,\nc,1,db,B\n");
}

TestSuite(keep, .init = set_up, .fini = live_leave, .timeout = 90);

/* A signpost that a kill -9 left is gone before the launcher has a child. */
static size_t list_daemons(pid_t *daemons)
{
    char *rest =
        (char *)scratch_read(live_text("/proc/%d/task/%d/children", launcher.pid, launcher.pid));
    size_t count = 0;
    while (count < DAEMONS && (daemons[count] = (pid_t)strtol(rest, &rest, 10)))
        count++;
    return count;
}

static size_t count_daemons(void)
{
    return list_daemons((pid_t[DAEMONS]){0});
}

static void await_ready(struct program program)
{
    launcher = program;
    EVENTUALLY(count_daemons() && scratch_exists("pool/admin.ini"));
}

#define start(...) await_ready(colloc_start("swarm", "--keep", "pool", __VA_ARGS__))

static struct finished stop(void)
{
    kill(launcher.pid, SIGTERM);
    const struct finished finished = program_wait(launcher);
    expect_exit(finished, 0, "the pool is up");
    cr_assert_not(scratch_exists("pool/admin.ini") || scratch_exists("pool/tenants/web.ini"));
    cr_assert_eq(waitpid(-1, NULL, WNOHANG), -1, "a process is left");
    return finished;
}

static void kill_launcher(void)
{
    kill(launcher.pid, SIGKILL);
    program_wait(launcher);
    while (wait(NULL) > 0)
        continue;
}

/* Tasks have names of one letter. Do the nodes, at rest, hold each of these once, and no other? */
static bool holds(const char *names)
{
    const json_t *status = colloc_json("status", ADMIN), *nodes = json_object_get(status, "nodes");
    size_t found = 0;
    for (const char *name = names; *name; name++) {
        size_t copies = 0;
        for (size_t i = 0; i < json_array_size(nodes); i++)
            copies += live_named(json_array_get(nodes, i), "tasks", live_text("%c", *name)) != NULL;
        found += copies == 1;
    }
    return found == strlen(names) && number_at(status, "tasks") == (double)found &&
           number_at(status, "nodes_silent") == 0;
}

static const char *address_of(const char *node)
{
    return text_at(live_named(colloc_json("status", ADMIN), "nodes", node), "address");
}

Test(keep, plays_stays_up_and_comes_back_with_what_was_submitted_and_cancelled)
{
    start(INPUTS, "--out", "out", "--json", "--driver", "none");
    const json_t *result = scratch_json(scratch_read("out/result.json"));
    cr_assert(number_at(result, "cost") == 1 && number_at(result, "tasks") == 3);
    struct stat folder;
    cr_assert(stat("pool", &folder) == 0 && (folder.st_mode & 077) == 0);
    colloc_ok("submit", WEB, "--name", "d", "--cpu", "9");
    colloc_ok("cancel", WEB, "a");
    EVENTUALLY(holds("bcd"));
    cr_assert_str_eq(stop().out, scratch_read("out/result.json"));

    start(INPUTS);
    EVENTUALLY(holds("bcd"));
    colloc_ok("submit", WEB, "--name", "e", "--cpu", "1");
    colloc_ok("cancel", WEB, "b");
    kill_launcher();

    start("--json");
    EVENTUALLY(holds("cde"));
    const json_t *tenants = json_object_get(scratch_json(stop().out), "tenants");
    cr_assert_str_eq(text_at(tenants, "db"), "pool/tenants/db.ini");
}

Test(keep, has_the_limits_of_any_pool_and_bounds_its_logs)
{
    start(INPUTS);
    cr_assert_eq(number_at(colloc_json("charter", ADMIN), "requests_per_second"), 100);
    cr_assert(strstr(scratch_read("pool/members/node-1.ini"), "journal_limit = 10000"));
    cr_assert(strstr(scratch_read("pool/members/agent-5.ini"), "lost_after = 60."));

    cr_assert_eq(truncate("pool/members/node-1.log", CHILD_LOG_BYTES + 1), 0);
    EVENTUALLY(scratch_exists("pool/members/node-1.log.1"));
    expect_in(scratch_read("pool/members/node-1.log.1"), "took \"a\"");
    colloc_ok("cancel", WEB, "a");
    expect_in(scratch_read("pool/members/node-1.log"), "ending \"a\"");
    stop();
}

Test(keep, says_what_it_ignores)
{
    start(INPUTS);
    stop();
    start(INPUTS, "--out", "out");
    const struct finished same = stop();
    expect_exit(same, 0, "is the one that it was made from");
    expect_exit(same, 0, "--out is ignored");
    scratch_write("tasks.csv", "name,cpu,tenant,node\na,2,web,C\nb,4,web,\nc,1,db,B\n");
    start(INPUTS);
    expect_exit(stop(), 0, "differs from the one");
}

Test(keep, moves_to_new_ports_if_its_own_are_taken)
{
    start(INPUTS);
    const char *old = address_of("A");
    stop();
    const struct sockaddr_in address = {
        AF_INET, htons((uint16_t)strtol(strchr(old, ':') + 1, NULL, 10)), {htonl(INADDR_LOOPBACK)}};
    const int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    cr_assert(fd >= 0 && setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
              bind(fd, (const struct sockaddr *)&address, sizeof address) == 0 &&
              listen(fd, 1) == 0);
    start(NULL);
    cr_assert_str_neq(address_of("A"), old);
    colloc_ok("submit", WEB, "--name", "d", "--cpu", "1");
    EVENTUALLY(holds("abcd"));
    expect_exit(stop(), 0, "ports were taken");
    close(fd);
}

Test(keep, restarts_the_dead_but_not_the_fenced_or_revoked)
{
    start(INPUTS);
    colloc_ok("fence", ADMIN, "C", "--force");
    colloc_ok("revoke", ADMIN, "db");
    pid_t before[DAEMONS], after[DAEMONS];
    cr_assert_eq(list_daemons(before), DAEMONS);
    for (size_t i = 0; i < DAEMONS; i++)
        kill(before[i], SIGKILL);
    for (size_t i = 0; i < DAEMONS; i++)
        EVENTUALLY(kill(before[i], 0) != 0);
    EVENTUALLY(holds("ab"));
    EVENTUALLY(list_daemons(after) == DAEMONS - 2);
    expect_exit(stop(), 0, "not restarting a member that was removed: node \"C\"");

    scratch_write("pool/members/node-3.db", "a fenced node's files no longer matter");
    start(NULL);
    cr_assert_eq(count_daemons(), DAEMONS - 2);
    cr_assert_not(scratch_exists("pool/tenants/db.ini"));
    stop();
}

Test(keep, a_daemon_that_cannot_start_again_does_not_take_the_pool_down)
{
    start(INPUTS);
    pid_t daemons[DAEMONS];
    list_daemons(daemons);
    cr_assert_eq(chmod("pool/members/node-3.key", 0644), 0);
    kill(daemons[2], SIGKILL);
    EVENTUALLY(strstr(scratch_read(live_text("/proc/self/fd/%d", fileno(launcher.err_file))),
                      "trying again in 10 s"));
    cr_assert_eq(chmod("pool/members/node-3.key", 0600), 0);
    EVENTUALLY(holds("abc"));
    stop();
}

Test(keep, starts_with_no_task_or_with_one_that_has_no_room)
{
    scratch_write("empty.csv", "");
    scratch_write("heading.csv", "name,cpu\n");
    const char *const files[] = {NULL, "empty.csv", "heading.csv"};
    for (size_t i = 0; i < 3; i++) {
        start("--nodes", "nodes.csv", "--tenants", "2", files[i] ? "--tasks" : NULL, files[i]);
        colloc_ok("submit", "--config", "pool/tenants/unassigned-2.ini", "--name", "a", "--cpu",
                  "1");
        cr_assert_null(strstr(stop().err, "no column"));
        cr_assert_eq(rename("pool", live_text("pool-%zu", i)), 0);
    }
    scratch_write("tasks.csv", "name,cpu,count\nbig,9,4\n");
    start(INPUTS);
    expect_exit(stop(), 0, "1 of 4 tasks found no node");
}

Test(keep, any_tenants_name_gives_a_file_inside_the_folder)
{
    const char *longest = live_text("%0253d", 0);
    scratch_write("tasks.csv",
                  live_text("name,cpu,tenant\na,1,../x\nb,1,a/b\nc,1,a%%2Fb\nd,1,%s\n", longest));
    start(INPUTS);
    const char *const files[][2] = {{"../x", "%2E.%2Fx"},
                                    {"a/b", "a%2Fb"},
                                    {"a%2Fb", "a%252Fb"},
                                    {longest, live_text("%0220d%%-8", 0)}};
    for (size_t i = 0; i < 4; i++) {
        const char *path = live_text("pool/tenants/%s.ini", files[i][1]);
        cr_assert_str_eq(text_at(colloc_json("status", "--config", path), "tenant"), files[i][0]);
    }
    expect_exit(stop(), 0, "tenant \"a/b\" has pool/tenants/a%2Fb.ini");
}

static void expect_refusal(const char *path, const char *contents, const char *message)
{
    const bool was_there = scratch_exists(path);
    cr_assert(!was_there || rename(path, "aside") == 0);
    if (contents)
        scratch_write(path, contents);
    expect_exit(colloc("swarm", "--keep", "pool", INPUTS), 2, message);
    cr_assert(contents ? strcmp(scratch_read(path), contents) == 0 : !scratch_exists(path));
    cr_assert_eq(was_there ? rename("aside", path) : unlink(path), 0);
}

Test(keep, refuses_a_folder_that_is_foreign_damaged_or_in_use_and_leaves_it_alone)
{
    expect_exit(colloc("swarm", "--keep", "pool"), 2, "holds no pool yet");
    cr_assert_not(scratch_exists("pool"));
    expect_refusal("pool", "a file", "is not a folder");
    cr_assert_eq(mkdir("pool", 0755), 0);
    expect_refusal("pool/admin.ini", "mine", "is not empty");

    start(INPUTS);
    expect_exit(colloc("swarm", "--keep", "pool"), 3, "another `colloc swarm` is running");
    EVENTUALLY(holds("abc"));
    stop();
    expect_refusal("pool/swarm.json", NULL, "half made");
    expect_refusal("pool/swarm.json", "{\"keep_f", "is damaged");
    expect_refusal("pool/swarm.json", "{\"keep_format\": 2}", "use a newer colloc");
    expect_refusal("pool/members/node-2.db", NULL, "node-2.db: the database is missing");
    expect_refusal("pool/members/agent-5.db", "rubbish", "agent-5.db");
    expect_refusal("pool/members/coordinator-4.key", NULL, "coordinator-4.key");
    start(NULL);
    EVENTUALLY(holds("abc"));
    stop();
}

Test(keep, goes_on_without_a_damaged_node_once_it_is_fenced)
{
    start(INPUTS);
    stop();
    scratch_write("pool/members/node-1.db", "rubbish"); /* it held every task */
    expect_exit(colloc("swarm", "--keep", "pool"), 2, "node-1.db");
    expect_exit(colloc("fence", "A", "--force", "--timeout", "0.1", "--config",
                       "pool/members/administrator-7.ini"),
                1, "It is kept");
    /* An agent that has just started does not know where its tasks had moved, and waits this long.
     */
    for (int agent = 5; agent <= 6; agent++)
        scratch_write(
            live_text("pool/members/agent-%d.ini", agent),
            live_text("[agent]\nkey = agent-%d.key\ndatabase = agent-%d.db\nlost_after = 1s\n",
                      agent, agent));
    start(NULL);
    EVENTUALLY(holds("abc"));
    stop();
}
