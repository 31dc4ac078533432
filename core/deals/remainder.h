/* The moves that are wanted although they mend no rule and save nothing. */
#pragma once

#include "core/deals/outline.h"

/* Adds a repair for each node that is still to be emptied, and then for each other task that is not
 * where it is wanted. Those that cannot be done are left out in silence. */
void schedule_remainder(struct outline *outline);
