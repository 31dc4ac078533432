/* MTHM, from "Heuristic algorithms for the multiple knapsack problem" (Martello and Toth), with
 * every task worth the same. Both take the tasks smallest first. */
#pragma once

#include "core/fits/shelf.h"

/* Fills each host in turn with the tasks that have none. */
void mthm_fill(struct shelf *shelf);

/* The three steps after that: rearrange, swap and fit, delete and fit. */
void mthm_improve(struct shelf *shelf);
