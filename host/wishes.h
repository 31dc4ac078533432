/* The specs that `submit` sends, from its options or from a tasks.csv. They live in the session. */
#pragma once

#include "formats/inventory.h"
#include "host/tenancy.h"

/* As typed; NULL if not given. */
struct wish {
    const char *tasks_path; /* in place of all below but the last two */
    const char *name, *demand, *apart, *needs;
    uint64_t count;
    bool pinned, is_job;
    wire_failover failover;
    int64_t move_cost_micro; /* for a task that names none; NO_MOVE_COST leaves it to the charter */
};

/* At least one, each valid and with a new id. */
bool wishes_read(struct session *session, const struct wish *wish, spec_list *specs,
                 struct error *error);
