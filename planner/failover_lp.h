/* Proof that a failure has no restart plan, where a search would take too long. */
#pragma once

#include "core/failover/restart.h"

/* A restart_refuter. Not to be called within glpk_guarded. */
bool failover_lp_refutes(const struct restart *restart, struct failover_budget *budget);
