/* Rules about a pod's node. Each distinct one is tried on the nodes once, and becomes a clause. */
#include "base/text.h"
#include "formats/document.h"
#include "formats/import/kubernetes/kube.h"

void kube_read_node_rules(struct kube *kube, uint32_t pod, const json_t *object)
{
    json_t *labels = lookup(object, "spec", "nodeSelector");
    if (labels)
        entry_join(registry_entry_for(&kube->selectors, json_incref(labels)), pod);
    json_t *affinity = lookup(object, "spec", "affinity", "nodeAffinity", REQUIRED_RULES);
    if (affinity)
        entry_join(registry_entry_for(&kube->affinities, json_incref(affinity)), pod);
    json_t *tolerations = lookup(object, "spec", "tolerations");
    entry_join(registry_entry_for(&kube->tolerations,
                                  tolerations ? json_incref(tolerations) : json_array()),
               pod);
}

/* A node must meet any one term, and no node meets an empty one. */
static void require_any(struct kube *kube, member_list pods, json_t *terms)
{
    const char *name = "nowhere";
    EACH_ELEMENT(term, terms)
        if (term_at.index < 8) /* the key tells longer ones apart */
            name = arena_format(&kube->scratch, "%s%s%s", term_at.index ? name : "",
                                term_at.index ? "||" : "", requirements_text(&kube->scratch, term));
    char *key = alloc_require(json_dumps(terms, JSON_COMPACT | JSON_SORT_KEYS));
    bool is_new;
    const uint32_t clause = kube_clause(kube, key, name, &is_new);
    free(key);
    EACH_ELEMENT(term, is_new ? terms : NULL) {
        member_list nodes = labels_select(&kube->node_labels, term);
        kube_clause_set(kube, clause, nodes, true);
        vec_free(&nodes);
    }
    kube_clause_impose(kube, clause, pods);
}

bool kube_require_selector(struct kube *kube, member_list pods, const json_t *selector)
{
    json_t *terms = alloc_require(json_array());
    bool is_understood = true;
    EACH_ELEMENT(term, lookup(selector, "nodeSelectorTerms")) {
        json_t *requirements = requirements_of(term);
        is_understood &= requirements != NULL;
        if (json_array_size(requirements))
            document_append(terms, json_incref(requirements));
        json_decref(requirements);
    }
    if (is_understood)
        require_any(kube, pods, terms);
    json_decref(terms);
    return is_understood;
}

void kube_require(struct kube *kube, member_list pods, const char *key, const char *operator,
                  json_t * values)
{
    json_t *terms = alloc_require(json_pack("[[]]"));
    requirements_add(json_array_get(terms, 0), key, operator, values);
    require_any(kube, pods, terms);
    json_decref(terms);
}

void kube_hold(struct kube *kube, member_list pods, const char *domain_key, const char *rule)
{
    const char *reason = arena_format(&kube->scratch, "%s, by %s", rule, domain_key);
    const char *note =
        arena_format(&kube->scratch, "stays in its %s, since it %s", domain_key, rule);
    struct registry domains = {0};
    VEC_EACH(pod, &pods) {
        const struct kube_pod *found = &kube->pods.items[*pod];
        const char *domain = found->node == NO_NODE || same(domain_key, HOSTNAME_KEY)
                                 ? NULL
                                 : labels_value(&kube->node_labels, found->node, domain_key);
        if (!domain) {
            kube_pin_for(kube, *pod, reason);
        } else if (found->task) {
            entry_join(registry_entry(&domains, domain), *pod);
            kube_note_once(kube, *pod, note);
        }
    }
    VEC_EACH(domain, &domains.entries)
        kube_require(kube, domain->members, domain_key, "In", json_pack("[s]", domain->key));
    registry_free(&domains);
}

/* One that lasts only for a time does not make the node a place to move to. */
static bool tolerates(const json_t *toleration, const json_t *taint)
{
    const char *key = lookup_text(toleration, "key"), *effect = lookup_text(toleration, "effect");
    const char *operator= lookup_text(toleration, "operator");
    if ((*effect && !same(effect, lookup_text(taint, "effect"))) ||
        (*key && !same(key, lookup_text(taint, "key"))) ||
        (lookup(toleration, "tolerationSeconds") &&
         same(lookup_text(taint, "effect"), "NoExecute")))
        return false;
    return same(operator, "Exists") ||
           ((!*operator|| same(operator, "Equal")) &&
            same(lookup_text(toleration, "value"), lookup_text(taint, "value")));
}

static void apply_tolerations(struct kube *kube, const struct entry *tolerations)
{
    /* The key has a letter for each taint, so that lists which come to the same share a clause. */
    char *key = arena_alloc(&kube->scratch, kube->taints.entries.count + 1, 1), *letter = key;
    const char *name = NULL;
    VEC_EACH(taint, &kube->taints.entries) {
        bool is_tolerated = false;
        EACH_ELEMENT(toleration, tolerations->detail)
            is_tolerated |= tolerates(toleration, taint->detail);
        *letter++ = is_tolerated ? 'y' : 'n';
        const char *value = lookup_text(taint->detail, "value");
        if (is_tolerated && (!name || strlen(name) < MAX_NAME_BYTES))
            name = arena_format(&kube->scratch, "%s%s%s%s%s",
                                name ? name : "untainted-but-for:", name ? "+" : "",
                                lookup_text(taint->detail, "key"), *value ? "=" : "", value);
    }
    if (!strchr(key, 'n'))
        return;
    bool is_new;
    const uint32_t clause = kube_clause(kube, key, name ? name : "untainted", &is_new);
    if (is_new) {
        kube_clause_fill(kube, clause);
        for (size_t t = 0; key[t]; t++)
            if (key[t] == 'n')
                kube_clause_set(kube, clause, kube->taints.entries.items[t].members, false);
    }
    kube_clause_impose(kube, clause, tolerations->members);
}

void kube_apply_node_rules(struct kube *kube)
{
    VEC_EACH(selector, &kube->selectors.entries)
        EACH_KEY(key, selector->detail)
            kube_require(kube, selector->members, key, "In",
                         json_pack("[O]", lookup(selector->detail, key)));
    VEC_EACH(rule, &kube->affinities.entries) {
        arena_reset(&kube->scratch);
        if (!kube_require_selector(kube, rule->members, rule->detail))
            VEC_EACH(pod, &rule->members)
                kube_pin_for(kube, *pod, "has a node affinity that is not understood");
    }
    VEC_EACH(tolerations, &kube->tolerations.entries) {
        arena_reset(&kube->scratch);
        apply_tolerations(kube, tolerations);
    }
}
