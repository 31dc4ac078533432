/* A node's workloads, as its daemon sees them: the orders of proto/driver.h go in, and its events
 * come out. Supervisors do all that takes time, so no call waits, but for the last.
 *
 *     NAME.db.workloads/copies/ID/   dossier.h
 *     NAME.db.workloads/logs/        task_log.h */
#pragma once

#include "host/workload/task_log.h"
#include "proto/driver.h"

struct workloads;

/* NULL if this machine cannot do as the config asks. Finds what an earlier daemon left running. */
struct workloads *workloads_new(const struct driver_config *config, const char *database_path,
                                member_id node, struct error *error);
/* They all run on. */
void workloads_destroy(struct workloads **handle);

/* For each new role. Earlier orders lapse, and copies that the records do not hold are ended. */
void workloads_begin(struct workloads *workloads, const record_list *saved);

void workloads_order(struct workloads *workloads, const struct workload_order *order,
                     const struct charter *charter);

/* To be called when the descriptor is readable, or the time has come. `hear` may give orders. */
typedef void workload_listener(void *context, struct event event);
void workloads_tend(struct workloads *workloads, workload_listener *hear, void *context);
int workloads_fd(const struct workloads *workloads);
uint64_t workloads_due_ms(const struct workloads *workloads);

wire_logs *workloads_read_log(const struct workloads *workloads, member_id tenant,
                              const wire_ask_logs *ask, struct arena *arena);

/* For a node whose daemon is not running: stops all its workloads, and adds them to `count`. Its
 * services start again with the daemon, and its unfinished jobs count as lost. */
bool workloads_halt(const char *database_path, bool waits, size_t *count, struct error *error);
