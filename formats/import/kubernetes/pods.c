#include "formats/import/kubernetes/kube.h"

const char *kube_controller_of(const json_t *object)
{
    EACH_ELEMENT(owner, lookup(object, "metadata", "ownerReferences"))
        if (json_is_true(lookup(owner, "controller")))
            return lookup_text(owner, "kind");
    return NULL;
}

const char *kube_namespace_of(const json_t *object)
{
    const char *namespace = lookup_text(object, "metadata", "namespace");
    return *namespace ? namespace : "default";
}

void kube_note_once(struct kube *kube, uint32_t pod, const char *note)
{
    const struct entry *entry = registry_entry(&kube->notes, note);
    const uint64_t id = (uint64_t)(entry - kube->notes.entries.items) << 32 | pod;
    if (id_index_get(&kube->noted, id) == INDEX_NONE)
        import_note(kube->import, kube->pods.items[pod].name, "%s", note);
    id_index_put(&kube->noted, id, 0);
}

void kube_pin_for(struct kube *kube, uint32_t pod, const char *rule)
{
    const struct kube_pod *found = &kube->pods.items[pod];
    if (found->task && found->node == NO_NODE)
        kube_note_once(kube, pod,
                       arena_format(&kube->scratch,
                                    "has no node yet, and may be placed wrongly: it %s", rule));
    else if (found->task)
        import_pin(kube->import, found->task, "%s", rule);
}

/* Such a pod comes and goes with its node. NULL for any other. */
static const char *overhead_kind(const json_t *object)
{
    const char *controller = kube_controller_of(object);
    if (lookup(object, "metadata", "annotations", MIRROR_MARK) ||
        (controller && same(controller, "Node")))
        return "static pod";
    return controller && same(controller, "DaemonSet") ? "DaemonSet pod" : NULL;
}

static const char *reason_to_skip(const struct kube *kube, const json_t *object, const char *name)
{
    const char *phase = lookup_text(object, "status", "phase");
    const char *node = lookup_text(object, "spec", "nodeName");
    if (same(phase, "Succeeded") || same(phase, "Failed"))
        return "has finished";
    if (name_index_get(&kube->pod_names, name) != INDEX_NONE)
        return "is listed again; the first counts";
    if (*node)
        return import_find_node(kube->import, node) ? NULL : "is on a node that the export lacks";
    if (json_array_size(lookup(object, "spec", "schedulingGates")))
        return "waits at a scheduling gate";
    return overhead_kind(object) ? "belongs to a DaemonSet, and has no node yet" : NULL;
}

static void read_tenant(struct import *import, struct import_task *task, const json_t *object)
{
    const char *tenant = import->tenant_key
                             ? lookup_text(object, "metadata", "labels", import->tenant_key)
                             : kube_namespace_of(object);
    import_set_tenant(import, task, tenant);
    if (!*tenant)
        import_note(import, task->name, "has no label %s, so its tenant is " UNASSIGNED_TENANT,
                    import->tenant_key);
}

static void read_task(struct kube *kube, uint32_t pod, const json_t *object)
{
    struct import *import = kube->import;
    struct import_task *task = kube->pods.items[pod].task;
    import_ref(import, task, "pod/%s", task->name);
    read_tenant(import, task, object);
    kube_read_eviction(kube, pod, object);
    kube_read_node_rules(kube, pod, object);

    const char *scheduler = lookup_text(object, "spec", "schedulerName");
    if (*scheduler && !same(scheduler, "default-scheduler"))
        import_note(import, task->name, "is placed by %s, whose own rules are not known",
                    scheduler);
    if (json_array_size(lookup(object, "spec", "resourceClaims")))
        kube_pin_for(kube, pod, "claims a device through dynamic resource allocation");
    if (lookup(object, "metadata", "deletionTimestamp"))
        import_note(import, task->name, "is being deleted, and still counts");
}

bool kube_read_pod(struct kube *kube, json_t *object, struct error *error)
{
    struct import *import = kube->import;
    const char *namespace = kube_namespace_of(object);
    const char *name =
        arena_format(&import->arena, "%s/%s", namespace, lookup_text(object, "metadata", "name"));
    if (!lookup(object, "spec", "containers"))
        return error_set(error, ERROR_INPUT, "has no spec.containers; export with " EXPORT_COMMAND);
    const char *reason = reason_to_skip(kube, object, name);
    if (reason) {
        import_skip(import, name, "%s", reason);
        return true;
    }

    const struct import_node *node =
        import_find_node(import, lookup_text(object, "spec", "nodeName"));
    const char *overhead = overhead_kind(object);
    struct import_task *task = overhead ? NULL : import_add_task(import, name, NULL, error);
    if (!overhead && !task)
        return false;
    const uint32_t pod = labels_add_member(&kube->pod_labels, lookup(object, "metadata", "labels"));
    labels_add(&kube->pod_labels, pod, NAMESPACE_KEY, namespace);
    name_index_add(&kube->pod_names, name);
    vec_push(&kube->pods, (struct kube_pod){name, task, node ? node->position : NO_NODE});
    if (task) {
        task->node = node;
        read_task(kube, pod, object);
    } else {
        import_skip(import, name, "is a %s, taken off its node's capacity", overhead);
    }
    kube_read_neighbour_rules(kube, pod, object);
    return kube_read_requests(kube, pod, object, error);
}
