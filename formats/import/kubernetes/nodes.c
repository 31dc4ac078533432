#include "base/numbers.h"
#include "formats/import/kubernetes/kube.h"

enum { USUAL_POD_LIMIT = 110 };

const char *kube_zone_key(const json_t *labels)
{
    static const char *const keys[] = {"topology.kubernetes.io/zone",
                                       "failure-domain.beta.kubernetes.io/zone"};
    return keys[!lookup(labels, keys[0]) && lookup(labels, keys[1])];
}

/* These tell of a passing state, which no workload is meant for. */
static bool closes_node(const char *taint_key)
{
    static const char own_prefix[] = "node.kubernetes.io/";
    return strncmp(taint_key, own_prefix, strlen(own_prefix)) == 0 ||
           same(taint_key, "ToBeDeletedByClusterAutoscaler") ||
           same(taint_key, "karpenter.sh/disrupted") || same(taint_key, "karpenter.sh/disruption");
}

static void cordon(struct import *import, struct import_node *node, const char *cause,
                   const char *detail)
{
    if (node->state == NODE_ON)
        import_note(import, node->name, "counts as cordoned, since it %s%s", cause, detail);
    node->state = NODE_CORDONED;
}

static void read_state(struct kube *kube, struct import_node *node, const json_t *object)
{
    if (json_is_true(lookup(object, "spec", "unschedulable")))
        node->state = NODE_CORDONED;
    if (lookup(object, "metadata", "deletionTimestamp"))
        cordon(kube->import, node, "is being deleted", "");
    EACH_ELEMENT(condition, lookup(object, "status", "conditions"))
        if (same(lookup_text(condition, "type"), "Ready") &&
            !same(lookup_text(condition, "status"), "True"))
            cordon(kube->import, node, "is not ready", "");
    EACH_ELEMENT(taint, lookup(object, "spec", "taints")) {
        const char *key = lookup_text(taint, "key");
        if (same(lookup_text(taint, "effect"), "PreferNoSchedule"))
            import_note(kube->import, node->name,
                        "has a PreferNoSchedule taint, which plans do not follow");
        else if (closes_node(key))
            cordon(kube->import, node, "has the taint ", key);
        else
            entry_join(registry_entry_for(&kube->taints, json_incref(taint)), node->position);
    }
}

static bool check_allocatable(json_t *allocatable, struct error *error)
{
    if (!lookup(allocatable, "cpu") || !lookup(allocatable, "memory"))
        return error_set(error, ERROR_INPUT, "status.allocatable: must give cpu and memory");
    EACH_KEY(resource, allocatable) {
        int64_t milli;
        const enum quantity_status status = kube_amount(lookup(allocatable, resource), &milli);
        if (status != QUANTITY_OK && status != QUANTITY_RANGE)
            return kube_refuse_amount("status.allocatable", resource, lookup(allocatable, resource),
                                      error);
    }
    return true;
}

static const char *keeping_mark_of(const json_t *object)
{
    static const char *const marks[] = {NO_SCALE_DOWN_MARK, NO_DISRUPTION_MARK,
                                        NO_CONSOLIDATION_MARK};
    for (size_t i = 0; i < COUNT_OF(marks); i++)
        if (same(lookup_text(object, "metadata", "annotations", marks[i]), "true"))
            return marks[i];
    return NULL;
}

bool kube_read_node(struct kube *kube, json_t *object, struct error *error)
{
    struct import *import = kube->import;
    json_t *labels = lookup(object, "metadata", "labels");
    json_t *allocatable = lookup(object, "status", "allocatable");
    if (!allocatable)
        allocatable = lookup(object, "status", "capacity");
    if (!check_allocatable(allocatable, error))
        return false;
    struct import_node *node =
        import_add_node(import, lookup_text(object, "metadata", "name"), error);
    if (!node)
        return false;
    allocatable = alloc_require(json_copy(allocatable));
    if (!lookup(allocatable, "pods")) {
        import_note(import, node->name, "gives no limit on pods, so the usual %d is assumed",
                    USUAL_POD_LIMIT);
        json_object_set_new(allocatable, "pods", json_integer(USUAL_POD_LIMIT));
    }
    vec_push(&kube->nodes,
             (struct kube_node){node, allocatable, .keeping_mark = keeping_mark_of(object),
                                .is_control_plane =
                                    lookup(labels, "node-role.kubernetes.io/control-plane") ||
                                    lookup(labels, "node-role.kubernetes.io/master")});
    labels_add(&kube->node_labels, labels_add_member(&kube->node_labels, labels), NAME_KEY,
               node->name);
    const char *type = lookup_text(labels, "node.kubernetes.io/instance-type");
    import_set_instance_type(
        import, node, *type ? type : lookup_text(labels, "beta.kubernetes.io/instance-type"));
    import_set_zone(import, node, lookup_text(labels, kube_zone_key(labels)));
    if (node->zone || !kube->zone_key)
        kube->zone_key = kube_zone_key(labels);
    read_state(kube, node, object);
    return true;
}

static void set_capacity(struct import *import, const struct kube_node *node)
{
    for (size_t r = 0; r < import->inventory.cluster.resource_count; r++) {
        const char *resource = import->inventory.resource_names[r];
        const int64_t milli = kube_amount_or_zero(lookup(node->allocatable, resource));
        node->node->capacity_milli[r] = MAX(milli - node->overhead_milli[r], 0);
        if (milli < node->overhead_milli[r])
            import_note(import, node->node->name,
                        "its DaemonSet and static pods request more %s than it has", resource);
    }
}

static const char *reason_to_keep_on(struct kube *kube, const struct kube_node *node)
{
    if (node->keeping_mark)
        return arena_format(&kube->scratch, "is marked %s", node->keeping_mark);
    return node->is_control_plane ? "is of the control plane" : NULL;
}

bool kube_finish_nodes(struct kube *kube, struct error *error)
{
    bool *has_pinned = arena_alloc(&kube->scratch, kube->nodes.count, sizeof *has_pinned);
    VEC_EACH(pod, &kube->pods)
        if (pod->task && pod->node != NO_NODE && pod->task->pin_reasons.count)
            has_pinned[pod->node] = true;
    VEC_EACH(node, &kube->nodes) {
        set_capacity(kube->import, node);
        const char *reason = reason_to_keep_on(kube, node);
        if (reason && !has_pinned[node->node->position] &&
            !import_keep_on(kube->import, node->node, reason, error))
            return false;
    }
    return true;
}
