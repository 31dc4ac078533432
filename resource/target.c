/* A handover, from the side that takes the task. A reservation never expires: only its source, a
 * fence or a retirement ends it. */
#include "base/text.h"
#include "resource/state.h"

static void send_reserved(struct node *node, const struct holding *holding)
{
    SEND(&node->role, peer_of(holding->reservation.source), reserved,
         .attempt = holding->reservation.attempt, .reservation = holding->reservation.number);
}

static bool may_reserve(struct node *node, const wire_reserve *request)
{
    return lock_confirm(node, request->leader, request->deal) &&
           !endings_bar(node, request->copy->tenant, request->copy->spec) &&
           holdings_admit(node, request->copy) == WIRE__REFUSAL__NONE;
}

static void reserve(struct node *node, member_id source, const wire_reserve *request)
{
    struct holding *holding = holding_add(node, request->copy);
    holding->standing = HOLDING_RESERVED;
    holding->reservation.source = source;
    holding->reservation.attempt = request->attempt;
    holding->reservation.number = node_next_serial(node);

    const wire_reservation *record =
        WIRE(reservation, .source = source, .attempt = request->attempt, .copy = request->copy);
    role_save(&node->role, RECORD_RESERVATION, holding->reservation.number, &record->base);
    node_raise_stamp(node, request->stamp);
    node_changed(node);
    retry_begin(&node->role, &holding->reservation.retry);
    send_reserved(node, holding);
}

void target_reserve(struct node *node, const struct letter *letter)
{
    const wire_reserve *request = letter->envelope->reserve;
    if (!copy_is_valid(request->copy, node->role.charter)) {
        node_count(node, COUNTER_REFUSED_MALFORMED);
        return;
    }
    const struct holding *known = holding_find(node, request->copy->id);
    /* A repeat; or else an older attempt, which its source abandons on hearing of it. */
    if (known && known->standing == HOLDING_RESERVED)
        send_reserved(node, known);
    else if (!known && may_reserve(node, request))
        reserve(node, letter->from.id, request);
    else
        SEND(&node->role, letter->from, reserved, .attempt = request->attempt);
}

static struct holding *find_reservation(const struct node *node, member_id source, uint64_t attempt,
                                        uint64_t number)
{
    VEC_EACH(slot, &node->holdings) {
        struct holding *holding = *slot;
        if (holding->standing == HOLDING_RESERVED && holding->reservation.source == source &&
            holding->reservation.attempt == attempt && holding->reservation.number == number)
            return holding;
    }
    return NULL;
}

void target_commit(struct node *node, const struct letter *letter)
{
    struct role *role = &node->role;
    const wire_commit *commit = letter->envelope->commit;
    struct holding *holding =
        find_reservation(node, letter->from.id, commit->attempt, commit->reservation);
    if (holding) {
        holding->standing = HOLDING_OWNED;
        copy_note_move(&holding->arena, (wire_copy *)holding->copy, role->charter->terms,
                       role->unix_ms);
        role_save(role, RECORD_RESERVATION, holding->reservation.number, NULL);
        holding_save(node, holding);
        holding_start(node, holding);
        node_changed(node);
        NOTE(role, "took %s from %s", text_quoted(holding->copy->spec->name).text,
             role_name_of(role, letter->from.id));
    } else {
        node_count(node, COUNTER_COMMITS_UNMATCHED);
    }
    SEND(role, letter->from, committed, .attempt = commit->attempt,
         .reservation = commit->reservation);
}

void target_release(struct node *node, struct holding *holding, enum counter cause)
{
    role_save(&node->role, RECORD_RESERVATION, holding->reservation.number, NULL);
    holding_drop(node, holding);
    node_changed(node);
    node_count(node, cause);
}

void target_abandon(struct node *node, const struct letter *letter)
{
    const wire_abandon *abandon = letter->envelope->abandon;
    struct holding *holding =
        find_reservation(node, letter->from.id, abandon->attempt, abandon->reservation);
    if (holding)
        target_release(node, holding, COUNTER_RESERVATIONS_ABANDONED);
}

void target_tick(struct node *node)
{
    for (size_t i = node->holdings.count; i-- > 0;) {
        struct holding *holding = node->holdings.items[i];
        if (holding->standing != HOLDING_RESERVED)
            continue;
        const wire_member *source = charter_member(node->role.charter, holding->reservation.source);
        if (source && source->removed) {
            target_release(node, holding, COUNTER_RESERVATIONS_FENCED);
        } else if (retry_is_due(&node->role, &holding->reservation.retry)) {
            node_count(node, COUNTER_RESERVATIONS_ASKED_AFTER);
            send_reserved(node, holding);
        }
    }
}
