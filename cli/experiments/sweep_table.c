#include "cli/experiments/sweep_table.h"

#include <stdio.h>

#include "cli/table.h"

static const char *series_name(struct arena *arena, const json_t *grid, const json_t *series)
{
    const json_t *compared = json_object_get(grid, "compared");
    const json_t *setting = json_object_get(series, "setting");
    const char *name = "";
    for (size_t i = 0; i < json_array_size(compared); i++) {
        const char *key = json_string_value(json_array_get(compared, i));
        name = arena_format(arena, "%s %s=%s", name, key,
                            json_is_string(json_object_get(setting, key))
                                ? text_of(setting, key)
                                : figure_of(setting, key).text);
    }
    return name;
}

static void add_number(struct table *table, int decimals, const json_t *figures, const char *key)
{
    if (json_is_object(figures))
        table_cell(table, "%.*f", decimals, number_of(figures, key));
    else
        table_cell(table, "-");
}

/* Each series at its most tasks, and how its moves grow. */
static void print_grid(const json_t *grid)
{
    const json_t *all = json_object_get(grid, "series");
    if (json_array_size(all) == 0)
        return;
    struct table table = {"lrrrrrr", .has_heading = true};
    table_headings(&table, (const char *const[]){text_of(grid, "name"), "tasks", "ratio", "worst",
                                                 "trials", "moves", "exponent"});
    for (size_t i = 0; i < json_array_size(all); i++) {
        const json_t *series = json_array_get(all, i), *points = json_object_get(series, "points");
        const json_t *last = json_array_get(points, json_array_size(points) - 1);
        const json_t *fits = json_object_get(json_object_get(series, "fits"), "moves");
        table_cell(&table, " %s", series_name(&table.arena, grid, series));
        add_number(&table, 0, last, "tasks");
        add_number(&table, 3, json_object_get(last, "ratio"), "median");
        add_number(&table, 3, json_object_get(last, "ratio"), "worst");
        add_number(&table, 0, json_object_get(last, "trials"), "median");
        add_number(&table, 0, json_object_get(last, "moves"), "median");
        add_number(&table, 2, json_object_get(fits, "median"), "exponent");
    }
    table_print(&table);
    putchar('\n');
}

void sweep_table_print(const json_t *document)
{
    const json_t *grids = json_object_get(document, "grids");
    for (size_t i = 0; i < json_array_size(grids); i++)
        print_grid(json_array_get(grids, i));
    if (json_object_get(document, "shard"))
        printf("Shard %s: ", text_of(document, "shard"));
    printf("%s of %s runs are ok", figure_of(document, "ok").text,
           figure_of(document, "runs").text);
    static const char *const others[][2] = {
        {"cut_short", "cut short"}, {"failed", "failed"}, {"pending", "still to run"}};
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (count_of(document, others[i][0]))
            printf(", %s %s", figure_of(document, others[i][0]).text, others[i][1]);
    printf(". They took %.1f s of CPU.\n", number_of(document, "cpu_seconds"));
}
