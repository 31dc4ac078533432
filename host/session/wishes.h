/* The specs that `submit` sends, from what was typed or from a tasks.csv. They live in the session,
 * and each is valid and has a new id. */
#pragma once

#include "formats/inventory.h"
#include "host/session/tenancy.h"

/* One task, or several copies of it. Texts are as typed; NULL if not given. */
struct wish {
    const char *name, *demand, *apart, *needs;
    uint64_t count;
    bool pinned, is_parallel;
    wire_failover failover;
    int64_t move_cost_micro; /* NO_MOVE_COST leaves it to the charter */
    const wire_work *work;   /* NULL for a reservation */
    uint32_t settle_ms;
    uint64_t duration_ms;
};

bool wishes_add(struct session *session, const struct wish *wish, spec_list *specs,
                struct error *error);

/* Adds at least one. `usual` gives the failover, and the move cost of rows that have none. */
bool wishes_read_csv(struct session *session, const char *path, const struct wish *usual,
                     spec_list *specs, struct error *error);
