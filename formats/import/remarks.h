/* Names, listed under the reason that they share. A zeroed one is empty. */
#pragma once

#include <jansson.h>

#include "base/arena.h"
#include "base/index.h"
#include "base/vec.h"

struct remarks {
    struct name_index reasons;
    VEC(json_t *) names; /* an array for each reason */
    struct arena arena;
};

/* The name may be NULL. */
void remarks_add(struct remarks *remarks, const char *name, const char *reason);

/* An array of objects with `reason`, `count` and `names`. */
json_t *remarks_describe(const struct remarks *remarks);

void remarks_free(struct remarks *remarks);
