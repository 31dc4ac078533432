/* Which tasks must stay for now. Snapshots say so, and the node's version rises when that changes.
 * So agents need no clock: they hear of it as of any other change, and look again. */
#include "resource/state.h"

/* The calendar may jump, and nothing says so. */
enum { LONGEST_SLEEP_MS = 60 * 1000 };

/* True if a snapshot would differ. */
static bool review(struct node *node)
{
    const struct role *role = &node->role;
    bool has_changed = false;
    node->stays.changes_unix_ms = UINT64_MAX;
    node->stays.reviewed_unix_ms = role->unix_ms;
    VEC_EACH(slot, &node->holdings) {
        struct holding *holding = *slot;
        const struct leeway before = holding->leeway;
        copy_forget_future((wire_copy *)holding->copy, role->unix_ms);
        holding->leeway = copy_leeway(holding->copy, role->charter->terms, role->unix_ms);
        has_changed |= holding->leeway.must_stay != before.must_stay ||
                       holding->leeway.moves_left != before.moves_left;
        node->stays.changes_unix_ms =
            MIN(node->stays.changes_unix_ms, holding->leeway.changes_unix_ms);
    }
    return has_changed;
}

void stays_follow_clock(struct node *node)
{
    struct role *role = &node->role;
    struct stays *stays = &node->stays;
    const bool is_due =
        role->unix_ms >= stays->changes_unix_ms || role->unix_ms < stays->reviewed_unix_ms;
    /* A deal's leader has judged the node as it was locked, so time waits for the lock. */
    if (stays->version != node->version)
        review(node);
    else if (is_due && !node->lock.leader && review(node))
        node_changed(node);
    stays->version = node->version;
    if (stays->changes_unix_ms != UINT64_MAX && stays->changes_unix_ms > role->unix_ms)
        role_wake_at(role,
                     role->now_ms + MIN(stays->changes_unix_ms - role->unix_ms, LONGEST_SLEEP_MS));
}

bool stays_allow_step(struct node *node, const struct holding *holding, uint32_t kind)
{
    const wire_charter *terms = node->role.charter->terms;
    const bool is_allowed =
        kind == STEP_DRAIN ||
        (!terms->paused && !copy_leeway(holding->copy, terms, node->role.unix_ms).must_stay);
    node->role.counters[COUNTER_REFUSED_MOVES] += !is_allowed;
    return is_allowed;
}
