/* The last resort of optimum_find: asking GLPK for ever cheaper placements. */
#pragma once

#include "planner/exact/search.h"

/* Improves the best placement. True if it proves that there is no cheaper one. */
bool optimum_mip_solve(struct optimum_search *search);
