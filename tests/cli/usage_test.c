#include <criterion/criterion.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "tests/support/program.h"

TestSuite(usage, .timeout = 60, .init = scratch_enter, .fini = scratch_leave);

Test(usage, every_listed_command_has_help)
{
    const struct finished help = colloc("--help");
    expect_exit(help, 0, "");
    size_t listed = 0;
    for (const char *row = help.out; (row = strstr(row + 1, "\n  ")); listed++) {
        char name[32];
        cr_assert_eq(sscanf(row, "%31s", name), 1);
        const struct finished own = colloc(name, "--help");
        expect_exit(own, 0, "");
        cr_assert(strstr(own.out, "Usage: colloc ") && strstr(own.out, name), "%s", own.out);
    }
    cr_assert_geq(listed, 2);
}

Test(usage, prints_its_version)
{
    cr_assert_str_eq(colloc("--version").out, "colloc " COLLOC_VERSION "\n");
}

Test(usage, a_mistake_exits_2_and_says_what_would_be_right)
{
    static const struct {
        const char *arguments[8], *message;
    } mistakes[] = {
        {{NULL}, "Usage: colloc COMMAND"},
        {{"simulate"}, "\"simulate\" is not a command"},
        {{"sim"}, "--nodes FILE: is required"},
        {{"sim", "--nodes"}, "\"--nodes\": missing argument"},
        {{"sim", "--nodes", "--tasks", "t"}, "write --nodes FILE"},
        {{"sim", "--fast"}, "\"--fast\": unknown option"},
        {{"sim", "nodes.csv"}, "\"nodes.csv\": unexpected argument"},
        {{"sim", "--seed", "-1"}, "--seed: \"-1\" is not valid; use a whole number"},
        {{"sim", "--seed", "99999999999999999999999"}, "use a whole number"},
        {{"sim", "--degree", "4x"}, "use a whole number from 1 to 1000"},
        {{"sim", "--solver", "best"}, "use dp, bfs or dfs"},
        {{"sim", "--time-limit", "nan"}, "use a time above zero"},
        {{"sim", "--min-gain", "5"}, "like 0.01 or 1%"},
        {{"sim", "--stop", "quiet:0"}, "like quiet:500"},
        {{"sim", "--nodes", "\x1b[2J", "--tasks", "t"}, "\\x1b[2J: cannot read it"},
        {{"generate", "--out", "x"}, "hypercube: is required"},
        {{"generate", "perfect", "--out", "x"}, "exactly one of --bins N and --task-count N"},
        {{"generate", "perfect", "--out", "x", "--bins", "400000"}, "limit of 1000000 nodes"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++) {
        const struct finished finished = program_wait(program_start(mistakes[i].arguments));
        expect_exit(finished, 2, mistakes[i].message);
        cr_assert_str_empty(finished.out);
    }
}

Test(usage, a_closed_standard_stream_is_not_taken_for_a_socket)
{
    scratch_write("nodes.csv", "name,cpu\na,4\nb,4\n");
    scratch_write("tasks.csv", "name,cpu\nx,1\n");
    const char *const swarm[] = {"swarm", "--nodes", "nodes.csv", "--tasks", "tasks.csv", NULL};
    expect_exit(program_wait(program_start_without(STDIN_FILENO, swarm)), 0, "");
    expect_exit(program_wait(program_start_without(STDERR_FILENO, swarm)), 0, "");
    expect_exit(program_wait(program_start_without(STDOUT_FILENO, swarm)), 3,
                "cannot write to standard output");
}

Test(usage, a_pool_too_large_for_any_charter_is_refused_by_its_size)
{
    scratch_write("nodes.csv", "name,cpu,count\na,4,100000\n");
    scratch_write("tasks.csv", "name,cpu\nx,1\n");
    expect_exit(
        colloc("sim", "--nodes", "nodes.csv", "--tasks", "tasks.csv", "--engine", "protocol"), 2,
        "100000 nodes and 1 tenants is past a live pool's limit");
}
