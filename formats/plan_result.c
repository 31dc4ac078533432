#include "formats/plan_result.h"

#include <math.h>

#include "core/failover/failover.h"

enum { MOST_SAVINGS = 100, MOST_BROKEN_RULES = 1000 };

static const struct {
    const char *name, *text;
} omissions[] = {
    [OMISSION_NO_ORDER] = {"no_safe_order",
                           "no safe order of moves was found, for lack of spare room"},
    [OMISSION_BUDGET] = {"max_migrations",
                         "that takes more migrations than --max-migrations leaves"},
    [OMISSION_NO_GAIN] = {"no_gain", "the saving would not repay the migrations within --horizon"},
    [OMISSION_MIN_NODES] = {"min_nodes", "--min-nodes keeps it"},
};

const char *plan_omission_text(const struct plan_limits *limits, uint32_t node)
{
    for (size_t i = 0; i < limits->omitted_count; i++)
        if (limits->omitted[i].node == node)
            return omissions[limits->omitted[i].why].text;
    return NULL;
}

static json_t *count_omissions(const struct plan_limits *limits)
{
    size_t counts[COUNT_OF(omissions)] = {0};
    for (size_t i = 0; i < limits->omitted_count; i++)
        counts[limits->omitted[i].why]++;
    json_t *described = alloc_require(json_object());
    for (size_t why = OMISSION_NONE + 1; why < COUNT_OF(omissions); why++)
        document_set(described, omissions[why].name, document_count(counts[why]));
    return described;
}

/* How many tasks each node hosts, as the history is replayed. */
struct tally {
    const struct cluster *cluster;
    uint32_t *task_counts;
    int64_t nodes_used;
    int128 cost_micro;
};

static void count_task(struct tally *tally, uint32_t node, int change)
{
    if (node == NO_NODE)
        return;
    const int was_used = tally->task_counts[node] > 0;
    tally->task_counts[node] += (uint32_t)change;
    const int opened = (tally->task_counts[node] > 0) - was_used;
    tally->nodes_used += opened;
    tally->cost_micro += (int128)opened * tally->cluster->machines[node].price_micro;
}

/* As if each had a task throughout, since emptying a spare frees nothing. */
static void count_spares(struct tally *tally, const struct result *result)
{
    const struct cluster *cluster = tally->cluster;
    bool *is_used = nodes_in_use(cluster, result->homes);
    for (uint32_t n = 0; n < cluster->machine_count; n++)
        if (!is_used[n] && !result->released[n])
            count_task(tally, n, 1);
    free(is_used);
}

/* Running totals after each deal that moves a task, or after evenly spaced ones if there are many.
 * Nodes that arrivals bring into use do not count against those freed. */
static json_t *describe_savings(const struct result *result, bool pays_for_spares)
{
    const struct cluster *cluster = &result->inventory->cluster;
    struct tally tally = {cluster, alloc_zeroed(cluster->machine_count, sizeof(uint32_t))};
    if (pays_for_spares)
        count_spares(&tally, result);
    for (size_t t = 0; t < cluster->task_count; t++)
        count_task(&tally, cluster->homes[t], 1);
    json_t *savings = alloc_require(json_array());
    uint64_t moves = 0, migrations = 0, counted_migrations = 0;
    int64_t freed = 0;
    const struct history_step *last =
        result->history->steps.count ? vec_last(&result->history->steps) : NULL;
    VEC_EACH(step, &result->history->steps) {
        const int64_t used_before = tally.nodes_used;
        count_task(&tally, step->from, -1);
        count_task(&tally, step->to, 1);
        if (step->from != NO_NODE)
            migrations++, freed += used_before - tally.nodes_used;
        if ((step != last && step[1].deal == step->deal) || migrations == counted_migrations)
            continue;
        counted_migrations = migrations;
        if (++moves * MOST_SAVINGS < (json_array_size(savings) + 1) * result->moves)
            continue;
        json_t *row = alloc_require(json_object());
        document_set(row, "deal", document_count(step->deal));
        document_set(row, "migrations", document_count(migrations));
        document_set(row, "nodes_freed", json_integer(freed));
        document_set(row, "cost", document_money(tally.cost_micro));
        document_append(savings, row);
    }
    free(tally.task_counts);
    return savings;
}

static json_t *describe_release(const struct result *result)
{
    const struct inventory *inventory = result->inventory;
    json_t *release = alloc_require(json_array());
    for (size_t n = 0; n < inventory->cluster.machine_count; n++)
        if (result_frees_node(result, n))
            document_append(release, json_string(inventory_node_name(inventory, n)));
    return release;
}

static json_t *describe_broken_rules(struct inquiry *inquiry, const struct plan_limits *limits)
{
    breach_list breaches = inquiry_breaches(inquiry);
    json_t *broken = alloc_require(json_array());
    for (size_t i = 0; i < MIN(breaches.count, MOST_BROKEN_RULES); i++) {
        const uint32_t task = breaches.items[i].task, node = inquiry->homes[task];
        uint32_t found;
        const char *omission = plan_omission_text(limits, node);
        const char *reason = inquiry_obstacle(inquiry, task, AMONG_ALL_NODES, &found);
        if (!reason)
            reason = omission ? omission : plan_omission_text(limits, found);
        if (!reason && node_must_empty(inquiry->nodes[node].machine->state))
            reason = inquiry_crowding(inquiry, node, AMONG_ALL_NODES);
        json_t *entry = alloc_require(json_object());
        document_set(entry, "task", json_string(inventory_task_name(inquiry->inventory, task)));
        document_set(entry, "node", json_string(inventory_node_name(inquiry->inventory, node)));
        document_set(entry, "rule", json_string(breaches.items[i].rule));
        document_set(entry, "reason",
                     json_string(reason ? reason : "no room was found for all that must move"));
        document_append(broken, entry);
    }
    vec_free(&breaches);
    return broken;
}

void plan_result_describe(json_t *document, const struct result *result,
                          const struct plan_limits *limits, int128 lower_bound_micro)
{
    struct inquiry inquiry = inquiry_open(result->inventory, result->homes);
    json_t *broken = describe_broken_rules(&inquiry, limits);
    inquiry_close(&inquiry);

    const struct cluster *cluster = &result->inventory->cluster;
    int128 cost_micro = 0;
    for (size_t n = 0; n < cluster->machine_count; n++)
        cost_micro += result->released[n] ? 0 : cluster->machines[n].price_micro;
    const char *verdict =
        json_string_value(json_object_get(json_object_get(document, "failover"), "verdict"));
    const bool is_valid = json_array_size(broken) == 0 &&
                          (!verdict || strcmp(verdict, failover_verdict_name(FAILOVER_SAFE)) == 0);
    const double gap = cost_micro == lower_bound_micro
                           ? 0
                           : (double)cost_micro / (double)MAX(lower_bound_micro, 1) - 1;
    const bool has_gap = is_valid && (lower_bound_micro > 0 || cost_micro == 0);
    document_set(
        document, "optimal",
        json_boolean(is_valid && !result->unplaced_count && cost_micro == lower_bound_micro));
    document_set(document, "gap",
                 has_gap ? json_real(ceil(gap * 1e6 - 1e-6) / 1e6 + 0.0) : json_null());
    document_set(document, "release", describe_release(result));
    document_set(document, "savings", describe_savings(result, limits->failures > 0));
    document_set(document, "broken_rules", broken);
    document_set(document, "omitted", count_omissions(limits));
}
