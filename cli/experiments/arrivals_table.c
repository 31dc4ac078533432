#include "cli/experiments/arrivals_table.h"

#include <stdio.h>

#include "cli/table.h"

static void add_rounded(struct table *table, const json_t *row, const char *key, int places)
{
    if (json_is_null(json_object_get(row, key)))
        table_cell(table, "-");
    else
        table_cell(table, "%.*f", places, number_of(row, key));
}

static void print_bound(const json_t *bound)
{
    const double spans = number_of(bound, "spans"), moments = number_of(bound, "moments");
    const double unfinished = number_of(bound, "unfinished_spans");
    printf("The bound holds at every moment.");
    if (spans < moments)
        printf(" It is worked out in %.0f spans, from the tasks that last through each; "
               "more --spans may raise it.",
               spans);
    if (unfinished)
        printf(" In %.0f of %.0f spans its LP was not solved to the end.", unfinished, spans);
    printf("\n");
}

void arrivals_print(const json_t *document)
{
    struct table table = {"llrrrrrr", true};
    table_headings(&table, (const char *const[]){"policy", "rules", "mean cost", "bound", "ratio",
                                                 "peak nodes", "refusals", "migrations"});
    const int places = number_of(document, "mean_cost") < 10 ? 4 : 2;
    size_t i;
    const json_t *row;
    json_array_foreach(json_object_get(document, "policies"), i, row)
    {
        table_cell(&table, "%s", text_of(row, "policy"));
        table_cell(&table, "%s", text_of(row, "rules"));
        add_rounded(&table, row, "mean_cost", places);
        add_rounded(&table, row, "mean_lower_bound", places);
        add_rounded(&table, row, "ratio", 3);
        add_rounded(&table, row, "peak_nodes_used", 0);
        add_rounded(&table, row, "refusals", 0);
        add_rounded(&table, row, "migrations", 0);
    }
    table_print(&table);
    printf("\nArrivals: %s, from %s s to %s s. Costs are an hour, and means are over that time.\n",
           figure_of(document, "arrivals").text, figure_of(document, "start").text,
           figure_of(document, "end").text);
    print_bound(json_object_get(document, "bound"));
    if (number_of(document, "zero_length_tasks"))
        printf("Left out, as they end when they start: %s.\n",
               figure_of(document, "zero_length_tasks").text);
    json_array_foreach(json_object_get(document, "policies"), i, row)
    {
        if (number_of(row, "refusals"))
            printf("%s, rules %s: tasks waited for room up to %s s, and %s never got any. Its cost "
                   "and bound leave out tasks that wait.\n",
                   text_of(row, "policy"), text_of(row, "rules"),
                   figure_of(row, "longest_wait").text, figure_of(row, "never_placed").text);
    }
}
