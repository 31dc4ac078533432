#include "cli/experiments/sim_optimum.h"

#include "cli/table.h"
#include "cli/terminal.h"
#include "formats/quantity.h"
#include "planner/optimum.h"

void sim_optimum_add_options(struct command_line *line, struct sim_optimum *optimum)
{
    option_switch(line, "optimum", "also find the cheapest placement, and the ratio to it",
                  &optimum->is_wanted);
    option_seconds(line, OPTION("optimum-time-limit", "SECONDS", "for that search (default: 10)"),
                   &optimum->time_limit_seconds);
}

bool sim_optimum_check(const struct sim_optimum *optimum, const struct run *run,
                       struct error *error)
{
    const struct cluster *cluster = &run->inventory.cluster;
    if (!optimum->is_wanted)
        return optimum->time_limit_seconds == 0 ||
               error_set(error, ERROR_INPUT, "--optimum-time-limit needs --optimum");
    if (run->live_failures)
        return error_set(error, ERROR_INPUT,
                         "--optimum keeps no reserve, so it cannot go with --failures");
    return optimum_is_within_reach(cluster) ||
           error_set(error, ERROR_INPUT,
                     "--optimum: the limits are %d tasks and %d nodes, and this has %zu and %zu; "
                     "leave it out, and compare with the lower bound",
                     OPTIMUM_MAX_TASKS, OPTIMUM_MAX_NODES, cluster->task_count,
                     cluster->machine_count);
}

static bool keep_searching(const struct history_point *now)
{
    terminal_progress("looking for the optimum  best %s", money_text(now->cost_micro).text);
    return !terminal_interrupted();
}

static json_t *describe_placement(const struct inventory *inventory, const uint32_t *placement)
{
    json_t *nodes = alloc_require(json_object());
    for (size_t t = 0; t < inventory->cluster.task_count; t++)
        document_set(nodes, inventory_task_name(inventory, t),
                     json_string(inventory_node_name(inventory, placement[t])));
    return nodes;
}

void sim_optimum_describe(const struct sim_optimum *optimum, const struct inventory *inventory,
                          const struct graphs *graphs, const uint32_t *placement, json_t *document)
{
    const struct optimum_options options = {placement, optimum->time_limit_seconds, keep_searching,
                                            graphs};
    const struct exact_optimum found = optimum_find(&inventory->cluster, &options);
    json_t *search = alloc_require(json_object());
    document_set(search, "status", json_string(optimum_status_name(found.status)));
    document_set(search, "lower_bound",
                 found.status == OPTIMUM_INFEASIBLE ? json_null()
                                                    : document_money(found.bound_micro));
    document_set(search, "cost", found.placement ? document_money(found.cost_micro) : json_null());
    document_set(search, "placement",
                 found.placement ? describe_placement(inventory, found.placement) : json_null());
    document_set(document, "optimum",
                 found.status == OPTIMUM_PROVED ? document_money(found.cost_micro) : json_null());
    document_set(document, "optimum_search", search);
    free(found.placement);
}

void sim_optimum_set_ratio(json_t *document, const char *key, const char *cost_key)
{
    const json_t *cost = cost_key ? json_object_get(document, cost_key) : NULL;
    const double optimum = number_of(document, "optimum");
    document_set(document, key,
                 cost && optimum > 0 ? json_real(json_number_value(cost) / optimum) : json_null());
}
