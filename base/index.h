/* Hash tables from an id or a name to a position in the caller's own array. A zeroed one is
 * empty. */
#pragma once

#include <stddef.h>
#include <stdint.h>

#define INDEX_NONE UINT32_MAX

struct id_index {
    struct index_slot *slots;
    size_t count, capacity;
};

uint32_t id_index_get(const struct id_index *index, uint64_t id);
/* Starts to load what a look-up will read, so that several can wait for memory together. */
void id_index_prefetch(const struct id_index *index, uint64_t id);
void id_index_put(struct id_index *index, uint64_t id, uint32_t position);
void id_index_remove(struct id_index *index, uint64_t id);
void id_index_free(struct id_index *index);

/* Numbers distinct names in the order in which they come. The names are borrowed. */
struct name_index {
    struct id_index by_hash;
    struct {
        const char **items;
        size_t count, capacity;
    } names;
};

uint32_t name_index_get(const struct name_index *index, const char *name);
/* The number that the name has, or else the next one. */
uint32_t name_index_add(struct name_index *index, const char *name);
void name_index_free(struct name_index *index);
