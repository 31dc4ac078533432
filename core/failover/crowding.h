/* The sufficient bound: which tasks cannot be crowded out, whatever fails and wherever the others
 * restart. It extends Theorem 5 of "High Availability for VM Placement and a Stochastic Model for
 * Multiple Knapsack" (Shen et al.) to several resources and to placement rules; docs/failover.md
 * has the proof.
 *
 * Such a task can restart last. So it is set aside, which leaves less to crowd the others, and the
 * test is repeated. The cluster is safe exactly if it is safe for the tasks that remain. */
#pragma once

#include "core/failover/budget.h"
#include "core/failover/census.h"

/* The units that remain, as rising positions in the census. With none, the cluster is safe. */
position_list crowding_sift(const struct census *census, uint32_t failures,
                            struct failover_budget *budget);
