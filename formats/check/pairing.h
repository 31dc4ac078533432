/* Which task of a fresh inventory is which of an older one. */
#pragma once

#include "formats/ref.h"

struct pairing {
    uint32_t *fresh_of; /* for each old task; NO_TASK if it is gone */
    bool *is_known;     /* for each fresh task; false if it is new */
    bool *is_pod;       /* for each old task */
    const struct ref *old_refs, *fresh_refs;
    size_t gone_count, new_count, recreated_count;
};

/* By the id in `ref`, and then by name. Of the pods that are left, a new one stands for one that is
 * gone if a controller would have given them their names from the same stem. `ends` has the node
 * that each old task was to end on. */
struct pairing pairing_of(const struct inventory *old, const uint32_t *ends,
                          const struct inventory *fresh, struct arena *arena);
