/* An inventory as a live pool about to start: its members, their keys, configs and first records,
 * and the charter. No I/O, so that real processes and a simulated network start from the same.
 *
 * A task's id on the wire is its position in the inventory, plus one. The high half of
 * the id counts how often it has been cancelled and submitted again. */
#pragma once

#include "formats/inventory.h"
#include "host/member/config.h"
#include "proto/gentleness.h"

struct cast_member {
    const char *name;
    struct identity identity;
    struct config config; /* with no paths */
    record_list records;  /* all but the charter */
};

/* The members are the nodes in the inventory's order, the coordinator, an agent for each tenant in
 * the inventory's order, and the administrator. Those up to the coordinator listen. */
struct cast {
    const struct inventory *inventory; /* borrowed */
    struct charter *charter;
    struct cast_member *members;
    size_t node_count, coordinator, first_agent, administrator; /* a count, and positions */
    struct id_index positions;                                  /* by member id */
};

struct cast_terms {
    const struct rules *rules;
    struct agent_config agent;
    uint8_t secret[KEY_BYTES];      /* every key follows from it */
    const char *const *addresses;   /* of the members that listen */
    const wire_failover *failovers; /* of the tasks; NULL for `fenced` */
    bool limits_rates;              /* as any pool does */
    uint32_t failures;
    struct gentleness gentleness;
    const struct policy *policy; /* NULL for `alone` */
    bool starts_empty;           /* no task is wanted yet */
};

/* Refuses an inventory that is past a limit of a live pool. The cast is to be freed either way. */
bool cast_make(struct cast *cast, const struct inventory *inventory, const struct cast_terms *terms,
               struct error *error);

/* The first generation of the task at that position. It borrows from the inventory. */
wire_spec cast_spec(struct arena *arena, const struct inventory *inventory, size_t position);

/* The same for any task with the inventory's tags, but with no id, name or move cost yet. */
wire_spec cast_spec_of(struct arena *arena, const struct inventory *inventory,
                       const struct task *task);

/* `fault` ends a sentence that starts with the task. Returns false. */
bool cast_refuse_task(const struct inventory *inventory, size_t task, const char *fault,
                      struct error *error);

void cast_free(struct cast *cast);
