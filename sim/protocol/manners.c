#include "sim/protocol/manners.h"

#include <inttypes.h>

#include "core/deal.h"
#include "proto/codec.h"
#include "sim/protocol/books.h"

enum { DAY_MS = 86400000 };

struct traveller {
    member_id node;     /* zero between a decision and its commit */
    uint64_t passed_ms; /* on that node's calendar when it came; zero if it began there */
    uint64_t moves;
    bool is_ending;
    /* Of the last decision. */
    member_id target;
    uint64_t reservation;
    bool is_for_gain;
};

static struct traveller *traveller_of(const struct manners *manners, uint64_t copy)
{
    const uint32_t position = id_index_get(&manners->positions, copy);
    return position == INDEX_NONE ? NULL : &manners->travellers.items[position];
}

static uint32_t true_ms(struct moment moment)
{
    return (uint32_t)(moment.true_us / 1000);
}

static void note_charter(struct manners *manners, member_id node, struct moment moment)
{
    const wire_charter *terms = audit_terms(manners->audit, node);
    if (!terms->paused)
        id_index_remove(&manners->paused_ms, node);
    else if (id_index_get(&manners->paused_ms, node) == INDEX_NONE)
        id_index_put(&manners->paused_ms, node, true_ms(moment));
    for (size_t i = 0; i < terms->n_members; i++)
        if (terms->members[i]->draining)
            id_index_put(&manners->drained, member_id_of(terms->members[i]), 0);
}

static void note_held(struct manners *manners, member_id node, const wire_held *held,
                      struct moment moment)
{
    const uint64_t copy = held->copy->id;
    struct traveller *known = traveller_of(manners, copy);
    const uint64_t passed_ms = moment.unix_ms ? moment.passed_ms : 0;
    if (!known) {
        id_index_put(&manners->positions, copy, (uint32_t)manners->travellers.count);
        vec_push(&manners->travellers, (struct traveller){node, passed_ms});
    } else if (known->node != node) {
        known->node = node;
        known->passed_ms = passed_ms;
        known->moves++;
    }
    traveller_of(manners, copy)->is_ending = held->is_ending;
}

static bool is_sure_to_be_asked(const struct manners *manners, const struct known_node *node)
{
    return !node->is_lost && id_index_get(&manners->drained, node->id) == INDEX_NONE;
}

/* The reservation of a copy that is stopped for gain. */
static bool is_under_way(const struct manners *manners, const struct claim *claim)
{
    const struct traveller *traveller = traveller_of(manners, claim->copy->id);
    return claim->reservation && traveller && !traveller->node && traveller->is_for_gain &&
           traveller->target == claim->node->id && traveller->reservation == claim->reservation &&
           is_sure_to_be_asked(manners, claim->node);
}

static bool has_just_moved(const struct manners *manners, const struct claim *claim,
                           uint64_t gap_ms)
{
    const struct traveller *traveller = traveller_of(manners, claim->copy->id);
    return !claim->reservation && traveller->is_for_gain && !traveller->is_ending &&
           is_sure_to_be_asked(manners, claim->node) &&
           id_index_get(&manners->passed_ms, claim->node->id) < traveller->passed_ms + gap_ms;
}

static void check_moves_alone(struct manners *manners, const struct claim *mover, uint64_t gap_ms)
{
    const wire_copy *copy = mover->copy;
    VEC_EACH(node, &manners->checker->nodes)
        VEC_EACH(other, &(*node)->claims)
            if (*other != mover && (*other)->copy->tenant == copy->tenant &&
                strcmp((*other)->copy->spec->service, copy->spec->service) == 0 &&
                (is_under_way(manners, *other) || has_just_moved(manners, *other, gap_ms)))
                checker_fail(manners->checker, "the replica %s moves too soon after %s",
                             copy->spec->name, (*other)->copy->spec->name);
}

static void check_gainful(struct manners *manners, const struct known_node *source,
                          const wire_gift *gift, struct moment moment)
{
    const wire_charter *terms = audit_terms(manners->audit, source->id);
    const struct traveller *traveller = traveller_of(manners, gift->copy);
    const uint64_t stayed_ms = moment.passed_ms - traveller->passed_ms;
    if (traveller->passed_ms && stayed_ms < terms->min_stay_ms)
        checker_fail(manners->checker, "%s gave a task away after %" PRIu64 " ms", source->name,
                     stayed_ms);
    /* Moves are counted for good, so this holds only on the first day. */
    if (terms->moves_per_day && traveller->moves >= terms->moves_per_day &&
        moment.passed_ms < DAY_MS)
        checker_fail(manners->checker, "%s gave away a task that has had its %" PRIu64 " moves",
                     source->name, traveller->moves);
    const uint32_t reserved_ms =
        id_index_get(&manners->reserved_ms, mix_pair(gift->target, gift->reservation));
    if (reserved_ms != INDEX_NONE && id_index_get(&manners->paused_ms, source->id) < reserved_ms)
        checker_fail(manners->checker, "%s began a move for gain while paused", source->name);
    VEC_EACH(claim, &books_node(manners->checker, gift->target)->claims)
        if (terms->replica_gap_ms && (*claim)->copy->id == gift->copy &&
            *(*claim)->copy->spec->service && is_under_way(manners, *claim))
            check_moves_alone(manners, *claim, terms->replica_gap_ms);
}

static void note_decision(struct manners *manners, const struct known_node *source,
                          const record_list *write, const wire_gift *gift, struct moment moment)
{
    struct arena arena = {0};
    struct traveller *traveller = traveller_of(manners, gift->copy);
    traveller->node = 0;
    traveller->target = gift->target;
    traveller->reservation = gift->reservation;
    VEC_EACH(record, write)
        if (record->kind == RECORD_JOURNAL && record->value.data)
            traveller->is_for_gain =
                DECODE(&arena, journal_entry, record->value)->kind != STEP_DRAIN;
    if (traveller->is_for_gain)
        check_gainful(manners, source, gift, moment);
    arena_free(&arena);
}

void manners_stepped(struct manners *manners, member_id member, struct moment moment)
{
    id_index_put(&manners->passed_ms, member, (uint32_t)MIN(moment.passed_ms, INDEX_NONE - 1));
}

void manners_written(struct manners *manners, member_id member, const record_list *write,
                     struct moment moment)
{
    const struct known_node *node = books_node(manners->checker, member);
    if (!node || node->is_lost)
        return;
    struct arena arena = {0};
    VEC_EACH(record, write) {
        if (!record->value.data)
            continue;
        if (record->kind == RECORD_CHARTER)
            note_charter(manners, member, moment);
        else if (record->kind == RECORD_HELD)
            note_held(manners, member, DECODE(&arena, held, record->value), moment);
        else if (record->kind == RECORD_RESERVATION)
            id_index_put(&manners->reserved_ms, mix_pair(member, record->key), true_ms(moment));
        else if (record->kind == RECORD_GIFT)
            note_decision(manners, node, write, DECODE(&arena, gift, record->value), moment);
    }
    arena_free(&arena);
}

void manners_free(struct manners *manners)
{
    vec_free(&manners->travellers);
    id_index_free(&manners->positions);
    id_index_free(&manners->reserved_ms);
    id_index_free(&manners->paused_ms);
    id_index_free(&manners->passed_ms);
    id_index_free(&manners->drained);
}
