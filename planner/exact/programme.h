/* Placement as an integer programme. It is a little looser than the truth, never tighter. */
#pragma once

#include <glpk.h>

#include "planner/exact/loads.h"
#include "planner/exact/search.h"
#include "planner/kinds.h"

/* The column of a node or a link that is paid for. */
struct purchase {
    int column;
    int64_t price_micro;
};

struct programme {
    const struct optimum_search *search;
    const struct cluster *cluster;
    struct kinds kinds;
    glp_prob *problem; /* glpk_guarded frees it */
    int *uses, *hosts; /* columns, or 0: for each node, and for each task on each node */
    struct loads loads;
    int first_load; /* the column of the first, or 0 if tasks are placed one by one */
    VEC(struct purchase) purchases;
    VEC(int) row_columns; /* of the row being built */
    VEC(double) row_values;
};

/* False if it would be too large. It is to be freed either way. */
bool programme_build(struct programme *programme, const struct optimum_search *search);
void programme_free(struct programme *programme);

/* From now on a solution must cost less than the search's best. */
void programme_demand_saving(struct programme *programme);

/* The solution that GLPK has found. */
void programme_read(const struct programme *programme, uint32_t *placement);

/* Rules out a placement that has been offered, and with it those that share its overloaded node or
 * pay for all that it does. */
void programme_cut_off(struct programme *programme, const uint32_t *placement);
