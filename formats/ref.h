/* A task's `ref`: its platform's id for it, and flags. */
#pragma once

#include "formats/inventory.h"

/* Texts last as long as the arena and the inventory. */
struct ref {
    const char *kind; /* `qemu` of `qemu/101`; "" if the task has no ref */
    const char *id;   /* what follows the first slash, or NULL */
    const char *name; /* on its platform: from `name=`, or else the task's own */
    bool is_stopped, has_local_disks, is_drbd, has_emptydir, is_unmanaged;
    const char *unknown_word; /* the last that is none of these flags, or NULL */
};

struct ref ref_of(const struct inventory *inventory, size_t task, struct arena *arena);

static inline bool ref_is(const struct ref *ref, const char *kind)
{
    return strcmp(ref->kind, kind) == 0;
}

/* What tells it from every other task of its platform: its kind and id, or else its name. */
const char *ref_identity(const struct ref *ref, struct arena *arena);
