/* Tasks on the wire: their limits, their tags, and their form in core/. */
#pragma once

#include "proto/charter.h"
#include "proto/work.h"

/* With these, the largest snapshot fits into a message. */
enum { MAX_TASK_TAGS = 16, MAX_NODE_LABELS = 256, MAX_NODE_TASKS = 4096 };

/* And with this, so does the longest list of retirements. */
enum { MAX_TENANT_TASKS = 100000 };

/* And with these, the longest request for advice, and the longest batch. */
enum { MAX_ADVISED_TASKS = 256, MAX_BATCH_TASKS = 256 };

/* A node whose driver runs commands has this label, and a task with `work` needs it. */
#define COMMANDS_LABEL "colloc/runs=commands"

/* What is wrong with it, as the end of a sentence that starts with the task; or NULL. */
const char *spec_fault(const wire_spec *spec, const struct charter *charter);
bool specs_are_valid(wire_spec *const *specs, size_t count, const struct charter *charter);
bool copy_is_valid(const wire_copy *copy, const struct charter *charter);

bool quantities_are_valid(const int64_t *milli, size_t count, const struct charter *charter);
/* The same, for any number of resources within the limit. */
bool amounts_are_valid(const int64_t *milli, size_t count);

uint64_t label_tag(const char *label);

/* A copy of a valid spec, with its tags. A group is the tenant's own unless the charter lists it
 * as shared. After the spec's own tags come a group for its port, which all tenants share, and
 * COMMANDS_LABEL. The spec is borrowed. */
wire_copy *copy_make(struct arena *arena, uint64_t id, member_id tenant, const wire_spec *spec,
                     const struct charter *charter);

/* What the copy shows in a snapshot to a node. It borrows from the copy. */
wire_resident copy_resident(const wire_copy *copy);

/* A valid spec as a node would see it. Its tags are in the arena. */
struct task spec_task(struct arena *arena, member_id tenant, const wire_spec *spec,
                      const struct charter *charter);

/* Borrows the resident's tags. */
struct task resident_task(const wire_resident *resident, const struct charter *charter);
