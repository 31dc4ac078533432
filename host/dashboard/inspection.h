/* The failover level of a mirror. A proof can take seconds, so it has a thread and a copy of its
 * own. */
#pragma once

#include <jansson.h>

#include "host/dashboard/mirror.h"

struct inspection;

struct inspection *inspection_begin(const struct mirror *mirror);

/* NULL until it has ended. Then it is `failover` as in `status`, and the caller's. */
json_t *inspection_take_result(struct inspection *inspection);

/* One that is still running is left to end by itself. */
void inspection_destroy(struct inspection **handle);
