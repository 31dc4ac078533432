/* A restart plan for every failure that no other dominates.
 *
 * Every set of loaded domains is visited. Idle domains are not enumerated with them: a plan also
 * serves for every failure of idle domains that it does not use, so only those that it uses are
 * failed in turn. */
#pragma once

#include "core/failover/exposure.h"

/* A verdict, with the failure behind it unless it is safe. */
struct finding {
    enum failover_verdict verdict;
    enum failover_proof proof;
    position_list failed; /* domains */
    uint64_t plan_count;
};

void tour_failures(const struct exposure *exposure, struct finding *finding,
                   struct failover_budget *budget);
