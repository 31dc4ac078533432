/* What a pod's volumes say about where it may go. */
#include "formats/document.h"
#include "formats/import/kubernetes/kube.h"

/* These are made anew, or reached, on any node. */
static bool follows_its_pod(const char *type)
{
    static const char *const types[] = {"projected", "configMap", "secret",    "downwardAPI",
                                        "csi",       "ephemeral", "image",     "nfs",
                                        "cephfs",    "glusterfs", "azureFile", "gitRepo"};
    for (size_t i = 0; i < COUNT_OF(types); i++)
        if (same(type, types[i]))
            return true;
    return false;
}

static bool is_listed(const char *name, const char *list)
{
    while (*(list += strspn(list, ", "))) {
        const size_t length = strcspn(list, ", ");
        if (length == strlen(name) && strncmp(list, name, length) == 0)
            return true;
        list += length;
    }
    return false;
}

static struct entry *claim_entry(struct kube *kube, const char *namespace, const char *name)
{
    return registry_entry(&kube->claims, arena_format(&kube->scratch, "%s/%s", namespace, name));
}

/* Kubernetes takes a volume of no type for an emptyDir. */
static const char *type_of(json_t *volume)
{
    EACH_KEY(key, volume)
        if (!same(key, "name"))
            return key;
    return "emptyDir";
}

void kube_read_pod_volumes(struct kube *kube, uint32_t pod, const json_t *object, bool disposable)
{
    struct import *import = kube->import;
    struct import_task *task = kube->pods.items[pod].task;
    const char *safe_names = lookup_text(object, "metadata", "annotations", SAFE_VOLUMES_MARK);
    bool has_emptydir = false;
    EACH_ELEMENT(volume, lookup(object, "spec", "volumes")) {
        const char *type = type_of(volume);
        const bool may_be_lost = disposable || is_listed(lookup_text(volume, "name"), safe_names);
        if (same(type, "emptyDir")) {
            has_emptydir = true;
            if (!may_be_lost && !same(lookup_text(volume, type, "medium"), "Memory") &&
                !import_switch_is_on(import, MOVE_EMPTYDIR))
                import_pin(import, task,
                           "keeps files in an emptyDir; --" MOVE_EMPTYDIR " lifts this");
        } else if (same(type, "hostPath")) {
            if (!may_be_lost)
                import_pin(import, task, "mounts a hostPath");
        } else if (same(type, "persistentVolumeClaim")) {
            entry_join(claim_entry(kube, kube_namespace_of(object),
                                   lookup_text(volume, type, "claimName")),
                       pod);
        } else if (!follows_its_pod(type)) {
            kube_pin_for(kube, pod, arena_format(&kube->scratch, "has a volume of type %s", type));
        }
    }
    if (has_emptydir)
        import_ref(import, task, "emptydir");
}

/* Older volumes give their zones in a label, between double underscores. */
static json_t *zones_in(const char *text)
{
    json_t *zones = alloc_require(json_array());
    for (const char *cut; (cut = strstr(text, "__")); text = cut + 2)
        document_append(zones, json_stringn(text, (size_t)(cut - text)));
    document_append(zones, json_string(text));
    return zones;
}

bool kube_read_volume(struct kube *kube, json_t *object, struct error *error)
{
    (void)error;
    const json_t *spec = lookup(object, "spec"), *labels = lookup(object, "metadata", "labels");
    if (!lookup(spec, "claimRef") || same(lookup_text(object, "status", "phase"), "Released"))
        return true;
    bool is_shareable = false;
    EACH_ELEMENT(mode, lookup(spec, "accessModes"))
        is_shareable |= strstr(json_string_value(mode), "Many") != NULL;
    json_t *volume =
        json_pack("{sO* sO* sb sb}", "selector", lookup(spec, "nodeAffinity", "required"), "zones",
                  lookup(labels, kube_zone_key(labels)), "is_local",
                  lookup(spec, "local") || lookup(spec, "hostPath"), "is_shareable", is_shareable);
    struct entry *claim = claim_entry(kube, lookup_text(spec, "claimRef", "namespace"),
                                      lookup_text(spec, "claimRef", "name"));
    json_decref(claim->detail);
    claim->detail = volume;
    return true;
}

static void pin_all(struct kube *kube, member_list pods, const char *rule)
{
    VEC_EACH(pod, &pods)
        kube_pin_for(kube, *pod, rule);
}

static bool share_one_node(const struct kube *kube, member_list pods)
{
    VEC_EACH(pod, &pods)
        if (kube->pods.items[*pod].node != kube->pods.items[pods.items[0]].node)
            return false;
    return pods.count > 1;
}

static void apply_claim(struct kube *kube, const struct entry *claim)
{
    const json_t *volume = claim->detail, *selector = lookup(volume, "selector");
    const char *zones = lookup_text(volume, "zones");
    if (!json_is_true(lookup(volume, "is_shareable")) && share_one_node(kube, claim->members))
        pin_all(kube, claim->members, "shares a volume with another pod on its node");
    if (json_is_true(lookup(volume, "is_local")))
        pin_all(kube, claim->members, "has a local persistent volume");
    if (selector && !kube_require_selector(kube, claim->members, selector))
        pin_all(kube, claim->members, "has a volume whose node affinity is not understood");
    if (!selector && *zones)
        kube_require(kube, claim->members, kube->zone_key, "In", zones_in(zones));
    if (volume)
        return;
    if (import_switch_is_on(kube->import, ZONAL_VOLUMES))
        kube_hold(kube, claim->members, kube->zone_key, "has a volume that is not in the export");
    else
        pin_all(kube, claim->members,
                "has a volume that is not in the export; add `pv` to it, or use --" ZONAL_VOLUMES);
}

void kube_apply_claims(struct kube *kube)
{
    VEC_EACH(claim, &kube->claims.entries)
        if (claim->members.count)
            apply_claim(kube, claim);
}
