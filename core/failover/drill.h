/* Plays out one failure after another on the exposed tasks. */
#pragma once

#include "core/failover/exposure.h"
#include "core/failover/restart.h"

struct drill {
    const struct exposure *exposure;
    struct failover_budget *budget;
    position_list failed; /* domains */
    bool *is_down;        /* by domain */
    position_list plan;   /* after a safe drill_run, the sites that its tasks went to */
    uint64_t plan_count;
    enum failover_proof proof; /* after an unsafe one */
    /* Kept from run to run, to save allocating them. */
    position_list displaced;
    task_list tasks;
    VEC(struct snapshot *) survivors;
};

struct drill drill_begin(const struct exposure *exposure, struct failover_budget *budget);
void drill_end(struct drill *drill);

void drill_fail(struct drill *drill, uint32_t domain);
/* Brings back the last to fail, until this many are down. */
void drill_restore(struct drill *drill, size_t count);

/* Whether the tasks of the failed domains can restart. It may spend one part in `parts` of the
 * budget that is left. */
enum failover_verdict drill_run(struct drill *drill, uint64_t parts);
