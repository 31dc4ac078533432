/* One domain dominates another if losing it is no easier: its exposed tasks cover the other's one
 * for one, and its room admits all that the other's does. A failure that takes the lesser and
 * spares the greater then needs no plan of its own, as the plan for the reverse serves. */
#pragma once

#include "core/failover/exposure.h"

struct standing {
    uint32_t superior; /* an earlier domain of its list that dominates it, or NO_DOMAIN */
    bool is_outranked; /* by as many as may fail, so one of those always survives it */
};

/* By domain; to be freed. A budget that runs out leaves fewer of them dominated. */
struct standing *dominance_rank(const struct exposure *exposure, struct failover_budget *budget);
