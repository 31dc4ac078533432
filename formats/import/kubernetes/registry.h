/* The distinct rules, ports or claims of a cluster, each with those who have it. Replicas share
 * theirs, so there are few to keep and to work out. A zeroed one is empty. */
#pragma once

#include "formats/import/kubernetes/labels.h"

struct entry {
    const char *key;
    json_t *detail; /* owned, or NULL */
    member_list members;
};

struct registry {
    struct name_index keys;
    struct id_index by_address; /* of the detail, which spares writing out its key again */
    VEC(struct entry) entries;
    struct arena arena;
};

/* These add the entry if it is new. It stays where it is until the next is added. */
struct entry *registry_entry(struct registry *registry, const char *key);
/* Keyed by the detail, which it takes over. */
struct entry *registry_entry_for(struct registry *registry, json_t *detail);

/* Members join in order, so one that joins again is seen. */
void entry_join(struct entry *entry, uint32_t member);

void registry_free(struct registry *registry);
