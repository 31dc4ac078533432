/* Work on the whole pool that can take seconds, and so has a thread and a copy of the pool. */
#pragma once

#include <jansson.h>

#include "host/dashboard/mirror.h"

enum inspection_kind { INSPECT_BOUND, INSPECT_FAILOVER };

struct inspection_result {
    int128 bound_micro;
    uint64_t demand_digest; /* while it is the same, so is the best cost, and a bound still holds */
    json_t *failover;       /* as in `status`; the caller's */
};

struct inspection;

struct inspection *inspection_begin(const struct mirror *mirror, enum inspection_kind kind);

/* If it has ended, this destroys it and is true. */
bool inspection_collect(struct inspection **handle, struct inspection_result *result);

/* One that is still running is left to end by itself. */
void inspection_destroy(struct inspection **handle);
