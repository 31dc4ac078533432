#include "tests/cli/guests.h"

#include <criterion/criterion.h>

#include "formats/sheet.h"

struct expectation {
    const char *name, *column, *text;
    bool is_met;
};

static bool check_row(struct sheet *sheet, void *context, struct error *error)
{
    (void)error;
    struct expectation *expected = context;
    if (strcmp(sheet_cell(sheet, sheet_column(sheet, "name")), expected->name) == 0) {
        const char *text = sheet_cell(sheet, sheet_column(sheet, expected->column));
        cr_assert_str_eq(text, expected->text, "%s has %s \"%s\", not \"%s\"", expected->name,
                         expected->column, text, expected->text);
        expected->is_met = true;
    }
    return true;
}

static void expect_cell(const char *path, struct expectation expected)
{
    struct sheet sheet;
    struct error error = {0};
    cr_assert(sheet_open(&sheet, path, "name", &error) &&
                  sheet_each_row(&sheet, check_row, &expected, &error),
              "%s", error.message);
    sheet_close(&sheet);
    cr_assert(expected.is_met, "%s is not in:\n%s", expected.name, scratch_read(path));
}

void expect_node(const char *name, const char *column, const char *text)
{
    expect_cell("out/nodes.csv", (struct expectation){name, column, text});
}

void expect_task(const char *name, const char *column, const char *text)
{
    expect_cell("out/tasks.csv", (struct expectation){name, column, text});
}

void expect_listed(const json_t *document, const char *list, const char *name, const char *reason)
{
    const json_t *remarks = json_object_get(document, list);
    for (size_t r = 0; r < json_array_size(remarks); r++) {
        const json_t *remark = json_array_get(remarks, r),
                     *names = json_object_get(remark, "names");
        if (!strstr(json_string_value(json_object_get(remark, "reason")), reason))
            continue;
        if (!name)
            return;
        for (size_t n = 0; n < json_array_size(names); n++)
            if (strcmp(json_string_value(json_array_get(names, n)), name) == 0)
                return;
    }
    cr_assert_fail("%s is not under \"%s\" in %s", name ? name : "the export", reason,
                   json_dumps(remarks, JSON_INDENT(1)));
}

void expect_refused(struct finished finished, const char *message)
{
    expect_exit(finished, 2, message);
    cr_assert(!scratch_exists("out"));
}

const char *planned_moves(int status)
{
    expect_exit(
        colloc("plan", "--nodes", "out/nodes.csv", "--tasks", "out/tasks.csv", "--out", "plan"),
        status, "");
    return strchr(scratch_read("plan/moves.csv"), '\n') + 1;
}
