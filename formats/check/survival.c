#include "formats/check/survival.h"

#include "formats/failover_lineup.h"
#include "formats/failover_result.h"

/* As much as `colloc failover` allows itself. */
static const uint64_t work_budget = 30000000000;

json_t *survival_describe(const struct comparison *comparison, const uint32_t *ends,
                          const struct saved_failover *asked, restart_refuter *refuter,
                          bool *is_safe)
{
    struct inventory after = *comparison->fresh;
    struct cluster *cluster = &after.cluster;
    cluster->homes = alloc_copy(ends, cluster->task_count * sizeof *ends);
    cluster->machines =
        alloc_copy(cluster->machines, cluster->machine_count * sizeof *cluster->machines);
    for (size_t n = 0; n < cluster->machine_count; n++)
        if (comparison->released[n])
            cluster->machines[n].state = NODE_OFF;

    struct lineup lineup = lineup_of(&after);
    const struct failover_question question = {.nodes = lineup.nodes,
                                               .node_count = lineup.node_count,
                                               .domains = asked->is_by_zone ? lineup.zones : NULL,
                                               .together = cluster->together,
                                               .failures = asked->failures,
                                               .work_budget = work_budget,
                                               .refuter = refuter};
    struct failover_answer answer = failover_check(&question);
    *is_safe = answer.verdict == FAILOVER_SAFE;
    json_t *described = alloc_require(json_object());
    failover_describe(described, &after, &question, &answer);
    document_set(described, "domain", json_string(asked->is_by_zone ? "zone" : "node"));
    failover_answer_free(&answer);
    lineup_free(&lineup);
    free(cluster->machines);
    free(cluster->homes);
    return described;
}
