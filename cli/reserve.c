#include "cli/reserve.h"

#include "cli/table.h"
#include "formats/failover_result.h"
#include "host/session/readiness.h"

void reserve_add_option(struct command_line *line, uint64_t *failures)
{
    option_count(line, OPTION("failures", "K", "keep room for the tasks of any K nodes"), 0,
                 MAX_RESERVE_FAILURES, failures);
}

static void describe_kept_nodes(const struct result *result, uint32_t failures, json_t *document)
{
    struct cluster placed = result->inventory->cluster;
    placed.homes = result->homes;
    struct snapshot *nodes = snapshots_new(&placed);
    VEC(struct snapshot) kept = {0};
    for (size_t n = 0; n < placed.machine_count; n++)
        if (!result->released[n])
            vec_push(&kept, nodes[n]);
    const struct failover_question question = {kept.items, kept.count, .together = placed.together,
                                               .failures = failures, .work_budget = PLACEMENT_WORK};
    struct failover_answer answer = failover_check(&question);
    failover_describe(document, result->inventory, &question, &answer);
    failover_answer_free(&answer);
    vec_free(&kept);
    snapshots_destroy(&nodes, placed.machine_count);
}

json_t *reserve_keep_spares(struct result *result, uint32_t failures)
{
    struct reserve reserve =
        reserve_of_placement(&result->inventory->cluster, result->homes, failures);
    result_release_nodes(result, reserve.spares.items, reserve.spares.count);
    json_t *document = json_object();
    describe_kept_nodes(result, failures, document);
    document_set(document, "failures_held", document_count(reserve.failures_held));
    reserve_free(&reserve);
    return document;
}

bool reserve_check(const json_t *document, struct error *error)
{
    const json_t *failover = json_object_get(document, "failover");
    if (!failover || strcmp(text_of(failover, "verdict"), "safe") == 0)
        return true;
    struct arena arena = {0};
    error_format(error, ERROR_ANSWER_IS_NO,
                 "the reserve for --failures %s is not held, even with every node on: %s",
                 figure_of(failover, "failures").text, exposure_text(&arena, failover));
    arena_free(&arena);
    return false;
}
