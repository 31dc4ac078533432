/* Open addressing with linear probing, at most half full. */
#include "base/index.h"

#include <stdbool.h>

#include "base/huge.h"
#include "base/numbers.h"
#include "base/vec.h"

struct index_slot {
    uint64_t id;
    uint32_t position;
    bool taken;
};

static size_t home_of(const struct id_index *index, uint64_t id)
{
    return mix64(id) & (index->capacity - 1);
}

/* The slot that holds the id, or the free one where it would go. */
static struct index_slot *slot_for(const struct id_index *index, uint64_t id)
{
    size_t at = home_of(index, id);
    while (index->slots[at].taken && index->slots[at].id != id)
        at = (at + 1) & (index->capacity - 1);
    return &index->slots[at];
}

static void grow(struct id_index *index)
{
    const struct id_index old = *index;
    index->capacity = old.capacity ? 2 * old.capacity : 8;
    index->slots = huge_zeroed(index->capacity, sizeof *index->slots);
    for (size_t i = 0; i < old.capacity; i++)
        if (old.slots[i].taken)
            *slot_for(index, old.slots[i].id) = old.slots[i];
    free(old.slots);
}

uint32_t id_index_get(const struct id_index *index, uint64_t id)
{
    if (index->count == 0)
        return INDEX_NONE;
    const struct index_slot *slot = slot_for(index, id);
    return slot->taken ? slot->position : INDEX_NONE;
}

void id_index_prefetch(const struct id_index *index, uint64_t id)
{
    if (index->count > 0)
        __builtin_prefetch(&index->slots[home_of(index, id)]);
}

void id_index_put(struct id_index *index, uint64_t id, uint32_t position)
{
    if (2 * (index->count + 1) > index->capacity)
        grow(index);
    struct index_slot *slot = slot_for(index, id);
    index->count += !slot->taken;
    *slot = (struct index_slot){id, position, true};
}

void id_index_remove(struct id_index *index, uint64_t id)
{
    if (id_index_get(index, id) == INDEX_NONE)
        return;
    /* Pull back each later entry of the run that would be unreachable past the hole. */
    const size_t mask = index->capacity - 1;
    size_t hole = (size_t)(slot_for(index, id) - index->slots);
    for (size_t at = (hole + 1) & mask; index->slots[at].taken; at = (at + 1) & mask) {
        if (((at - home_of(index, index->slots[at].id)) & mask) >= ((at - hole) & mask)) {
            index->slots[hole] = index->slots[at];
            hole = at;
        }
    }
    index->slots[hole].taken = false;
    index->count--;
}

void id_index_free(struct id_index *index)
{
    free(index->slots);
    *index = (struct id_index){0};
}

/* Leaves in `hash` the key that the name has, or would get: names that collide count upwards. */
static uint32_t find_name(const struct name_index *index, const char *name, uint64_t *hash)
{
    *hash = 0xcbf29ce484222325U; /* FNV-1a */
    for (const char *c = name; *c; c++)
        *hash = (*hash ^ (unsigned char)*c) * 0x100000001b3U;
    for (;; ++*hash) {
        uint32_t position = id_index_get(&index->by_hash, *hash);
        if (position == INDEX_NONE || strcmp(index->names.items[position], name) == 0)
            return position;
    }
}

uint32_t name_index_get(const struct name_index *index, const char *name)
{
    uint64_t hash;
    return find_name(index, name, &hash);
}

uint32_t name_index_add(struct name_index *index, const char *name)
{
    uint64_t hash;
    uint32_t position = find_name(index, name, &hash);
    if (position == INDEX_NONE) {
        position = (uint32_t)index->names.count;
        vec_push(&index->names, name);
        id_index_put(&index->by_hash, hash, position);
    }
    return position;
}

void name_index_free(struct name_index *index)
{
    id_index_free(&index->by_hash);
    vec_free(&index->names);
}
