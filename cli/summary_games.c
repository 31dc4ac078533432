#include "cli/summary_games.h"

#include <stdio.h>

#include "base/numbers.h"
#include "cli/table.h"

enum { MOST_TURNS_SHOWN = 40, MOST_STEPS_SHOWN = 3 };

void summary_add_links(struct table *table, const json_t *document)
{
    if (!json_object_get(document, "links"))
        return;
    table_cell(table, "With links");
    table_cell(table, "%s (links in use %zu, costing %s)", figure_of(document, "total_cost").text,
               json_array_size(json_object_get(document, "links")),
               figure_of(document, "link_cost").text);
}

void summary_add_optimum(struct table *table, const json_t *document)
{
    static const char *const ratios[][2] = {
        {"Ratio", "ratio"}, {"mean ratio", "mean_ratio"}, {"worst ratio", "max_ratio"}};
    const json_t *search = json_object_get(document, "optimum_search");
    if (!search)
        return;
    table_cell(table, "%s", json_object_get(document, "runs") ? "optimum" : "Optimum");
    if (json_is_number(json_object_get(document, "optimum")))
        table_cell(table, "%s", figure_of(document, "optimum").text);
    else if (json_is_number(json_object_get(search, "cost")))
        table_cell(table, "not proved: from %s to %s", figure_of(search, "lower_bound").text,
                   figure_of(search, "cost").text);
    else if (json_is_number(json_object_get(search, "lower_bound")))
        table_cell(table, "not found: %s or more", figure_of(search, "lower_bound").text);
    else
        table_cell(table, "none: no placement holds every task");
    for (size_t i = 0; i < COUNT_OF(ratios); i++) {
        const json_t *ratio = json_object_get(document, ratios[i][1]);
        if (json_is_number(ratio)) {
            table_cell(table, "%s", ratios[i][0]);
            table_cell(table, "%.4f", json_number_value(ratio));
        }
    }
}

static void add_turn(struct table *table, const json_t *turn)
{
    const json_t *steps = json_object_get(turn, "steps");
    const char *text = "";
    for (size_t i = 0; i < MIN(json_array_size(steps), MOST_STEPS_SHOWN); i++) {
        const json_t *step = json_array_get(steps, i);
        text = arena_format(&table->arena, "%s%s%s %s -> %s", text, i ? ", " : "",
                            text_of(step, "task"), text_of(step, "from"), text_of(step, "to"));
    }
    table_cell(table, "%s", figure_of(turn, "deal").text);
    table_cell(table, "%s", text_of(turn, "job"));
    table_cell(table, "%.4f -> %.4f", number_of(turn, "cost_before"), number_of(turn, "cost"));
    table_cell(table, "%s%s", text, json_array_size(steps) > MOST_STEPS_SHOWN ? ", ..." : "");
}

static void print_cycle(const json_t *cycle)
{
    const size_t count = json_array_size(cycle);
    struct table table = {"rlll", .has_heading = true};
    table_headings(&table, (const char *const[]){"Deal", "Job", "Pays", "By moving"});
    for (size_t i = 0; i < MIN(count, MOST_TURNS_SHOWN); i++)
        add_turn(&table, json_array_get(cycle, i));
    printf("\nA cycle of %zu moves:\n", count);
    table_print(&table);
    if (count > MOST_TURNS_SHOWN)
        puts("and more in --json");
}

void summary_print_turns(const json_t *document)
{
    if (json_object_get(document, "cycle"))
        print_cycle(json_object_get(document, "cycle"));
    const size_t count = json_array_size(json_object_get(document, "simultaneous_deals"));
    if (count)
        printf("\nDeals whose tasks trade places at once, for want of a spare node: %zu\n", count);
}
