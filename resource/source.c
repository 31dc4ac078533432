/* A handover, from the side that owns the task. One write decides it: until then the task is
 * this node's, whatever it has said, and from then on it is the target's. */
#include "base/text.h"
#include "resource/state.h"

static void tell_leader(struct node *node, uint32_t index, wire_progress progress)
{
    SEND(&node->role, peer_of(node->lock.leader), step_status, .deal = node->lock.deal,
         .index = index, .progress = progress);
}

static void ask_for_room(struct node *node)
{
    const struct attempt *attempt = &node->attempt;
    SEND(&node->role, peer_of(attempt->target), reserve, .leader = node->lock.leader,
         .deal = node->lock.deal, .stamp = attempt->stamp, .attempt = attempt->number,
         .copy = (wire_copy *)holding_find(node, attempt->copy)->copy);
}

static void begin_attempt(struct node *node, const wire_run_step *step)
{
    const struct holding *holding = holding_find(node, step->copy);
    if (!holding || holding->standing != HOLDING_OWNED || holding->task.pinned ||
        step->target == node->role.identity.id || !stays_allow_step(node, holding, step->kind)) {
        tell_leader(node, step->index, WIRE__PROGRESS__FAILED);
        return;
    }
    node->attempt = (struct attempt){.number = node_next_serial(node),
                                     .copy = step->copy,
                                     .stamp = step->stamp,
                                     .target = step->target,
                                     .index = step->index,
                                     .kind = step->kind,
                                     .began_ms = node->role.now_ms};
    retry_begin(&node->role, &node->attempt.retry);
    ask_for_room(node);
}

void source_run_step(struct node *node, const struct letter *letter)
{
    const wire_run_step *step = letter->envelope->run_step;
    if (!lock_confirm(node, letter->from.id, step->deal)) {
        SEND(&node->role, letter->from, step_status, .deal = step->deal, .index = step->index,
             .progress = WIRE__PROGRESS__FAILED);
    } else if (step->index < node->lock.next_step) {
        if (node->gifts.count == 0)
            tell_leader(node, step->index, WIRE__PROGRESS__DONE);
    } else if (!node->attempt.number) {
        begin_attempt(node, step);
    } else if (node->attempt.reservation || node->attempt.has_yielded) {
        tell_leader(node, step->index, WIRE__PROGRESS__STOPPING);
    }
}

/* If its workload is stopping, node.c starts it again once it has stopped. */
void source_abandon(struct node *node)
{
    const struct attempt attempt = node->attempt;
    node->attempt = (struct attempt){0};
    node_count(node, COUNTER_ATTEMPTS_ABANDONED);
    if (attempt.reservation)
        SEND(&node->role, peer_of(attempt.target), abandon, .attempt = attempt.number,
             .reservation = attempt.reservation);
    tell_leader(node, attempt.index, WIRE__PROGRESS__FAILED);
}

/* Gives the room back. Under a new number, no answer to this try counts for the next. */
void source_try_later(struct node *node, uint64_t wait_ms)
{
    struct attempt *attempt = &node->attempt;
    SEND(&node->role, peer_of(attempt->target), abandon, .attempt = attempt->number,
         .reservation = attempt->reservation);
    attempt->number = node_next_serial(node);
    attempt->reservation = 0;
    attempt->has_yielded = true;
    attempt->retry = (struct retry){.due_ms = node->role.now_ms + wait_ms};
    role_wake_at(&node->role, attempt->retry.due_ms);
}

/* The last moment at which calling the move off costs the task nothing. */
void source_leave(struct node *node)
{
    struct attempt *attempt = &node->attempt;
    attempt->is_leaving = stays_allow_step(node, holding_find(node, attempt->copy), attempt->kind);
    if (attempt->is_leaving)
        holding_stop(node, holding_find(node, attempt->copy));
    else
        source_abandon(node);
}

static struct gift *find_gift(const struct node *node, member_id target, uint64_t attempt,
                              uint64_t reservation)
{
    VEC_EACH(gift, &node->gifts)
        if (gift->target == target && gift->attempt == attempt && gift->reservation == reservation)
            return gift;
    return NULL;
}

static void send_commit(struct node *node, const struct gift *gift)
{
    SEND(&node->role, peer_of(gift->target), commit, .attempt = gift->attempt,
         .reservation = gift->reservation);
}

/* The first answer to Reserve, or a waiting target's question. */
void source_reserved(struct node *node, const struct letter *letter)
{
    const wire_reserved *reserved = letter->envelope->reserved;
    struct attempt *attempt = &node->attempt;
    const bool is_current = attempt->number && attempt->number == reserved->attempt &&
                            attempt->target == letter->from.id;
    if (is_current && !attempt->reservation) {
        attempt->reservation = reserved->reservation;
        if (attempt->reservation)
            turns_ask(node);
        else
            source_abandon(node);
        return;
    }
    if (!reserved->reservation || (is_current && attempt->reservation == reserved->reservation))
        return;
    const struct gift *gift =
        find_gift(node, letter->from.id, reserved->attempt, reserved->reservation);
    if (gift)
        send_commit(node, gift);
    else /* and it never will be decided, as no attempt is bound to that reservation */
        SEND(&node->role, letter->from, abandon, .attempt = reserved->attempt,
             .reservation = reserved->reservation);
}

static void decide(struct node *node, struct holding *holding)
{
    struct role *role = &node->role;
    const struct attempt attempt = node->attempt;
    node->attempt = (struct attempt){0};
    node->lock.next_step = attempt.index + 1;
    node->tally.migrations++;
    node->tally.moves += attempt.index == 0;

    const wire_gift *record = WIRE(gift, .target = attempt.target,
                                   .reservation = attempt.reservation, .copy = attempt.copy);
    role_save(role, RECORD_HELD, attempt.copy, NULL);
    role_save(role, RECORD_GIFT, attempt.number, &record->base);
    node_journal(node, holding->copy,
                 WIRE(journal_entry, .stamp = attempt.stamp, .leader = node->lock.leader,
                      .index = attempt.index, .kind = attempt.kind, .from = role->identity.id,
                      .to = attempt.target));
    NOTE(role, "handed %s to %s", text_quoted(holding->copy->spec->name).text,
         role_name_of(role, attempt.target));
    holding_drop(node, holding);
    node_changed(node);
    node_count(node, COUNTER_HANDOVERS);
    role->counters[COUNTER_DRAIN_HANDOVERS] += attempt.kind == STEP_DRAIN;
    role->counters[COUNTER_MOVES] += attempt.index == 0;

    vec_push(&node->gifts, (struct gift){attempt.number, attempt.reservation, attempt.target});
    retry_begin(role, &vec_last(&node->gifts)->retry);
    send_commit(node, vec_last(&node->gifts));
}

/* True if the task was stopped in order to leave, and now has. */
bool source_stopped(struct node *node, struct holding *holding)
{
    if (!node->attempt.is_leaving || node->attempt.copy != holding->copy->id)
        return false;
    decide(node, holding);
    return true;
}

/* If a crash brings the gift back, its Commit matches nothing, and is acknowledged again. */
static void forget_gift(struct node *node, struct gift *gift)
{
    role_save_lazily(&node->role, RECORD_GIFT, gift->attempt, NULL);
    vec_remove(&node->gifts, gift);
}

void source_committed(struct node *node, const struct letter *letter)
{
    const wire_committed *committed = letter->envelope->committed;
    struct gift *gift =
        find_gift(node, letter->from.id, committed->attempt, committed->reservation);
    if (!gift)
        return;
    forget_gift(node, gift);
    if (node->lock.next_step && node->gifts.count == 0)
        tell_leader(node, node->lock.next_step - 1, WIRE__PROGRESS__DONE);
}

void source_tick(struct node *node)
{
    struct role *role = &node->role;
    struct attempt *attempt = &node->attempt;
    if (attempt->number && !charter_active(role->charter, attempt->target))
        source_abandon(node);
    if (attempt->number && !attempt->reservation && retry_is_due(role, &attempt->retry))
        ask_for_room(node);

    for (size_t i = node->gifts.count; i-- > 0;) {
        struct gift *gift = &node->gifts.items[i];
        if (!charter_active(role->charter, gift->target)) {
            node_count(node, COUNTER_GIFTS_FENCED);
            forget_gift(node, gift);
        } else if (retry_is_due(role, &gift->retry)) {
            node_count(node, COUNTER_COMMITS_REPEATED);
            send_commit(node, gift);
        }
    }
}
