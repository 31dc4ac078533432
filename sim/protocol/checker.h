/* Holds a simulated pool to the protocol's promises.
 *
 * It shares no logic with the roles, and never looks inside one. It sees only what reaches the
 * disks and which workloads run, and states every rule afresh from those. Nothing else can break a
 * promise, so to check at each of these is to check after every event. */
#pragma once

#include "proto/records.h"
#include "resource/node.h"

struct checker;

/* A group is one tenant's own unless it is listed as shared. The list is borrowed. */
struct checker *checker_new(char *const *shared_groups, size_t shared_group_count);
void checker_destroy(struct checker **checker);

/* The name and the labels are borrowed. */
void checker_add_node(struct checker *checker, member_id id, const char *name,
                      const struct node_config *config);

void checker_written(struct checker *checker, member_id member, const record_list *write);
void checker_workload(struct checker *checker, member_id id, uint64_t copy, bool is_running);
void checker_powered_off(struct checker *checker, member_id id);

/* For copies with `work`: the command has begun afresh, or a job is over. */
void checker_run_began(struct checker *checker, member_id id, const wire_copy *copy);
void checker_job_ended(struct checker *checker, member_id id, uint64_t copy,
                       const wire_run_end *end);

/* Its tasks may be lost with it. Nothing that it writes or runs from now on counts. */
void checker_node_lost(struct checker *checker, member_id id);

/* For a node that is up and well, with no start or stop under way: it runs all that it holds. */
void checker_expect_running(struct checker *checker, member_id id);

/* For a pool that has come to rest: no handover is left, and every wanted task runs exactly once,
 * unless it fits nowhere, or it was lost and is never to restart. */
void checker_expect_rest(struct checker *checker);

/* What the tenant's agent has stored of the task. */
enum wish { WISH_NONE, WISH_WANTED, WISH_CANCELLED };
enum wish checker_wish(const struct checker *checker, member_id tenant, uint64_t task);

bool checker_has_result(const struct checker *checker, member_id tenant, uint64_t task);
/* A task with `work` that the tenant still wants; zero if there is none. */
uint64_t checker_any_workload(const struct checker *checker, member_id tenant);
/* Do that many replicas run, all with that command? */
bool checker_service_is(const struct checker *checker, member_id tenant, const char *service,
                        byte_span command, size_t count);

/* The node that holds the task; zero if none does. */
member_id checker_home(const struct checker *checker, member_id tenant, uint64_t task);

__attribute__((format(printf, 2, 3))) void checker_fail(struct checker *checker, const char *format,
                                                        ...);

/* The first broken promise; NULL if there is none. */
const char *checker_violation(const struct checker *checker);
