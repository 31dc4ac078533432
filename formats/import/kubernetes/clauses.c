/* Any condition on nodes can be said in an inventory: the nodes that meet it get a label, and the
 * pods that have it need that label. */
#include "formats/import/kubernetes/kube.h"

enum { WORD_BITS = 64 };

static size_t word_count(const struct kube *kube)
{
    return (kube->nodes.count + WORD_BITS - 1) / WORD_BITS;
}

static uint64_t bit_of(uint32_t node)
{
    return UINT64_C(1) << node % WORD_BITS;
}

uint32_t kube_clause(struct kube *kube, const char *key, const char *name, bool *is_new)
{
    struct arena *arena = &kube->import->arena;
    const uint32_t known = name_index_get(&kube->clause_keys, key);
    *is_new = known == INDEX_NONE;
    if (!*is_new)
        return known;
    const char *label = arena_text(arena, name);
    while (name_index_get(&kube->clause_labels, label) != INDEX_NONE)
        label = arena_format(arena, "%s#%zu", label, kube->clauses.count + 1);
    name_index_add(&kube->clause_labels, label);
    vec_push(&kube->clauses,
             (struct clause){label, arena_alloc(arena, word_count(kube), sizeof(uint64_t)),
                             arena_alloc(arena, word_count(kube), sizeof(uint64_t))});
    return name_index_add(&kube->clause_keys, arena_text(arena, key));
}

void kube_clause_set(struct kube *kube, uint32_t clause, member_list nodes, bool is_met)
{
    VEC_EACH(node, &nodes) {
        uint64_t *word = &kube->clauses.items[clause].nodes[*node / WORD_BITS];
        *word = is_met ? *word | bit_of(*node) : *word & ~bit_of(*node);
    }
}

void kube_clause_fill(struct kube *kube, uint32_t clause)
{
    for (uint32_t node = 0; node < kube->nodes.count; node++)
        kube->clauses.items[clause].nodes[node / WORD_BITS] |= bit_of(node);
}

/* Kubernetes leaves a pod on a node that has ceased to meet its rules, and so must a plan. */
static uint32_t with_home(struct kube *kube, uint32_t clause, uint32_t home)
{
    const struct clause narrow = kube->clauses.items[clause];
    if (home == NO_NODE || narrow.nodes[home / WORD_BITS] & bit_of(home))
        return clause;
    bool is_new;
    const uint32_t wide = kube_clause(
        kube, arena_format(&kube->scratch, "%u+%u", clause, home),
        arena_format(&kube->scratch, "%s||on:%s", narrow.label, kube->nodes.items[home].node->name),
        &is_new);
    if (is_new) {
        memcpy(kube->clauses.items[wide].nodes, narrow.nodes, word_count(kube) * sizeof(uint64_t));
        kube_clause_set(kube, wide, (member_list){&home, 1}, true);
    }
    return wide;
}

void kube_clause_impose(struct kube *kube, uint32_t clause, member_list pods)
{
    VEC_EACH(position, &pods) {
        struct kube_pod *pod = &kube->pods.items[*position];
        const uint32_t own = with_home(kube, clause, pod->node);
        bool is_known = pod->clauses.count > MAX_TAGS_PER_CELL;
        VEC_EACH(known, &pod->clauses)
            is_known |= *known == own;
        if (!is_known)
            vec_push(&pod->clauses, own);
    }
}

/* Gives the clause's label to those of the nodes that meet it and lack it, if all have room. */
static bool label_nodes(struct kube *kube, const struct clause *clause, const uint64_t *nodes)
{
    member_list lacking = {0};
    bool has_room = true;
    for (size_t w = 0; w < word_count(kube) && has_room; w++) {
        uint64_t bits = nodes[w] & clause->nodes[w] & ~clause->labelled[w];
        for (; bits; bits &= bits - 1) {
            const uint32_t node = (uint32_t)(w * WORD_BITS) + (uint32_t)__builtin_ctzll(bits);
            has_room &= kube->nodes.items[node].node->labels.count < MAX_TAGS_PER_CELL;
            vec_push(&lacking, node);
        }
    }
    for (size_t i = 0; has_room && i < lacking.count; i++) {
        const uint32_t node = lacking.items[i];
        import_label(kube->import, kube->nodes.items[node].node, "%s", clause->label);
        clause->labelled[node / WORD_BITS] |= bit_of(node);
    }
    vec_free(&lacking);
    return has_room;
}

/* Where there are more clauses than a node has room for labels, a node gets only those of the pods
 * that could go there at all. */
static void write_needs(struct kube *kube, uint32_t position, uint64_t *nodes)
{
    const struct kube_pod *pod = &kube->pods.items[position];
    memset(nodes, 0xff, word_count(kube) * sizeof *nodes);
    if (kube->clauses.count > MAX_TAGS_PER_CELL)
        VEC_EACH(clause, &pod->clauses)
            for (size_t w = 0; w < word_count(kube); w++)
                nodes[w] &= kube->clauses.items[*clause].nodes[w];
    VEC_EACH(each, &pod->clauses) {
        const struct clause *clause = &kube->clauses.items[*each];
        if (pod->task->needs.count < MAX_TAGS_PER_CELL && label_nodes(kube, clause, nodes))
            import_need(kube->import, pod->task, "%s", clause->label);
        else
            kube_pin_for(kube, position, "has a rule that is past the limit on labels");
    }
}

void kube_write_clauses(struct kube *kube)
{
    /* Pods that can move have first call on the labels. */
    member_list pinned = {0};
    uint64_t *nodes = alloc_zeroed(word_count(kube), sizeof *nodes);
    for (uint32_t pod = 0; pod < kube->pods.count; pod++) {
        const struct kube_pod *found = &kube->pods.items[pod];
        if (found->clauses.count && found->task->pin_reasons.count && found->node != NO_NODE)
            vec_push(&pinned, pod);
        else if (found->clauses.count)
            write_needs(kube, pod, nodes);
    }
    VEC_EACH(pod, &pinned)
        write_needs(kube, *pod, nodes);
    vec_free(&pinned);
    free(nodes);
}
