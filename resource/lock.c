/* A lock keeps a node as its deal's leader saw it, so that a judged deal is still a good one when
 * it runs. No promise depends on it: a lock that lapses only breaks a deal. */
#include "resource/state.h"

static bool is_held_for(const struct lock *lock, member_id leader, uint64_t deal)
{
    return lock->leader == leader && lock->deal == deal && leader != 0;
}

/* Is the lock held for this deal? If so, that deal has just shown a sign of life. */
bool lock_confirm(struct node *node, member_id leader, uint64_t deal)
{
    if (!is_held_for(&node->lock, leader, deal))
        return false;
    node->lock.heard_ms = node->role.now_ms;
    retry_begin(&node->role, &node->lock.retry);
    return true;
}

/* If a crash brings the lock back, nothing has been written since, so it is as good as it was. */
static void release(struct node *node)
{
    if (node->attempt.number)
        source_abandon(node);
    node->lock = (struct lock){0};
    node_save_state_lazily(node);
}

/* A task that only passes through counts too, as it may be another tenant's. */
static bool allows_evictions(struct node *node, const wire_lock *request)
{
    uint64_t evictions = 0;
    for (size_t i = 0; i < request->n_leaving; i++) {
        const struct holding *holding = holding_find(node, request->leaving[i]);
        evictions += !holding || holding->copy->tenant != request->proposer;
    }
    return evictions == 0 ||
           limiter_allows(&node->evictions, request->proposer, node->role.now_ms,
                          node->role.charter->terms->evictions_per_second, evictions);
}

static wire_refusal take(struct node *node, const struct letter *letter)
{
    const wire_lock *request = letter->envelope->lock;
    if (!node->role.has_started)
        return WIRE__REFUSAL__DISK;
    if (node->door.is_closed)
        return WIRE__REFUSAL__STALE;
    if (lock_confirm(node, letter->from.id, request->deal))
        return WIRE__REFUSAL__NONE;
    if (letter->envelope->charter_digest != node->role.charter->digest)
        return WIRE__REFUSAL__CHARTER;
    if (request->version != node->version)
        return WIRE__REFUSAL__STALE;
    if (node->lock.leader || node_is_unsettled(node))
        return WIRE__REFUSAL__BUSY;
    if (!allows_evictions(node, request)) {
        node_count(node, COUNTER_REFUSED_RATE);
        return WIRE__REFUSAL__RATE;
    }
    node->lock = (struct lock){.leader = letter->from.id, .deal = request->deal};
    lock_confirm(node, letter->from.id, request->deal);
    return WIRE__REFUSAL__NONE;
}

void lock_request(struct node *node, const struct letter *letter)
{
    const wire_refusal refusal = take(node, letter);
    SEND(&node->role, letter->from, locked, .deal = letter->envelope->lock->deal,
         .refusal = refusal, .stamp = node->stamp,
         .snapshot = refusal ? NULL : node_snapshot(node, letter->from.id, WIRE__ROLE__NODE));
}

void lock_deal_status(struct node *node, const struct letter *letter)
{
    const wire_deal_status *status = letter->envelope->deal_status;
    if (!is_held_for(&node->lock, letter->from.id, status->deal))
        return;
    if (status->is_live) {
        node->lock.heard_ms = node->role.now_ms;
        return;
    }
    node->role.counters[COUNTER_LOCKS_DISOWNED] += node->lock.has_asked;
    release(node);
}

void lock_tick(struct node *node)
{
    struct role *role = &node->role;
    struct lock *lock = &node->lock;
    if (!lock->leader)
        return;
    if (!charter_active(role->charter, lock->leader) ||
        role_is_time(role, lock->heard_ms + PATIENCE_MS)) {
        node_count(node, COUNTER_LOCKS_LAPSED);
        NOTE(role, "dropped the lock of %s, which does not answer",
             role_name_of(role, lock->leader));
        release(node);
    } else if (retry_is_due(role, &lock->retry)) {
        lock->has_asked = true;
        SEND(role, peer_of(lock->leader), ask_deal, .deal = lock->deal);
    }
}
