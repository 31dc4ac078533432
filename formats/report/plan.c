/* The report of a plan. */
#include <math.h>

#include "formats/cautions.h"
#include "formats/plan_result.h"
#include "formats/report/kinds.h"
#include "formats/report/pool.h"

static int64_t option_micro(const json_t *options, const char *key)
{
    const double micro = json_number_value(json_object_get(options, key)) * 1e6;
    return llround(fmax(0, fmin(micro, MAX_PRICE_MICRO)));
}

static struct schedule_terms terms_of(const json_t *options)
{
    const json_t *most = json_object_get(options, "max_migrations");
    return (struct schedule_terms){
        json_is_integer(most) ? (uint64_t)json_integer_value(most) : UINT64_MAX,
        (size_t)json_integer_value(json_object_get(options, "min_nodes")),
        option_micro(options, "horizon")};
}

static int128 migration_cost_micro(const struct result *result)
{
    int128 sum_micro = 0;
    VEC_EACH(step, &result->history->steps)
        if (step->from != NO_NODE)
            sum_micro += result->inventory->cluster.tasks[step->task].move_cost_micro;
    return sum_micro;
}

static void add_cautions(json_t *report, const struct result *result)
{
    json_t *names = alloc_require(json_array());
    for (size_t n = 0; n < result->inventory->cluster.machine_count; n++)
        if (result_strands_guests(result, n))
            document_append(names, json_string(inventory_node_name(result->inventory, n)));
    document_set(report, "nodes_with_skipped_guests", names);
    document_set(report, "moves_pods", json_boolean(result_moves_pods(result)));
}

static void add_plan(json_t *report, struct saved_result *saved)
{
    const json_t *options = json_object_get(saved->document, "options");
    inventory_price_moves(&saved->inventory, option_micro(options, "migration_cost"));
    document_set(report, "migration_cost", document_money(migration_cost_micro(&saved->result)));

    report_add_pool(report, &saved->result);
    add_cautions(report, &saved->result);
    const struct plan_limits limits = {
        terms_of(options),
        .failures = (uint64_t)json_integer_value(json_object_get(options, "failures"))};
    json_t *reasons = plan_result_reasons(&saved->result, &limits);
    const json_t *nodes = json_object_get(report, "nodes");
    for (size_t n = 0; n < json_array_size(nodes); n++)
        document_set(json_array_get(nodes, n), "reason", json_incref(json_array_get(reasons, n)));
    json_decref(reasons);
}

bool report_fill_plan(json_t *report, const char *folder, struct error *error)
{
    struct saved_result saved = {0};
    const bool done = saved_result_read(&saved, folder, error);
    if (done)
        add_plan(report, &saved);
    saved_result_free(&saved);
    return done;
}
