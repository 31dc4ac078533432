#include "cli/planning/plan_failures.h"

#include "cli/planning/failure_domains.h"
#include "formats/failover_result.h"

void failures_add_options(struct command_line *line, struct failures_request *request)
{
    option_count(line, OPTION("failures", "K", "keep room to restart the tasks of any K nodes"), 0,
                 MAX_NODES, &request->count);
    domain_add_option(line, &request->domain);
}

static uint32_t *zones_by_node(const struct lineup *lineup, size_t node_count)
{
    uint32_t *zones = alloc_zeroed(node_count, sizeof *zones);
    for (uint32_t n = 0; n < node_count; n++)
        zones[n] = n;
    /* A zone takes the number of one of its nodes. */
    uint32_t *members = alloc_zeroed(lineup->node_count, sizeof *members);
    for (size_t i = 0; i < lineup->node_count; i++)
        members[lineup->zones[i]] = lineup->nodes[i].id;
    for (size_t i = 0; i < lineup->node_count; i++)
        zones[lineup->nodes[i].id] = members[lineup->zones[i]];
    free(members);
    return zones;
}

bool failures_prepare(struct failures_request *request, const struct command_line *line,
                      struct run *run, struct error *error)
{
    if (option_given(line, "domain") && !option_given(line, "failures"))
        return error_set(error, ERROR_INPUT, "--domain needs --failures, like --failures 1");
    document_set(run->options, "failures", document_count(request->count));
    document_set(run->options, "domain",
                 request->count ? json_string(domain_name(request->domain)) : json_null());
    if (request->count == 0 || request->domain != DOMAIN_ZONE)
        return true;
    struct lineup lineup = lineup_of(&run->inventory);
    const bool has_zones = domain_check_zones(&lineup, run->source.nodes_path, error);
    request->zones = zones_by_node(&lineup, run->inventory.cluster.machine_count);
    lineup_free(&lineup);
    return has_zones;
}

void failures_describe(json_t *document, const struct failures_request *request,
                       const struct result *result, const struct plan_failover *failover)
{
    const struct cluster *cluster = &result->inventory->cluster;
    struct snapshot *nodes = snapshots_placed(cluster, result->homes);
    const struct failover_question question = {.nodes = nodes,
                                               .node_count = cluster->machine_count,
                                               .domains = request->zones,
                                               .failures = (uint32_t)request->count};
    json_t *described = alloc_require(json_object());
    failover_describe(described, result->inventory, &question, &failover->answer);
    snapshots_destroy(&nodes, cluster->machine_count);

    const int128 cost_micro = vec_last(&result->history->trajectory)->cost_micro;
    const bool is_safe = failover->answer.verdict == FAILOVER_SAFE;
    document_set(described, "cost_without", document_money(failover->plain_cost_micro));
    document_set(described, "safety_cost",
                 is_safe ? document_money(cost_micro - failover->plain_cost_micro) : json_null());
    document_set(described, "safe_after_deal",
                 is_safe ? document_count(failover->safe_after_deal) : json_null());
    document_set(described, "release_after_deal",
                 is_safe ? document_count(failover->release_after_deal) : json_null());
    document_set(document, "failover", described);
}

bool failures_check_answer(const json_t *document, struct error *error)
{
    const json_t *failover = json_object_get(document, "failover");
    if (!failover || domain_is_safe(failover))
        return true;
    struct arena arena = {0};
    error_format(error, ERROR_ANSWER_IS_NO, "%s: %s",
                 json_array_size(json_object_get(failover, "stranded_tasks"))
                     ? "no safe plan was found"
                     : "no plan was proved safe",
                 domain_danger_text(&arena, failover));
    arena_free(&arena);
    return false;
}
