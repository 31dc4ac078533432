/* Runs the owner's `acquire` and `release` for power, by the terms of struct switch_order.
 *
 * Each run has a keeper: a process that holds the machine's lock, ends the hook at its time-out and
 * writes down how it went. It outlives the daemon, so after a restart a run is awaited, and neither
 * repeated nor overtaken. */
#pragma once

#include "host/member/config.h"

struct switchboard;

/* The config is borrowed. NULL if a program cannot be run, or the folder for its files be made. */
struct switchboard *switchboard_new(const struct config *config, struct error *error);
void switchboard_destroy(struct switchboard **handle);

void switchboard_order(struct switchboard *board, const struct switch_order *order,
                       const struct role *role);

/* Starts what it can, and reports what has ended. It never waits. `hear` may give new orders. */
void switchboard_tend(struct switchboard *board, void (*hear)(void *context, struct event event),
                      void *context);

/* When it is next to be tended. */
uint64_t switchboard_due_ms(const struct switchboard *board);
