#include "formats/import/kubernetes/registry.h"

struct entry *registry_entry(struct registry *registry, const char *key)
{
    uint32_t position = name_index_get(&registry->keys, key);
    if (position == INDEX_NONE) {
        key = arena_text(&registry->arena, key);
        position = name_index_add(&registry->keys, key);
        vec_push(&registry->entries, (struct entry){key});
    }
    return &registry->entries.items[position];
}

struct entry *registry_entry_for(struct registry *registry, json_t *detail)
{
    const uint32_t position = id_index_get(&registry->by_address, (uintptr_t)alloc_require(detail));
    char *key = position == INDEX_NONE ? alloc_require(json_dumps(detail, JSON_COMPACT)) : NULL;
    struct entry *entry = key ? registry_entry(registry, key) : &registry->entries.items[position];
    free(key);
    if (entry->detail)
        id_index_remove(&registry->by_address, (uintptr_t)entry->detail);
    id_index_put(&registry->by_address, (uintptr_t)detail,
                 (uint32_t)(entry - registry->entries.items));
    json_decref(entry->detail);
    entry->detail = detail;
    return entry;
}

void entry_join(struct entry *entry, uint32_t member)
{
    if (entry->members.count == 0 || *vec_last(&entry->members) != member)
        vec_push(&entry->members, member);
}

void registry_free(struct registry *registry)
{
    VEC_EACH(entry, &registry->entries) {
        json_decref(entry->detail);
        vec_free(&entry->members);
    }
    vec_free(&registry->entries);
    id_index_free(&registry->by_address);
    name_index_free(&registry->keys);
    arena_free(&registry->arena);
}
