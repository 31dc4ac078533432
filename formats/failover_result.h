/* A failover answer in names. docs/failover.md lists the fields. */
#pragma once

#include <jansson.h>

#include "core/failover/failover.h"
#include "formats/inventory.h"

/* Adds the answer to an object. The ids of the question's nodes and tasks are the inventory's. */
void failover_describe(json_t *object, const struct inventory *inventory,
                       const struct failover_question *question,
                       const struct failover_answer *answer);

/* The pinned tasks of all the question's nodes, each with its node. */
json_t *failover_list_pinned(const struct inventory *inventory,
                             const struct failover_question *question);
