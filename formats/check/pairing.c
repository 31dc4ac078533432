#include "formats/check/pairing.h"

#define NAME_CHARACTERS "abcdefghijklmnopqrstuvwxyz0123456789"
/* Kubernetes leaves out vowels, and digits that look like them. */
#define HASH_CHARACTERS "bcdfghjklmnpqrstvwxz2456789"

enum { RANDOM_LENGTH = 5, LEAST_HASH_LENGTH = 6, LONGEST_POD_NAME = 63 };

/* One of the two inventories. */
struct side {
    const struct inventory *inventory;
    struct ref *refs;
    const uint32_t *nodes; /* those that count for the round */
    struct arena *arena;
};

/* Tasks with the same key are paired. NULL leaves the task for a later round. */
typedef const char *key_maker(const struct side *side, size_t task);

static const char *by_id(const struct side *side, size_t task)
{
    return side->refs[task].id ? ref_identity(&side->refs[task], side->arena) : NULL;
}

static const char *by_name(const struct side *side, size_t task)
{
    return side->refs[task].name;
}

static const char *with_node(const struct side *side, size_t task, const char *key)
{
    const uint32_t node = side->nodes[task];
    return key && node != NO_NODE ? arena_format(side->arena, "%s\t%s", key,
                                                 inventory_node_name(side->inventory, node))
                                  : NULL;
}

static const char *by_name_and_node(const struct side *side, size_t task)
{
    return with_node(side, task, by_name(side, task));
}

/* shop/web of shop/web-7d9f8c6b5-x2x9z: without the random end, and a template's hash. */
static const char *by_stem(const struct side *side, size_t task)
{
    const struct ref *ref = &side->refs[task];
    const char *name = ref->id ? strchr(ref->id, '/') : NULL;
    if (!ref_is(ref, "pod") || !name || ref->is_unmanaged || strlen(++name) <= RANDOM_LENGTH)
        return NULL;
    char *stem = arena_text(side->arena, ref->id), *end = strchr(stem, '\0') - RANDOM_LENGTH;
    /* A stem that is too long is cut, hyphen and all. */
    if (strspn(end, NAME_CHARACTERS) < RANDOM_LENGTH ||
        (end[-1] != '-' && strlen(name) != LONGEST_POD_NAME))
        return NULL;
    end[-1] = '\0';
    char *hash = strrchr(stem, '-');
    if (hash && strlen(hash + 1) >= LEAST_HASH_LENGTH &&
        strspn(hash + 1, HASH_CHARACTERS) == strlen(hash + 1))
        *hash = '\0';
    return stem;
}

static const char *by_stem_and_node(const struct side *side, size_t task)
{
    return with_node(side, task, by_stem(side, task));
}

/* Two ids that differ are two tasks, whatever their names. */
static bool names_may_decide(const struct ref *old, const struct ref *fresh)
{
    return !old->id || !fresh->id || ref_is(old, "pod");
}

/* Returns how many pairs it made. */
static size_t pair_by(key_maker *key_of, struct pairing *pairing, const struct side *old,
                      const struct side *fresh)
{
    const size_t fresh_count = fresh->inventory->cluster.task_count;
    struct name_index keys = {0};
    uint32_t *firsts = alloc_zeroed(fresh_count, sizeof *firsts); /* for each key, a chain */
    uint32_t *nexts = alloc_zeroed(fresh_count, sizeof *nexts);
    for (uint32_t t = (uint32_t)fresh_count; t-- > 0;) {
        const char *key = pairing->is_known[t] ? NULL : key_of(fresh, t);
        if (!key)
            continue;
        const size_t known_count = keys.names.count;
        const uint32_t position = name_index_add(&keys, key);
        nexts[t] = position < known_count ? firsts[position] : NO_TASK;
        firsts[position] = t;
    }
    size_t pair_count = 0;
    for (size_t t = 0; t < old->inventory->cluster.task_count; t++) {
        const char *key = pairing->fresh_of[t] == NO_TASK ? key_of(old, t) : NULL;
        const uint32_t position = key ? name_index_get(&keys, key) : INDEX_NONE;
        const uint32_t found = position == INDEX_NONE ? NO_TASK : firsts[position];
        if (found == NO_TASK ||
            (key_of != by_id && !names_may_decide(&old->refs[t], &fresh->refs[found])))
            continue;
        firsts[position] = nexts[found];
        pairing->fresh_of[t] = found;
        pairing->is_known[found] = true;
        pair_count++;
    }
    name_index_free(&keys);
    free(firsts);
    free(nexts);
    return pair_count;
}

static struct side side_of(const struct inventory *inventory, struct arena *arena)
{
    struct ref *refs = arena_alloc(arena, inventory->cluster.task_count, sizeof *refs);
    for (size_t t = 0; t < inventory->cluster.task_count; t++)
        refs[t] = ref_of(inventory, t, arena);
    return (struct side){inventory, refs, inventory->cluster.homes, arena};
}

struct pairing pairing_of(const struct inventory *old, const uint32_t *ends,
                          const struct inventory *fresh, struct arena *arena)
{
    const size_t old_count = old->cluster.task_count, fresh_count = fresh->cluster.task_count;
    struct pairing pairing = {arena_alloc(arena, old_count, sizeof *pairing.fresh_of),
                              arena_alloc(arena, fresh_count, sizeof *pairing.is_known),
                              arena_alloc(arena, old_count, sizeof *pairing.is_pod)};
    const struct side at_start = side_of(old, arena), now = side_of(fresh, arena);
    const struct side at_end = {old, at_start.refs, ends, arena};
    pairing.old_refs = at_start.refs;
    pairing.fresh_refs = now.refs;
    for (size_t t = 0; t < old_count; t++) {
        pairing.fresh_of[t] = NO_TASK;
        pairing.is_pod[t] = ref_is(&at_start.refs[t], "pod");
    }
    size_t kept_count = pair_by(by_id, &pairing, &at_start, &now);
    kept_count += pair_by(by_name_and_node, &pairing, &at_start, &now);
    kept_count += pair_by(by_name, &pairing, &at_start, &now);
    pairing.recreated_count = pair_by(by_stem_and_node, &pairing, &at_start, &now);
    pairing.recreated_count += pair_by(by_stem_and_node, &pairing, &at_end, &now);
    pairing.recreated_count += pair_by(by_stem, &pairing, &at_start, &now);
    pairing.gone_count = old_count - kept_count - pairing.recreated_count;
    pairing.new_count = fresh_count - kept_count - pairing.recreated_count;
    return pairing;
}
