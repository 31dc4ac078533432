/* Rules between pods. An inventory can keep tasks off one another's nodes, and no more. Any other
 * such rule stays true if no pod that it concerns leaves its present domain, such as its zone. */
#include "base/numbers.h"
#include "base/order.h"
#include "formats/import/kubernetes/kube.h"

/* Anti-affinity that is not mutual takes a group for each pair of pods. */
enum { MAX_PAIRED_PODS = 32, MAX_PORTS_PER_POD = 64 };

#define ANTI_AFFINITY "pod anti-affinity"

static void add_rule(struct kube *kube, uint32_t pod, const json_t *object, const char *kind,
                     json_t *term)
{
    /* A term that names its namespaces is one rule, whichever of them its pod is in. */
    const bool has_scope =
        json_array_size(lookup(term, "namespaces")) || lookup(term, "namespaceSelector");
    json_t *rule = json_pack("{ss ss sO}", "kind", kind, "namespace",
                             has_scope ? "" : kube_namespace_of(object), "term", term);
    entry_join(registry_entry_for(&kube->pod_rules, rule), pod);
}

/* A port that its node holds, rather than a task that might leave, becomes a label of the node. */
static void use_port(struct kube *kube, uint32_t pod, const json_t *port, bool is_fixed)
{
    const char *protocol = lookup_text(port, "protocol");
    const char *key =
        arena_format(&kube->scratch, "@port:%s/%s", *protocol ? protocol : "TCP",
                     quantity_text(kube_amount_or_zero(lookup(port, "hostPort"))).text);
    const uint32_t node = kube->pods.items[pod].node;
    if (!is_fixed)
        entry_join(registry_entry(&kube->ports, key), pod);
    else if (node != NO_NODE && !labels_value(&kube->node_labels, node, key))
        labels_add(&kube->node_labels, node, key, "");
}

static void read_ports(struct kube *kube, uint32_t pod, const json_t *object)
{
    VEC(const json_t *) ports = {0};
    static const char *const lists[] = {"containers", "initContainers"};
    for (size_t i = 0; i < COUNT_OF(lists); i++)
        EACH_ELEMENT(container, lookup(object, "spec", lists[i]))
            EACH_ELEMENT(port, lookup(container, "ports"))
                if (kube_amount_or_zero(lookup(port, "hostPort")) > 0)
                    vec_push(&ports, port);
    const char *obstacle =
        ports.count > MAX_PORTS_PER_POD ? "has too many host ports to map" : NULL;
    VEC_EACH(port, &ports) {
        const char *address = lookup_text(*port, "hostIP");
        if (*address && !same(address, "0.0.0.0") && !same(address, "::"))
            obstacle = "has a host port on one address";
    }
    if (obstacle)
        kube_pin_for(kube, pod, obstacle);
    VEC_EACH(port, &ports)
        use_port(kube, pod, *port, obstacle || !kube->pods.items[pod].task);
    vec_free(&ports);
}

void kube_read_neighbour_rules(struct kube *kube, uint32_t pod, const json_t *object)
{
    json_t *affinity = lookup(object, "spec", "affinity");
    bool has_preference = false, is_understood = true;
    EACH_KEY(kind, affinity) {
        json_t *rules = lookup(affinity, kind);
        is_understood &= json_is_object(rules);
        has_preference |= lookup(rules, PREFERRED_RULES) != NULL;
        EACH_KEY(key, rules)
            is_understood &= same(key, REQUIRED_RULES) || same(key, PREFERRED_RULES);
    }
    EACH_ELEMENT(term, lookup(affinity, "podAntiAffinity", REQUIRED_RULES))
        add_rule(kube, pod, object, ANTI_AFFINITY, term);
    EACH_ELEMENT(term, lookup(affinity, "podAffinity", REQUIRED_RULES))
        add_rule(kube, pod, object, "pod affinity", term);
    EACH_ELEMENT(term, lookup(object, "spec", "topologySpreadConstraints")) {
        if (same(lookup_text(term, "whenUnsatisfiable"), "ScheduleAnyway"))
            has_preference = true;
        else
            add_rule(kube, pod, object, "a spread constraint", term);
    }
    if (!is_understood)
        kube_pin_for(kube, pod, "has a kind of affinity that is not understood");
    if (has_preference && kube->pods.items[pod].task)
        import_note(kube->import, kube->pods.items[pod].name,
                    "has a preferred affinity or spread, which plans do not follow");
    read_ports(kube, pod, object);
}

/* Is each a task, with room for that many more groups? */
static bool can_join_groups(const struct kube *kube, member_list pods, size_t group_count)
{
    VEC_EACH(pod, &pods) {
        const struct import_task *task = kube->pods.items[*pod].task;
        if (!task || task->apart.count + group_count > MAX_TAGS_PER_CELL)
            return false;
    }
    return true;
}

static void join_group(struct kube *kube, member_list pods, const char *group)
{
    VEC_EACH(pod, &pods)
        import_apart(kube->import, kube->pods.items[*pod].task, "%s", group);
}

static void apply_port(struct kube *kube, const struct entry *port)
{
    join_group(kube, port->members, port->key + 1);
    if (name_index_get(&kube->node_labels.texts, port->key) != INDEX_NONE)
        kube_require(kube, port->members, port->key, "DoesNotExist", NULL);
}

/* The pods that a rule selects, or more of them if `is_exact` comes back false. */
static json_t *requirements_for(const json_t *rule, bool *is_exact)
{
    const json_t *term = lookup(rule, "term"), *scope = lookup(term, "namespaceSelector");
    json_t *requirements = requirements_of(lookup(term, "labelSelector"));
    *is_exact = requirements && json_array_size(lookup(scope, "matchExpressions")) == 0 &&
                json_object_size(lookup(scope, "matchLabels")) == 0;
    if (!requirements)
        requirements = alloc_require(json_array());
    json_t *namespaces = lookup(term, "namespaces");
    if (!scope)
        requirements_add(requirements, NAMESPACE_KEY, "In",
                         json_array_size(namespaces) ? json_incref(namespaces)
                                                     : json_pack("[O]", lookup(rule, "namespace")));
    return requirements;
}

static bool are_the_same(member_list ordered, member_list other)
{
    if (ordered.count != other.count)
        return false;
    qsort(other.items, other.count, sizeof *other.items, rising_uint32);
    return memcmp(ordered.items, other.items, other.count * sizeof *other.items) == 0;
}

/* A group is named for a pod in it, so that two groups never share a name by chance. */
static bool keep_apart(struct kube *kube, const struct entry *rule, member_list selected)
{
    const member_list owners = rule->members;
    const struct kube_pod *pods = kube->pods.items;
    if (are_the_same(owners, selected) && can_join_groups(kube, owners, 1)) {
        const char *group = arena_format(&kube->scratch, "%s#%td", pods[owners.items[0]].name,
                                         rule - kube->pod_rules.entries.items + 1);
        join_group(kube, owners, group);
        return true;
    }
    if (MAX(owners.count, selected.count) > MAX_PAIRED_PODS ||
        !can_join_groups(kube, owners, owners.count + selected.count) ||
        !can_join_groups(kube, selected, owners.count + selected.count))
        return false;
    VEC_EACH(owner, &owners) {
        VEC_EACH(other, &selected) {
            uint32_t pair[] = {MIN(*owner, *other), MAX(*owner, *other)};
            if (*owner != *other)
                join_group(
                    kube, (member_list){pair, 2},
                    arena_format(&kube->scratch, "%s+%s", pods[pair[0]].name, pods[pair[1]].name));
        }
    }
    return true;
}

static void apply_rule(struct kube *kube, const struct entry *rule)
{
    const char *kind = lookup_text(rule->detail, "kind");
    const char *domain_key = lookup_text(rule->detail, "term", "topologyKey");
    bool is_exact;
    json_t *requirements = requirements_for(rule->detail, &is_exact);
    member_list pods = {0};
    if (lookup(rule->detail, "term", "labelSelector"))
        pods = labels_select(&kube->pod_labels, requirements);
    json_decref(requirements);

    if (!is_exact || !same(kind, ANTI_AFFINITY) || !same(domain_key, HOSTNAME_KEY) ||
        !keep_apart(kube, rule, pods)) {
        VEC_EACH(owner, &rule->members)
            vec_push(&pods, *owner);
        kube_hold(kube, pods, domain_key, arena_format(&kube->scratch, "is subject to %s", kind));
    }
    vec_free(&pods);
}

void kube_apply_neighbour_rules(struct kube *kube)
{
    VEC_EACH(port, &kube->ports.entries)
        apply_port(kube, port);
    VEC_EACH(rule, &kube->pod_rules.entries) {
        arena_reset(&kube->scratch);
        apply_rule(kube, rule);
    }
}
