#include "cli/reserve.h"

#include "cli/table.h"
#include "host/readiness.h"

void reserve_add_option(struct command_line *line, uint64_t *failures)
{
    option_count(line, OPTION("failures", "K", "keep room for the tasks of any K nodes"), 0,
                 MAX_RESERVE_FAILURES, failures);
}

static void describe_exposure(const struct inventory *inventory,
                              const struct failover_answer *answer, json_t *document)
{
    json_t *failed = json_array(), *stranded = json_array();
    VEC_EACH(node, &answer->failed)
        document_append(failed, json_string(inventory_node_name(inventory, *node)));
    VEC_EACH(task, &answer->stranded) {
        const char *tenant = inventory_tenant_name(inventory, inventory->tasks[(*task)->id].tenant);
        json_t *entry = json_object();
        document_set(entry, "name", json_string(inventory_task_name(inventory, (*task)->id)));
        document_set(entry, "tenant", json_string(tenant));
        document_append(stranded, entry);
    }
    document_set(document, "verdict", json_string(failover_verdict_name(answer->verdict)));
    document_set(document, "failed_nodes", failed);
    document_set(document, "stranded", stranded);
}

json_t *reserve_keep_spares(struct result *result, uint32_t failures)
{
    struct reserve reserve =
        reserve_of_placement(&result->inventory->cluster, result->homes, failures);
    result_release_nodes(result, reserve.spares.items, reserve.spares.count);
    json_t *document = json_object();
    document_set(document, "failures", document_count(failures));
    document_set(document, "failures_held", document_count(reserve.failures_held));
    describe_exposure(result->inventory, &reserve.exposed, document);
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
