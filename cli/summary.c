#include "cli/summary.h"

#include <stdio.h>

#include "base/numbers.h"
#include "cli/summary_games.h"
#include "cli/table.h"

/* The rest are in the JSON. */
enum {
    MOST_UNPLACED_SHOWN = 10,
    MOST_TENANTS_SHOWN = 40,
    MOST_RELEASED_SHOWN = 8,
    MOST_SAVINGS_SHOWN = 8
};

/* A pool where nothing had a node yet has no "before" worth showing. */
static bool has_start(const json_t *document)
{
    return number_of(document, "nodes_used_before") > 0;
}

static void add_costs(struct table *table, const json_t *document)
{
    table_cell(table, "Nodes in use");
    if (has_start(document))
        table_cell(table, "%s -> %s of %s", figure_of(document, "nodes_used_before").text,
                   figure_of(document, "nodes_used").text, figure_of(document, "nodes").text);
    else
        table_cell(table, "%s of %s", figure_of(document, "nodes_used").text,
                   figure_of(document, "nodes").text);

    table_cell(table, "Cost an hour");
    if (has_start(document))
        table_cell(table, "%s -> %s", figure_of(document, "cost_before").text,
                   figure_of(document, "cost").text);
    else
        table_cell(table, "%s", figure_of(document, "cost").text);

    const double bound = number_of(document, "lower_bound"), cost = number_of(document, "cost");
    table_cell(table, "Lower bound");
    if (json_is_true(json_object_get(document, "optimal")))
        table_cell(table, "%s (the plan is optimal)", figure_of(document, "lower_bound").text);
    else if (json_array_size(json_object_get(document, "broken_rules")))
        table_cell(table, "none, while a rule is broken");
    else if (json_is_null(json_object_get(json_object_get(document, "failover"), "safety_cost")))
        table_cell(table, "none, while the plan is not safe");
    else if (bound > 0 && cost > bound)
        table_cell(table, "%s (the cost is %.1f%% above it)",
                   figure_of(document, "lower_bound").text, 100 * (cost / bound - 1));
    else
        table_cell(table, "%s", figure_of(document, "lower_bound").text);
}

static void add_names(struct table *table, const char *heading, const json_t *names)
{
    const size_t count = json_array_size(names);
    const char *text = "";
    for (size_t i = 0; i < count && i < MOST_RELEASED_SHOWN; i++)
        text = arena_format(&table->arena, "%s%s%s", text, i ? ", " : "",
                            json_string_value(json_array_get(names, i)));
    table_cell(table, "%s", heading);
    if (count > MOST_RELEASED_SHOWN)
        table_cell(table, "%zu nodes: %s and more in --json", count, text);
    else
        table_cell(table, "%s", count ? text : "none");
}

static void add_play(struct table *table, const json_t *document)
{
    const json_t *failover = json_object_get(document, "failover");
    if (failover) {
        add_names(table, "Kept on, empty", json_object_get(document, "spare_nodes"));
        table_cell(table, "Failures survived");
        table_cell(table, "%s of %s wanted", figure_of(failover, "failures_held").text,
                   figure_of(failover, "failures").text);
    }
    table_cell(table, "Moves");
    table_cell(table, "%s (migrations %s, trials %s)", figure_of(document, "moves").text,
               figure_of(document, "migrations").text, figure_of(document, "trials").text);
    if (json_object_get(document, "processes")) {
        table_cell(table, "Processes");
        table_cell(table, "%s (messages %s, conflicts %s, broken deals %s)",
                   figure_of(document, "processes").text, figure_of(document, "messages").text,
                   figure_of(document, "conflicts").text, figure_of(document, "broken_deals").text);
    }
    table_cell(table, "Stopped by");
    table_cell(table, "%s, after %.2f s", text_of(document, "stop_reason"),
               number_of(document, "seconds"));
    table_cell(table, "Equilibrium");
    table_cell(table, "%s", text_of(document, "equilibrium"));
}

static void add_safety(struct table *table, const json_t *failover)
{
    table_cell(table, "Safety costs");
    table_cell(table, "%s an hour, on top of %s", figure_of(failover, "safety_cost").text,
               figure_of(failover, "cost_without").text);
    table_cell(table, "Safe");
    if (number_of(failover, "safe_after_deal") > 0)
        table_cell(table, "after deal %s, and each that follows",
                   figure_of(failover, "safe_after_deal").text);
    else
        table_cell(table, "at the start, and after every deal");
    if (number_of(failover, "release_after_deal") > 0) {
        table_cell(table, "Release no node");
        table_cell(table, "until deal %s is done", figure_of(failover, "release_after_deal").text);
    }
}

static void add_failover(struct table *table, const json_t *document)
{
    const json_t *failover = json_object_get(document, "failover");
    const json_t *worst = json_object_get(failover, "worst_failure");
    table_cell(table, "Failover");
    table_cell(table, "%s for the loss of %s %s%s", text_of(failover, "verdict"),
               figure_of(failover, "failures").text,
               text_of(json_object_get(document, "options"), "domain"),
               number_of(failover, "failures") == 1 ? "" : "s");
    if (json_array_size(json_object_get(worst, "nodes")))
        add_names(table, "Worst failure", json_object_get(worst, "nodes"));
    if (json_is_number(json_object_get(failover, "safety_cost")))
        add_safety(table, failover);
}

static void add_plan(struct table *table, const json_t *document)
{
    add_names(table, "Release", json_object_get(document, "release"));
    if (json_array_size(json_object_get(document, "spare_nodes")))
        add_names(table, "Kept on, empty", json_object_get(document, "spare_nodes"));
    if (json_object_get(document, "failover"))
        add_failover(table, document);
    table_cell(table, "Migrations");
    table_cell(table, "%s (deals %s, temporary hops %s)", figure_of(document, "migrations").text,
               figure_of(document, "moves").text, figure_of(document, "hops").text);
    const json_t *omitted = json_object_get(document, "omitted");
    if (number_of(omitted, "no_safe_order") + number_of(omitted, "max_migrations") > 0) {
        table_cell(table, "Deals left out");
        table_cell(table, "%s over --max-migrations, %s with no safe order",
                   figure_of(omitted, "max_migrations").text,
                   figure_of(omitted, "no_safe_order").text);
    }
    table_cell(table, "Stopped by");
    table_cell(table, "%s, after %.2f s", text_of(document, "stop_reason"),
               number_of(document, "seconds"));
}

/* Evenly spaced rows, ending with the last. */
static void print_savings(const json_t *savings)
{
    const size_t count = json_array_size(savings), shown = MIN(count, MOST_SAVINGS_SHOWN);
    if (count == 0)
        return;
    struct table table = {"rrrr", .has_heading = true};
    table_headings(&table,
                   (const char *const[]){"After deal", "Migrations", "Nodes freed", "Cost/h"});
    for (size_t i = 1; i <= shown; i++) {
        static const char *const keys[] = {"deal", "migrations", "nodes_freed", "cost"};
        for (size_t k = 0; k < COUNT_OF(keys); k++)
            table_cell(&table, "%s",
                       figure_of(json_array_get(savings, i * count / shown - 1), keys[k]).text);
    }
    putchar('\n');
    table_print(&table);
}

static void print_broken_rules(const json_t *broken)
{
    const size_t count = json_array_size(broken);
    if (count)
        puts("\nNot repaired:");
    for (size_t i = 0; i < count && i < MOST_UNPLACED_SHOWN; i++) {
        const json_t *entry = json_array_get(broken, i);
        printf("  %s %s: %s\n", text_of(entry, "task"), text_of(entry, "rule"),
               text_of(entry, "reason"));
    }
    if (count > MOST_UNPLACED_SHOWN)
        puts("  and more in --json");
}

static void print_homeless(const char *heading, const json_t *unplaced)
{
    const size_t count = json_array_size(unplaced);
    if (count == 0)
        return;
    struct table table = {"ll", .has_heading = true};
    table_cell(&table, "%s", heading);
    table_cell(&table, "Reason");
    for (size_t i = 0; i < count && i < MOST_UNPLACED_SHOWN; i++) {
        table_cell(&table, "%s", text_of(json_array_get(unplaced, i), "task"));
        table_cell(&table, "%s", text_of(json_array_get(unplaced, i), "reason"));
    }
    if (count > MOST_UNPLACED_SHOWN) {
        table_cell(&table, "%zu more", count - MOST_UNPLACED_SHOWN);
        table_cell(&table, "see --json");
    }
    putchar('\n');
    table_print(&table);
}

/* A tenant and the whole document have the same three fields. */
static void add_payer(struct table *table, const char *name, const json_t *payer)
{
    const double before = number_of(payer, "cost_before"), after = number_of(payer, "cost");
    table_cell(table, "%s", name);
    table_cell(table, "%s", figure_of(payer, "tasks").text);
    table_cell(table, "%.4f", before);
    table_cell(table, "%.4f", after);
    if (before > 0)
        table_cell(table, "%+.1f%%", 100 * (after / before - 1));
    else
        table_cell(table, "-");
}

static void print_tenants(const json_t *document)
{
    static const char *const headings[] = {"Tenant", "Tasks", "Before/h", "After/h", "Change"};
    struct table table = {"lrrrr", .has_heading = true};
    for (size_t c = 0; c < COUNT_OF(headings); c++)
        table_cell(&table, "%s", headings[c]);

    json_t *tenants = json_object_get(document, "tenants");
    void *at = json_object_iter(tenants);
    for (size_t i = 0; at && i < MOST_TENANTS_SHOWN; i++, at = json_object_iter_next(tenants, at))
        add_payer(&table, json_object_iter_key(at), json_object_iter_value(at));
    if (at) {
        table_cell(&table, "%zu more in --json", json_object_size(tenants) - MOST_TENANTS_SHOWN);
        for (size_t c = 1; c < COUNT_OF(headings); c++)
            table_cell(&table, "...");
    }
    if (json_object_size(tenants) != 1)
        add_payer(&table, "Total", document);
    putchar('\n');
    table_print(&table);
}

void summary_print(const json_t *document)
{
    struct table table = {"ll"};
    table_cell(&table, "Tasks");
    table_cell(&table, "%s", figure_of(document, "tasks").text);
    add_costs(&table, document);
    summary_add_links(&table, document);
    summary_add_optimum(&table, document);
    if (json_object_get(document, "release"))
        add_plan(&table, document);
    else
        add_play(&table, document);
    table_print(&table);
    summary_print_turns(document);
    print_savings(json_object_get(document, "savings"));
    print_broken_rules(json_object_get(document, "broken_rules"));
    print_homeless("Unplaced", json_object_get(document, "unplaced"));
    print_homeless("Stranded",
                   json_object_get(json_object_get(document, "failover"), "stranded_tasks"));
    print_tenants(document);
    const json_t *explanation = json_object_get(document, "explanation");
    for (size_t i = 0; i < json_array_size(explanation); i++)
        printf("\n%s\n", json_string_value(json_array_get(explanation, i)));
}
