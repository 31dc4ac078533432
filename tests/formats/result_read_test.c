#include "formats/result_read.h"

#include <criterion/criterion.h>
#include <unistd.h>

#include "tests/support/program.h"

static struct saved_result saved;
static struct error error;

enum { A, B, C };

static void start(void)
{
    scratch_enter();
    scratch_write("nodes.csv", "name,cpu,price\na,5,0.1\nb,5,0.2\nc,5,0.7\n");
    scratch_write("tasks.csv",
                  "name,cpu,node,ref\nx,3,a,qemu/101 stopped\ny,3,b,102\n\"#z\",3,c,-\n");
    expect_exit(colloc("plan", "--nodes", "nodes.csv", "--tasks", "tasks.csv", "--overcommit",
                       "cpu=2", "--drain", "a", "--min-nodes", "2", "--out", "out"),
                0, "");
}

static void finish(void)
{
    saved_result_free(&saved);
    scratch_leave();
}

TestSuite(result_read, .timeout = 60, .init = start, .fini = finish);

Test(result_read, gives_the_start_as_the_run_saw_it_and_the_end)
{
    cr_assert(saved_result_read(&saved, "out/", &error), "%s", error.message);
    const struct inventory *inventory = &saved.inventory;
    cr_assert_eq(inventory->cluster.machines[B].capacity_milli[0], 10000);
    cr_assert_eq(inventory->cluster.machines[A].state, NODE_DRAINING);
    cr_assert_gt(inventory->cluster.tasks[0].weight, 0);
    cr_assert_str_eq(inventory->tasks[0].ref, "qemu/101 stopped");
    cr_assert_str_eq(inventory->tasks[1].ref, "102");
    cr_assert_null(inventory->tasks[2].ref);
    cr_assert_neq(saved.result.homes[0], A);
    cr_assert(saved.result.released[A] && !saved.result.released[B] && !saved.result.released[C]);
    cr_assert(strstr(scratch_read("out/after/tasks.csv"), ",qemu/101 stopped\n"));
}

Test(result_read, names_what_was_edited)
{
    static const struct {
        const char *file, *old, *new, *message;
    } edits[] = {
        {"out/result.json", "\"format\": 1", "\"format\": 2", "not a result of format 1"},
        {"out/result.json", "\"format\": 1", "\"format\" 1", "result.json:2:12: is not valid JSON"},
        {"out/result.json", "\"sum\"", "7", "field options.weight"},
        {"out/result.json", "\"cpu=2\"", "2", "field options.overcommit"},
        {"out/before/nodes.csv", "0.7", "0.8",
         "cost_before is 1, but before/ and moves.csv give 1.1"},
        {"out/moves.csv", "\n1,", "\n2,", "moves.csv:2: column step: \"2\" should be 1"},
        {"out/moves.csv", ",x,a,", ",x,c,", "column from: \"c\" should be \"a\""},
        {"out/moves.csv", ",x,a,", ",w,a,", "column task: \"w\" is not a task"},
        {"out/moves.csv", ",x,a,", ",x,a,d", "is not a node of before/nodes.csv"},
        {"out/moves.csv", ",drain,", ",jump,", "is not a kind of move"},
        {"out/moves.csv", ",to\n", ",target\n", "has no column to"},
        {"out/placement.csv", "x,", "x,a", "placement.csv:2: column node"},
    };
    for (size_t i = 0; i < COUNT_OF(edits); i++) {
        const char *text = scratch_read(edits[i].file), *at = strstr(text, edits[i].old);
        cr_assert(at, "edit %zu: %s", i, text);
        char *edited = alloc_format("%.*s%s%s", (int)(at - text), text, edits[i].new,
                                    at + strlen(edits[i].old));
        scratch_write(edits[i].file, edited);
        free(edited);
        cr_assert_not(saved_result_read(&saved, "out", &error), "edit %zu", i);
        cr_assert(error.kind == ERROR_INPUT && strstr(error.message, edits[i].message), "%s",
                  error.message);
        saved_result_free(&saved);
        scratch_write(edits[i].file, text);
    }
}

Test(result_read, refuses_moves_that_were_cut_off_and_a_folder_with_no_result)
{
    scratch_write("out/moves.csv", "step,deal,kind,task,from,to\n");
    cr_assert_not(saved_result_read(&saved, "out", &error));
    cr_assert(strstr(error.message, "field migrations is"), "%s", error.message);
    saved_result_free(&saved);
    unlink("out/result.json");
    cr_assert_not(saved_result_read(&saved, "out", &error));
    cr_assert(strstr(error.message, "is not a result folder"), "%s", error.message);
}
