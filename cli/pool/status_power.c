#include "cli/pool/status_power.h"

#include <math.h>
#include <stdio.h>

#include "cli/table.h"

static const char *remark_on(struct arena *arena, const json_t *machine)
{
    const char *reason = text_of(machine, "reason");
    if (!*text_of(machine, "fault"))
        return *reason ? reason : "-";
    const double retry_seconds = number_of(machine, "retry_in");
    return arena_format(
        arena, "%s (failures in a row: %s%s)", text_of(machine, "fault"),
        figure_of(machine, "failures").text,
        retry_seconds > 0 ? arena_format(arena, "; next try in %.0f s", ceil(retry_seconds)) : "");
}

static void print_count(const json_t *power, const char *key, const char *label)
{
    if (count_of(power, key))
        printf(" %s: %s.", label, figure_of(power, key).text);
}

void status_print_power(const json_t *power)
{
    if (json_is_true(json_object_get(power, "silent"))) {
        printf("Power %s does not answer, so no machine is started or released.\n",
               text_of(power, "name"));
        return;
    }
    const json_t *machines = json_object_get(power, "machines");
    printf("Power %s%s. Listed machines: %zu.", text_of(power, "name"),
           json_is_true(json_object_get(power, "dry_run")) ? " is on a dry run" : " is at work",
           json_array_size(machines));
    print_count(power, "max_machines", "Ceiling");
    print_count(power, "waiting", "Waiting tasks");
    print_count(power, "unfit", "Fit no listed machine");
    print_count(power, "held_back", "No machine can be started for");
    putchar('\n');
    if (!json_array_size(machines))
        return;
    struct table table = {"lll", .has_heading = true};
    table_headings(&table, (const char *[]){"machine", "state", "why"});
    for (size_t i = 0; i < json_array_size(machines); i++) {
        const json_t *machine = json_array_get(machines, i);
        table_cell(&table, "%s", text_of(machine, "name"));
        table_cell(&table, "%s", text_of(machine, "state"));
        table_cell(&table, "%s", remark_on(&table.arena, machine));
    }
    putchar('\n');
    table_print(&table);
}
