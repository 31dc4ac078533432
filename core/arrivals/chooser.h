/* A policy at work: told what each node looks like, it names a host for each arrival. Its view may
 * be stale, since the host admits or refuses on its own state.
 *
 * On the host, with `type` from chooser_type:
 *
 *     a task joins    snapshot_add, tally_add, chooser_see
 *     a task leaves   snapshot_remove, tally_remove, chooser_see; then if it has ended, rather than
 *                     moved, and chooser_wants_token: tally_keep_token, chooser_see
 *     time passes     if tally_expire: chooser_see
 *
 * Departures from the paper. Ties go to the tightest fit. A token never travels: it is kept only if
 * GSS would put it back where it was, and otherwise the next arrival takes the better place. Its
 * time-out is fixed. Once nodes are in over 256 different states, or 4,096 for best fit, a sample
 * of them is searched. */
#pragma once

#include "base/rng.h"
#include "core/arrivals/policy.h"
#include "core/arrivals/tally.h"
#include "core/weight.h"

/* Copies its arguments. After a change to either, make a new one. */
struct chooser *chooser_new(const struct policy *policy, const struct scales *scales,
                            uint64_t seed);
void chooser_destroy(struct chooser **chooser);

uint32_t chooser_type(const struct chooser *chooser, const struct task *task);

/* This node now looks like this. Nodes are positions in the caller's own table, and their order is
 * first fit's. Types are below TYPE_COUNT, and each is listed once. The snapshot is
 * borrowed, and must stay where it is until the node is next seen or is forgotten. */
void chooser_see(struct chooser *chooser, uint32_t node, const struct look *look);
void chooser_forget(struct chooser *chooser, uint32_t node);

/* Nodes that have refused, or are not to be asked. */
struct excluded {
    const uint32_t *nodes;
    size_t count;
};

/* A node whose snapshot admits the task. NO_NODE means that there is none: neither tokens nor
 * sampling make a task wait. The view is left as it was. */
uint32_t chooser_choose(struct chooser *chooser, const struct task *task, struct excluded excluded);

/* Whether the node, as seen since the task left it, should keep a token in its place. */
bool chooser_wants_token(struct chooser *chooser, uint32_t node, const struct task *task);

/* How many configurations are stored. */
size_t chooser_configuration_count(const struct chooser *chooser);
