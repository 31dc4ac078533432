/* Kubernetes: what `kubectl get -o json` prints, in one file or many. */
#include "base/text.h"
#include "formats/import/kubernetes/kube.h"

/* A pod that came before its node. */
struct early_pod {
    const char *text;
    struct sieve_place place;
};

struct reader {
    struct kube kube;
    VEC(struct early_pod) early_pods;
    struct arena early_texts;
};

static const struct kind {
    const char *name;
    const char *telltale[2]; /* a field that only this kind has */
    bool (*read)(struct kube *kube, json_t *object, struct error *error);
} kinds[] = {
    {"Pod", {"spec", "containers"}, kube_read_pod},
    {"Node", {"status", "allocatable"}, kube_read_node},
    {"PersistentVolume", {"spec", "claimRef"}, kube_read_volume},
    {"PodDisruptionBudget", {"status", "disruptionsAllowed"}, kube_read_budget},
};

/* The API server leaves the kind out of a list's items. */
static const char *kind_name_of(struct arena *arena, const struct sieve_item *item)
{
    const int length = (int)strlen(item->list_kind) - (int)strlen("List");
    if (*lookup_text(item->object, "kind"))
        return lookup_text(item->object, "kind");
    if (length > 0 && same(item->list_kind + length, "List"))
        return arena_format(arena, "%.*s", length, item->list_kind);
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (lookup(item->object, kinds[i].telltale[0], kinds[i].telltale[1]))
            return kinds[i].name;
    return "";
}

static bool refuse(struct sieve_place place, const char *fault, struct error *error)
{
    return error_set(error, ERROR_INPUT, "%s:%zu:%zu: %s", place.path, place.line, place.column,
                     fault);
}

static bool read_as(struct kube *kube, const struct kind *kind, json_t *object,
                    struct sieve_place place, struct error *error)
{
    const char *name = lookup_text(object, "metadata", "name");
    if (!*name)
        return refuse(
            place, arena_format(&kube->scratch, "this %s has no metadata.name", kind->name), error);
    return kind->read(kube, object, error) ||
           refuse(place,
                  arena_format(&kube->scratch, "%s %s: %s", kind->name, text_quoted(name).text,
                               error->message),
                  error);
}

/* NULL if an object that is of no use may be passed over. */
static const char *fault_of(struct arena *arena, const struct sieve_item *item, const char *kind)
{
    if (*lookup_text(item->object, "metadata", "continue"))
        return "this list is one page of several; export all of it with " EXPORT_COMMAND;
    if (item->is_list)
        return NULL;
    if (same(kind, "Status"))
        return arena_format(arena, "is the API server's refusal, %s, and not an export",
                            text_quoted(lookup_text(item->object, "message")).text);
    if (strlen(kind) >= strlen("List") && same(kind + strlen(kind) - strlen("List"), "List"))
        return "this list has no `items`; export with " EXPORT_COMMAND;
    return *kind ? NULL
                 : "this object has no `kind`, and is not shaped like a node or a pod; export "
                   "with " EXPORT_COMMAND;
}

static bool visit(const struct sieve_item *item, void *context, struct error *error)
{
    struct reader *reader = context;
    struct kube *kube = &reader->kube;
    arena_reset(&kube->scratch);
    const char *kind_name = kind_name_of(&kube->scratch, item);
    const struct kind *kind = NULL;
    for (size_t i = 0; i < COUNT_OF(kinds); i++)
        if (same(kinds[i].name, kind_name))
            kind = &kinds[i];
    if (item->misfit && (kind || item->is_list))
        return error_set(error, ERROR_INPUT, "%s", item->misfit);
    if (!kind) {
        const char *fault = fault_of(&kube->scratch, item, kind_name);
        if (!fault && !item->is_list)
            import_skip(kube->import, lookup_text(item->object, "metadata", "name"),
                        "is of kind %s, which is not read", kind_name);
        return !fault || refuse(item->place, fault, error);
    }
    const char *node = lookup_text(item->object, "spec", "nodeName");
    if (kind->read != kube_read_pod || !*node || import_find_node(kube->import, node))
        return read_as(kube, kind, item->object, item->place, error);
    vec_push(&reader->early_pods,
             (struct early_pod){arena_text(&reader->early_texts, item->text), item->place});
    return true;
}

static bool read_objects(struct reader *reader, struct error *error)
{
    struct kube *kube = &reader->kube;
    VEC_EACH(path, &kube->import->paths)
        if (!sieve_file(*path, kube_fields, visit, reader, error))
            return false;
    if (kube->nodes.count == 0)
        return error_set(error, ERROR_INPUT, "%s%s no node; export with " EXPORT_COMMAND,
                         kube->import->paths.items[0],
                         kube->import->paths.count > 1 ? " and the other files: list" : ": lists");
    bool done = true;
    for (size_t i = 0; done && i < reader->early_pods.count; i++) {
        const struct early_pod *pod = &reader->early_pods.items[i];
        json_t *object = alloc_require(json_loads(pod->text, 0, NULL));
        arena_reset(&kube->scratch);
        done = read_as(kube, &kinds[0], object, pod->place, error);
        json_decref(object);
    }
    return done;
}

static void kube_free(struct kube *kube)
{
    VEC_EACH(node, &kube->nodes)
        json_decref(node->allocatable);
    VEC_EACH(pod, &kube->pods)
        vec_free(&pod->clauses);
    struct registry *const registries[] = {&kube->taints,      &kube->selectors, &kube->affinities,
                                           &kube->tolerations, &kube->pod_rules, &kube->ports,
                                           &kube->claims,      &kube->budgets,   &kube->notes};
    for (size_t i = 0; i < COUNT_OF(registries); i++)
        registry_free(registries[i]);
    vec_free(&kube->nodes);
    vec_free(&kube->pods);
    vec_free(&kube->clauses);
    labels_free(&kube->node_labels);
    labels_free(&kube->pod_labels);
    id_index_free(&kube->noted);
    name_index_free(&kube->pod_names);
    name_index_free(&kube->clause_keys);
    name_index_free(&kube->clause_labels);
    arena_free(&kube->scratch);
}

static bool read_cluster(struct import *import, struct error *error)
{
    struct reader reader = {{import}};
    struct kube *kube = &reader.kube;
    import_resource(import, "pods");
    bool done = read_objects(&reader, error);
    vec_free(&reader.early_pods);
    arena_free(&reader.early_texts);
    if (done) {
        if (kube->pods.count == 0)
            import_note(import, NULL, "the export has no running pod; add `pods -A` to it");
        kube_apply_budgets(kube);
        kube_apply_node_rules(kube);
        kube_apply_claims(kube);
        kube_apply_neighbour_rules(kube);
        kube_write_clauses(kube);
        done = kube_finish_nodes(kube, error);
    }
    kube_free(kube);
    return done;
}

const struct import_format kubernetes_format = {
    "kubernetes",
    ".json",
    {"namespace", "label:KEY"},
    {{MOVE_EMPTYDIR, "let pods move that keep files in an emptyDir, and lose them"},
     {ZONAL_VOLUMES, "let a pod whose volume is not in the export move within its zone"}},
    read_cluster};
