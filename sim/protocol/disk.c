#include "sim/protocol/disk.h"

#include <assert.h>

#include "base/numbers.h"

static uint64_t slot_of(const struct record *record)
{
    return mix_pair(record->kind, record->key);
}

static void erase(struct disk *disk, const struct record *record)
{
    const uint32_t position = id_index_get(&disk->positions, slot_of(record));
    if (position == INDEX_NONE)
        return;
    assert(disk->records.items);
    struct record *stored = &disk->records.items[position];
    free(stored->value.data);
    *stored = disk->records.items[--disk->records.count];
    id_index_put(&disk->positions, slot_of(stored), position);
    id_index_remove(&disk->positions, slot_of(record));
}

void disk_apply(struct disk *disk, const record_list *write)
{
    VEC_EACH(record, write) {
        erase(disk, record);
        if (!record->value.data)
            continue;
        record_list *list = record->kind == RECORD_JOURNAL             ? &disk->journal
                            : (int)record->kind >= FIRST_ARCHIVED_KIND ? &disk->archive
                                                                       : &disk->records;
        if (list == &disk->records)
            id_index_put(&disk->positions, slot_of(record), (uint32_t)list->count);
        records_put_bytes(list, record->kind, record->key, record->value);
    }
}

byte_span disk_find(const struct disk *disk, enum record_kind kind, uint64_t least_key)
{
    const struct record *first = NULL;
    for (size_t i = 0; kind && i < disk->archive.count; i++) {
        const struct record *record = &disk->archive.items[i];
        if (record->kind == kind && record->key >= least_key &&
            (!first || record->key <= first->key))
            first = record;
    }
    return first ? first->value : (byte_span){0};
}

struct disk disk_copy(const struct disk *disk)
{
    struct disk copy = {0};
    disk_apply(&copy, &disk->records);
    return copy;
}

void disk_free(struct disk *disk)
{
    records_free(&disk->records);
    records_free(&disk->journal);
    records_free(&disk->archive);
    id_index_free(&disk->positions);
}
