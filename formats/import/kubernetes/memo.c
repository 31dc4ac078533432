#include "formats/import/kubernetes/memo.h"

#include <string.h>

#include "base/alloc.h"
#include "base/numbers.h"

enum { SLOT_COUNT = 1024, MAX_KEPT_BYTES = 8192 };

struct memo_slot {
    char *text;
    size_t size_bytes;
    json_t *value;
};

static uint64_t hash_of(const char *text, size_t size_bytes)
{
    uint64_t hash = 0;
    for (size_t at = 0; at < size_bytes; at += sizeof hash) {
        uint64_t word = 0;
        memcpy(&word, text + at, MIN(sizeof word, size_bytes - at));
        hash = mix64(hash ^ word);
    }
    return hash;
}

static void forget(struct memo_slot *slot)
{
    free(slot->text);
    json_decref(slot->value);
}

json_t *memo_parse(struct memo *memo, const char *text, size_t size_bytes, json_error_t *fault)
{
    if (!memo->slots)
        memo->slots = alloc_zeroed(SLOT_COUNT, sizeof *memo->slots);
    struct memo_slot *slot = &memo->slots[hash_of(text, size_bytes) % SLOT_COUNT];
    if (slot->value && slot->size_bytes == size_bytes && memcmp(slot->text, text, size_bytes) == 0)
        return json_incref(slot->value);
    json_t *value = json_loadb(text, size_bytes, JSON_DECODE_ANY, fault);
    if (value && size_bytes <= MAX_KEPT_BYTES) {
        forget(slot);
        *slot = (struct memo_slot){alloc_copy(text, size_bytes), size_bytes, json_incref(value)};
    }
    return value;
}

void memo_free(struct memo *memo)
{
    for (size_t i = 0; memo->slots && i < SLOT_COUNT; i++)
        forget(&memo->slots[i]);
    free(memo->slots);
}
