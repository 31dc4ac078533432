#include "cli/planning/bill_table.h"

#include <stdio.h>

#include "base/numbers.h"
#include "cli/table.h"

enum { LEAST_DECIMALS = 2, MOST_LABELS = 3 };

static int decimals_needed(const json_t *amount, int decimals)
{
    char text[48];
    const char *end =
        text + snprintf(text, sizeof text, "%.*f", decimals, json_number_value(amount));
    for (; decimals > LEAST_DECIMALS && end[-1] == '0'; end--)
        decimals--;
    return decimals;
}

/* Zeros that every row ends with are left off. Nothing is rounded, so the rows sum to the total. */
static int decimals_shown(const json_t *document)
{
    const int most = (int)count_of(document, "decimals");
    int shown = decimals_needed(json_object_get(document, "total"), most);
    const char *name;
    size_t i;
    json_t *value;
    json_object_foreach(json_object_get(document, "tenants"), name, value)
    {
        const int needed = decimals_needed(value, most);
        shown = MAX(shown, needed);
    }
    json_object_foreach(json_object_get(document, "alone"), name, value)
    {
        const int needed = decimals_needed(value, most);
        shown = MAX(shown, needed);
    }
    json_array_foreach(json_object_get(document, "lines"), i, value)
    {
        const int needed = decimals_needed(json_object_get(value, "amount"), most);
        shown = MAX(shown, needed);
    }
    return shown;
}

struct rows {
    struct table table;
    int decimals;
    double total;
    size_t label_count;
    const json_t *alone; /* by tenant, for a last column; or NULL */
};

static void add_row(struct rows *rows, const char *const *labels, const json_t *amount)
{
    for (size_t c = 0; c < MIN(rows->label_count, MOST_LABELS); c++)
        table_cell(&rows->table, "%s", labels[c]);
    const double value = json_number_value(amount);
    table_cell(&rows->table, "%.*f", rows->decimals, value);
    table_cell(&rows->table, "%.1f%%", rows->total > 0 ? 100 * value / rows->total : 0);
    const json_t *alone = json_object_get(rows->alone, labels[0]);
    if (alone)
        table_cell(&rows->table, "%.*f", rows->decimals, json_number_value(alone));
    else if (rows->alone)
        table_cell(&rows->table, "%s", "");
}

static void add_tenants(struct rows *rows, const json_t *document)
{
    table_headings(&rows->table,
                   (const char *const[]){"Tenant", "Tasks", "Amount", "Share", "Alone"});
    const char *name;
    json_t *amount;
    json_object_foreach(json_object_get(document, "tenants"), name, amount)
    {
        const struct figure count = figure_of(json_object_get(document, "tenant_tasks"), name);
        add_row(rows, (const char *const[]){name, count.text, ""}, amount);
    }
}

static void add_tasks(struct rows *rows, const json_t *lines)
{
    table_headings(&rows->table,
                   (const char *const[]){"Tenant", "Task", "Node", "Amount", "Share"});
    size_t i;
    json_t *line;
    json_array_foreach(lines, i, line)
    {
        const char *const labels[] = {text_of(line, "tenant"), text_of(line, "task"),
                                      text_of(line, "node")};
        add_row(rows, labels, json_object_get(line, "amount"));
    }
}

void bill_table_print(const json_t *document)
{
    const json_t *lines = json_object_get(document, "lines");
    const json_t *total = json_object_get(document, "total");
    const json_t *alone = lines ? NULL : json_object_get(document, "alone");
    struct rows rows = {{lines   ? "lllrr"
                         : alone ? "lrrrr"
                                 : "lrrr",
                         true},
                        decimals_shown(document),
                        json_number_value(total),
                        lines ? 3 : 2,
                        alone};
    if (*text_of(document, "from"))
        printf("From %s to %s.\n\n", text_of(document, "from"), text_of(document, "to"));
    if (lines)
        add_tasks(&rows, lines);
    else
        add_tenants(&rows, document);
    if (json_object_size(json_object_get(document, "idle_nodes")))
        add_row(&rows, (const char *const[]){"(idle nodes)", "", ""},
                json_object_get(document, "idle"));

    char label[80];
    const struct figure hours = figure_of(document, "hours");
    snprintf(label, sizeof label, "Total for %s h", hours.text);
    add_row(&rows, (const char *const[]){label, "", ""}, total);
    table_print(&rows.table);
}
