/* Real swarms. The tests keep their own books, and share no code with the game. */
#include <criterion/criterion.h>
#include <math.h>
#include <sched.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mount.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/clock.h"
#include "base/rng.h"
#include "tests/support/program.h"
#include "tests/support/seeds.h"

enum { NODES = 12, TASKS = 20, TENANTS = 3, DAEMONS = NODES + TENANTS + 1, CAPACITY = 100 };
enum { MANY_NODES = 60, MANY_TASKS = 120, NOWHERE = -1, STATUS_NO_NAMESPACE = 77 };

static int node_count, task_count;

#define INPUTS "--nodes", "nodes.csv", "--tasks", "tasks.csv", "--tenants", "3"

/* One resource. Half of the tasks start on a node each; the first three keep apart. */
static int size_of(int task)
{
    return 10 + task * 17 % 37;
}

static int price_of(int node)
{
    return 2 + node % 3;
}

static int start_of(int task)
{
    return task < task_count / 2 ? task : NOWHERE;
}

static bool keeps_apart(int task)
{
    return task < 3;
}

static void write_inventory(int nodes_wanted, int tasks_wanted)
{
    node_count = nodes_wanted;
    task_count = tasks_wanted;
    FILE *nodes = fopen("nodes.csv", "we"), *tasks = fopen("tasks.csv", "we");
    fputs("name,cpu,price\n", nodes);
    for (int node = 0; node < node_count; node++)
        fprintf(nodes, "n%d,%d,%d\n", node, CAPACITY, price_of(node));
    fputs("name,cpu,apart,node\n", tasks);
    for (int task = 0; task < task_count; task++) {
        fprintf(tasks, "t%d,%d,%s,", task, size_of(task), keeps_apart(task) ? "db" : "");
        if (start_of(task) != NOWHERE)
            fprintf(tasks, "n%d", start_of(task));
        fputc('\n', tasks);
    }
    cr_assert(fclose(nodes) == 0 && fclose(tasks) == 0);
}

static void set_up(void)
{
    scratch_enter();
    /* Whatever a swarm leaves behind, a file or a process, then comes to this test. */
    cr_assert(mkdir("tmp", 0700) == 0 && setenv("TMPDIR", "tmp", true) == 0);
    cr_assert_eq(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
    write_inventory(NODES, TASKS);
}

TestSuite(swarm, .init = set_up, .fini = scratch_leave, .timeout = 120);

static void expect_nothing_left(void)
{
    cr_assert_eq(waitpid(-1, NULL, WNOHANG), -1, "a process is left");
    cr_assert(rmdir("tmp") == 0 && mkdir("tmp", 0700) == 0, "a temporary file is left");
}

static const char *read_in(const char *folder, const char *name)
{
    char path[64];
    snprintf(path, sizeof path, "%s/%s", folder, name);
    return scratch_read(path);
}

static const char *next_row(const char *row)
{
    return strchr(row, '\n') + 1;
}

/* The number in a cell such as n7; NOWHERE if the cell is empty. */
static int cell_number(const char *row, int column)
{
    while (column--)
        row = strchr(row, ',') + 1;
    return *row == ',' || *row == '\n' ? NOWHERE : (int)strtol(row + 1, NULL, 10);
}

static int load_of(const int *homes, int node)
{
    int load = 0;
    for (int task = 0; task < task_count; task++)
        load += homes[task] == node ? size_of(task) : 0;
    return load;
}

static bool may_join(const int *homes, int task, int node)
{
    for (int other = 0; other < task_count; other++)
        if (homes[other] == node && keeps_apart(other) && keeps_apart(task))
            return false;
    return load_of(homes, node) + size_of(task) <= CAPACITY;
}

/* Replays moves.csv into `homes`, and holds the other files against it. */
static json_t *replay(const char *folder, int *homes)
{
    for (int task = 0; task < task_count; task++)
        homes[task] = start_of(task);
    int migrations = 0, cost = 0;
    for (const char *row = next_row(read_in(folder, "moves.csv")); *row; row = next_row(row)) {
        const int task = cell_number(row, 3), from = cell_number(row, 4), to = cell_number(row, 5);
        cr_assert(homes[task] == from && may_join(homes, task, to), "unsafe: %.30s", row);
        homes[task] = to;
        migrations += from != NOWHERE;
    }
    for (const char *row = next_row(read_in(folder, "placement.csv")); *row; row = next_row(row))
        cr_assert_eq(homes[cell_number(row, 0)], cell_number(row, 1));
    for (int node = 0; node < node_count; node++)
        cost += load_of(homes, node) ? price_of(node) : 0;
    json_t *result = scratch_json(read_in(folder, "result.json"));
    cr_assert_eq(json_number_value(json_object_get(result, "cost")), cost);
    cr_assert_eq(json_integer_value(json_object_get(result, "migrations")), migrations);
    return result;
}

static void expect_stop(const char *folder, const char *reason, const char *equilibrium)
{
    int homes[MANY_TASKS] = {0};
    const json_t *result = replay(folder, homes);
    cr_assert_str_eq(json_string_value(json_object_get(result, "stop_reason")), reason);
    cr_assert_str_eq(json_string_value(json_object_get(result, "equilibrium")), equilibrium);
}

static void expect_equilibrium(const char *folder)
{
    expect_stop(folder, "equilibrium", "exact");
    int homes[MANY_TASKS] = {0};
    const json_t *result = replay(folder, homes);
    cr_assert_eq(json_integer_value(json_object_get(result, "processes")),
                 node_count + TENANTS + 1);
    cr_assert_gt(json_integer_value(json_object_get(result, "messages")), 0);
    for (int task = 0; task < task_count; task++) {
        cr_assert_neq(homes[task], NOWHERE);
        const double pays = (double)price_of(homes[task]) / load_of(homes, homes[task]);
        for (int node = 0; node < node_count; node++) {
            const double would = (double)price_of(node) / (load_of(homes, node) + size_of(task));
            cr_assert(node == homes[task] || !may_join(homes, task, node) || would > 0.989 * pays,
                      "t%d would gain on n%d", task, node);
        }
    }
}

/* Waits until the launcher has all its daemons, and lists them in the order of their start. */
static void await_daemons(pid_t launcher, pid_t *daemons)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/children", launcher, launcher);
    for (size_t count = 0; count < DAEMONS; clock_sleep_ms(1)) {
        char *rest = (char *)scratch_read(path);
        for (count = 0; count < DAEMONS && (daemons[count] = (pid_t)strtol(rest, &rest, 10));)
            count++;
    }
}

/* The game cannot end while one of its daemons is frozen. */
static struct program start_held(struct program swarm, pid_t *daemons)
{
    await_daemons(swarm.pid, daemons);
    kill(daemons[DAEMONS - 1], SIGSTOP);
    return swarm;
}

Test(swarm, two_at_once_each_reach_an_equilibrium_and_leave_nothing)
{
    const struct program first = colloc_start("swarm", INPUTS, "--out", "first");
    const struct program second = colloc_start("swarm", INPUTS, "--out", "second", "--json");
    const struct finished table = program_wait(first), json = program_wait(second);
    cr_assert(table.status == 0 && !*table.err, "%s", table.err);
    cr_assert(json.status == 0 && !*json.err, "%s", json.err);
    cr_assert_str_eq(json.out, scratch_read("second/result.json"));
    expect_equilibrium("first");
    expect_equilibrium("second");
    expect_nothing_left();
}

static const char checker[] = COLLOC_SOURCE "/../shared/tools/verify";

/* `rules` is NULL if deals may have been broken off. */
static void expect_checker_agrees(const char *rules)
{
    const pid_t pid = fork();
    if (pid == 0) {
        execl(checker, checker, "nodes.csv", "tasks.csv", "out", rules, "--equilibrium",
              (char *)NULL);
        _exit(127);
    }
    int status;
    cr_assert(waitpid(pid, &status, 0) == pid && status == 0);
}

Test(swarm, satisfies_the_outside_checker)
{
    if (access(checker, X_OK) != 0)
        cr_skip_test("../shared/tools/verify is absent");
    expect_exit(colloc("swarm", INPUTS, "--out", "out"), 0, "");
    expect_checker_agrees("--rules=game");
}

static bool kill_a_daemon(pid_t launcher, struct rng *rng)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/task/%d/children", launcher, launcher);
    pid_t victim = 0, pid;
    char *rest = (char *)scratch_read(path);
    for (uint64_t seen = 1; (pid = (pid_t)strtol(rest, &rest, 10)); seen++)
        if (rng_below(rng, seen) == 0)
            victim = pid;
    return victim && kill(victim, SIGKILL) == 0;
}

/* The last time at which the coordinator saw that moves were yet to come. */
static double seconds_of_play(const char *folder, double all_moves)
{
    double last = 0;
    for (const char *row = next_row(read_in(folder, "trajectory.csv")); *row; row = next_row(row))
        if (strtod(strchr(strchr(row, ',') + 1, ',') + 1, NULL) < all_moves)
            last = strtod(row, NULL);
    return last;
}

/* bench/chaos is the same at full length. */
Test(swarm, ends_in_equilibrium_though_five_daemons_a_second_are_killed)
{
    enum { KILLS = 20, PAUSE_MS = 200 };
    write_inventory(MANY_NODES, MANY_TASKS);
    const uint64_t seed = test_seeds(1).first;
    struct rng rng = rng_from_seed(seed);
    const double start = clock_now_seconds();
    const struct program swarm = colloc_start("swarm", INPUTS, "--out", "out");
    double kill_seconds[KILLS];
    for (size_t i = 0; i < KILLS; i++) {
        clock_sleep_ms(PAUSE_MS);
        kill_seconds[i] = kill_a_daemon(swarm.pid, &rng) ? clock_now_seconds() - start : INFINITY;
    }
    expect_exit(program_wait(swarm), 0, "restarting: ");
    expect_equilibrium("out");
    expect_nothing_left();
    if (access(checker, X_OK) == 0)
        expect_checker_agrees(NULL);

    const json_t *result = scratch_json(read_in("out", "result.json"));
    const double play = seconds_of_play("out", json_number_value(json_object_get(result, "moves")));
    int landed = 0;
    for (size_t i = 0; i < KILLS; i++)
        landed += kill_seconds[i] < play;
    fprintf(stderr, "%d of %d kills landed while the game was being played\n", landed, KILLS);
    cr_assert_gt(landed, 0, "the game was over too soon" REPLAY, seed);
}

Test(swarm, outlasts_any_number_of_kills_of_one_daemon_and_waits_for_its_return)
{
    pid_t daemons[DAEMONS];
    const double start = clock_now_seconds();
    const struct program swarm = start_held(colloc_start("swarm", INPUTS, "--out", "out"), daemons);
    double last_kill_seconds = 0;
    for (int i = 0; i < 10; i++) {
        const pid_t victim = daemons[DAEMONS - 1]; /* the youngest */
        last_kill_seconds = clock_now_seconds() - start;
        kill(victim, SIGKILL);
        while (daemons[DAEMONS - 1] == victim)
            await_daemons(swarm.pid, daemons);
    }
    expect_exit(program_wait(swarm), 0, "restarting: agent");
    cr_assert_geq(clock_now_seconds() - start, last_kill_seconds + 1);
    expect_equilibrium("out");
}

static bool write_setting(const char *path, const char *text)
{
    FILE *file = fopen(path, "we");
    return file && (fputs(text, file) >= 0) + (fclose(file) == 0) == 2;
}

/* In a user namespace, which needs no root. Exits with the swarm's status. */
_Noreturn static void swarm_on_small_disk(const char *size)
{
    char user[32], group[32];
    snprintf(user, sizeof user, "0 %u 1", geteuid());
    snprintf(group, sizeof group, "0 %u 1", getegid());
    if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0 || !write_setting("/proc/self/uid_map", user) ||
        !write_setting("/proc/self/setgroups", "deny") ||
        !write_setting("/proc/self/gid_map", group) || mount("tmpfs", "tmp", "tmpfs", 0, size) != 0)
        _exit(STATUS_NO_NAMESPACE);
    const struct finished finished = colloc("swarm", INPUTS);
    write_setting("errors", finished.err);
    _exit(finished.status);
}

Test(swarm, a_full_tmpdir_ends_it_with_status_3)
{
    /* Full while the files are made, and full once the daemons write. */
    const char *const sizes[] = {"size=64k", "size=900k"};
    for (size_t i = 0; i < 2; i++) {
        const pid_t pid = fork();
        if (pid == 0)
            swarm_on_small_disk(sizes[i]);
        int status;
        cr_assert(waitpid(pid, &status, 0) == pid && WIFEXITED(status));
        if (WEXITSTATUS(status) == STATUS_NO_NAMESPACE)
            cr_skip_test("cannot mount a small disk in a user namespace");
        const char *errors = scratch_read("errors");
        cr_assert_eq(WEXITSTATUS(status), 3, "%s", errors);
        cr_assert(strstr(errors, "is full") || strstr(errors, "No space left"), "%s", errors);
        expect_nothing_left();
    }
}

Test(swarm, restarts_daemons_that_are_killed_and_loses_nothing)
{
    pid_t daemons[DAEMONS];
    const struct program swarm = start_held(colloc_start("swarm", INPUTS, "--out", "out"), daemons);
    for (size_t i = 0; i < DAEMONS; i += 3) {
        clock_sleep_ms(100);
        kill(daemons[i], SIGKILL);
    }
    _Static_assert((DAEMONS - 1) % 3 == 0, "the last to be killed is the frozen one");
    expect_exit(program_wait(swarm), 0, "restarting: ");
    expect_equilibrium("out");
    expect_nothing_left();
}

Test(swarm, ctrl_c_writes_what_was_reached_and_leaves_nothing)
{
    for (uint64_t delay_ms = 0; delay_ms <= 400; delay_ms += 200) {
        pid_t daemons[DAEMONS];
        const struct program swarm =
            start_held(colloc_start("swarm", INPUTS, "--out", "out"), daemons);
        clock_sleep_ms(delay_ms);
        kill(swarm.pid, SIGINT);
        kill(daemons[DAEMONS - 1], SIGCONT);
        expect_exit(program_wait(swarm), 1, "interrupted");
        expect_stop("out", "interrupted", "none");
        expect_nothing_left();
    }
}

Test(swarm, a_time_limit_ends_it_even_before_all_have_started)
{
    expect_exit(colloc("swarm", INPUTS, "--out", "out", "--time-limit", "1ms"), 1, "time limit");
    expect_stop("out", "time_limit", "none");
    expect_nothing_left();
}

Test(swarm, stops_when_quiet_though_one_agent_never_settles)
{
    /* The first tenant tries its task in vain; the last, whose agent is frozen, reports nothing. */
    scratch_write("tasks.csv", "name,cpu,node\na,100,n0\nb,100,n3\nc,100,n6\n");
    pid_t daemons[DAEMONS];
    const struct finished finished = program_wait(
        start_held(colloc_start("swarm", INPUTS, "--json", "--stop", "quiet:1"), daemons));
    expect_exit(finished, 0, "");
    cr_assert_str_eq(json_string_value(json_object_get(scratch_json(finished.out), "stop_reason")),
                     "quiet");
    expect_nothing_left();
}

Test(swarm, no_daemon_outlives_kill_9_of_the_launcher)
{
    pid_t daemons[DAEMONS];
    /* None is frozen here: the last may not yet have asked to die with its parent. */
    const struct program swarm = colloc_start("swarm", INPUTS);
    await_daemons(swarm.pid, daemons);
    kill(swarm.pid, SIGKILL);
    cr_assert_eq(program_wait(swarm).status, 128 + SIGKILL);
    for (size_t i = 0; i < DAEMONS; i++)
        cr_assert_eq(waitpid(daemons[i], NULL, 0), daemons[i]);
    cr_assert_eq(waitpid(-1, NULL, WNOHANG), -1);
}

Test(swarm, raises_the_limit_on_open_files_or_names_it)
{
    cr_assert_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){20, 128}), 0);
    expect_exit(colloc("swarm", INPUTS, "--out", "out"), 0, "");
    expect_equilibrium("out");
    cr_assert_eq(setrlimit(RLIMIT_NOFILE, &(struct rlimit){20, 40}), 0);
    expect_exit(colloc("swarm", INPUTS), 2, "open files, and the limit here is 40");
    expect_nothing_left();
}

Test(swarm, refuses_what_a_live_pool_cannot_hold_before_it_starts)
{
    scratch_write("tasks.csv", "name,cpu,apart\nok,1,\nshy,1,a b c d e f g h i j k l m n o p q\n");
    expect_exit(colloc("swarm", INPUTS), 2, "tasks.csv:3: task \"shy\" has more than 16");
    scratch_write("tasks.csv", "name,cpu,count,node\ntiny,1m,4097,n0\n");
    expect_exit(colloc("swarm", INPUTS), 2, "limit of 4096 tasks on a node");
    scratch_write("tasks.csv", "name,cpu\none,1\n");
    scratch_write("nodes.csv", "name,cpu,count\nn,1,500000\n");
    expect_exit(colloc("swarm", INPUTS), 2, "MiB of memory");
    expect_nothing_left();
}

Test(swarm, a_task_with_no_room_waits_for_the_game_to_make_some)
{
    scratch_write("nodes.csv", "name,cpu\nA,10\nB,10\n");
    scratch_write("tasks.csv", "name,cpu,node\na,4,A\nb,4,B\nlarge,9,\n");
    expect_exit(colloc("swarm", INPUTS), 0, "");
    scratch_write("tasks.csv", "name,cpu,node\na,6,A\nb,6,B\nlarge,9,\n");
    expect_exit(colloc("swarm", INPUTS), 1, "1 of 3 tasks found no node; large");
}
