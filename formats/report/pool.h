/* What the reports of a plan and of a game share. */
#pragma once

#include "formats/result_read.h"

/* Adds `resources`, `tenants`, `nodes`, `moves` and `moves_left_out`. They refer to tenants and
 * nodes by position, and the rows that are many are lists, to keep a large page small:
 *
 *   a node  {name, price, state, zone, capacity: [amount...], before, after, emptied_by}
 *   a load  {tasks, uses: [[tenant, amount...]...]}, for `before` and `after`
 *   a move  [deal, kind, task's name, tenant, from or null, to] */
void report_add_pool(json_t *report, const struct result *result);
