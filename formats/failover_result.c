#include "formats/failover_result.h"

#include "core/bundle.h"
#include "formats/document.h"
#include "formats/inquiry.h"

/* Past this many questions to nodes, stranded tasks are listed without a reason. */
enum { MAX_NODES_ASKED = 5000000 };

static json_t *task_entry(const struct inventory *inventory, uint32_t task, uint32_t node)
{
    return alloc_require(json_pack("{ss ss}", "task", inventory_task_name(inventory, task), "node",
                                   inventory_node_name(inventory, node)));
}

static void append_pinned(json_t *list, const struct inventory *inventory,
                          const struct snapshot *node)
{
    VEC_EACH(task, &node->residents)
        if ((*task)->pinned)
            document_append(list, task_entry(inventory, (*task)->id, node->id));
}

json_t *failover_list_pinned(const struct inventory *inventory,
                             const struct failover_question *question)
{
    json_t *list = alloc_require(json_array());
    for (size_t n = 0; n < question->node_count; n++)
        append_pinned(list, inventory, &question->nodes[n]);
    return list;
}

static json_t *describe_failure(const struct inventory *inventory,
                                const struct failover_question *question,
                                const struct failover_answer *answer)
{
    json_t *nodes = alloc_require(json_array()), *zones = alloc_require(json_array());
    json_t *lost = alloc_require(json_array()), *room = alloc_require(json_object());
    struct name_index seen = {0};
    size_t task_count = 0;
    VEC_EACH(position, &answer->failed) {
        const struct snapshot *node = &question->nodes[*position];
        const char *zone = question->domains ? inventory->nodes[node->id].zone : NULL;
        document_append(nodes, json_string(inventory_node_name(inventory, node->id)));
        if (zone && name_index_add(&seen, zone) == json_array_size(zones))
            document_append(zones, json_string(zone));
        append_pinned(lost, inventory, node);
        task_count += node->residents.count;
    }
    name_index_free(&seen);
    for (size_t r = 0; r < inventory->cluster.resource_count; r++)
        document_set(room, inventory->resource_names[r],
                     document_money((int128)answer->room_left_milli[r] * 1000));
    return alloc_require(json_pack("{so so so so so}", "nodes", nodes, "zones", zones, "restarts",
                                   document_count(task_count - json_array_size(lost)), "lost_tasks",
                                   lost, "room_left", room));
}

static const char *why_stranded(struct inquiry *inquiry, uint32_t task)
{
    group_list(&inquiry->inventory->cluster, task, &inquiry->members);
    VEC_EACH(member, &inquiry->members)
        if ((*member)->pinned || inquiry->homes[(*member)->id] != inquiry->homes[task])
            return "no node is left for the part of its `together` group that restarts with it";
    uint32_t found = NO_NODE;
    const char *obstacle = inquiry_obstacle(inquiry, task, AMONG_ALL_NODES, &found);
    return obstacle ? obstacle : "other tasks need the nodes that it fits on";
}

/* The reasons come from the cluster as the failure leaves it, before anything has restarted. */
static json_t *list_stranded(const struct inventory *inventory,
                             const struct failover_question *question,
                             const struct failover_answer *answer)
{
    json_t *list = alloc_require(json_array());
    if (!answer->stranded.count)
        return list;
    struct arena arena = {0};
    struct inventory after = *inventory;
    struct cluster *cluster = &after.cluster;
    cluster->machines = arena_alloc(&arena, cluster->machine_count, sizeof *cluster->machines);
    uint32_t *homes = arena_alloc(&arena, cluster->task_count, sizeof *homes);
    memset(homes, 0xff, cluster->task_count * sizeof *homes); /* NO_NODE */
    for (size_t n = 0; n < cluster->machine_count; n++) {
        cluster->machines[n] = inventory->cluster.machines[n];
        cluster->machines[n].state = NODE_OFF;
    }
    for (size_t n = 0; n < question->node_count; n++) {
        const struct snapshot *node = &question->nodes[n];
        cluster->machines[node->id].state = node->machine->state;
        VEC_EACH(task, &node->residents)
            homes[(*task)->id] = node->id;
    }
    VEC_EACH(position, &answer->failed)
        cluster->machines[question->nodes[*position].id].state = NODE_OFF;

    struct inquiry inquiry = inquiry_open(&after, homes);
    VEC_EACH(task, &answer->stranded) {
        json_t *entry = task_entry(inventory, (*task)->id, homes[(*task)->id]);
        if (inquiry.nodes_asked < MAX_NODES_ASKED)
            document_set(entry, "reason", json_string(why_stranded(&inquiry, (*task)->id)));
        document_append(list, entry);
    }
    inquiry_close(&inquiry);
    arena_free(&arena);
    return list;
}

void failover_describe(json_t *object, const struct inventory *inventory,
                       const struct failover_question *question,
                       const struct failover_answer *answer)
{
    json_t *failure = describe_failure(inventory, question, answer);
    document_set(object, "failures", document_count(question->failures));
    document_set(object, "verdict", json_string(failover_verdict_name(answer->verdict)));
    document_set(object, "proof", json_string(failover_proof_name(answer->proof)));
    document_set(object, "restart_plans", document_count(answer->plan_count));
    document_set(object, "failed_nodes",
                 answer->verdict == FAILOVER_UNSAFE
                     ? json_deep_copy(json_object_get(failure, "nodes"))
                     : json_array());
    document_set(object, "stranded_tasks", list_stranded(inventory, question, answer));
    document_set(object, "worst_failure", failure);
}
