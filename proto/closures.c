#include "proto/closures.h"

#include "proto/codec.h"

bool closure_is_under(const wire_closure *closure, const struct charter *charter)
{
    return closure->charter_number < charter->terms->number ||
           closure->charter_digest == charter->digest;
}

const wire_closure *closure_of(const struct role *role, member_id node)
{
    const struct advert *advert = adverts_of(&role->gossip.adverts, node);
    const wire_closure *closure = advert ? advert->body->closure : NULL;
    const bool counts = closure && closure->closing > closure_ended(role, node) &&
                        closure_is_under(closure, role->charter);
    return counts ? closure : NULL;
}

uint64_t closures_digest(const struct role *role)
{
    uint64_t digest = 0;
    VEC_EACH(advert, &role->gossip.adverts.all)
        if (closure_of(role, advert->member))
            digest += mix64(advert->member);
    return digest;
}

uint64_t closure_ended(const struct role *role, member_id node)
{
    const uint32_t position = id_index_get(&role->gossip.ended_positions, node);
    return position == INDEX_NONE ? 0 : role->gossip.ended_closings.items[position];
}

static void remember_end(struct gossip *gossip, member_id node, uint64_t closing)
{
    const uint32_t position = id_index_get(&gossip->ended_positions, node);
    if (position != INDEX_NONE) {
        gossip->ended_closings.items[position] = closing;
        return;
    }
    id_index_put(&gossip->ended_positions, node, (uint32_t)gossip->ended_closings.count);
    vec_push(&gossip->ended_closings, closing);
}

void closure_end(struct role *role, member_id node, uint64_t closing)
{
    if (closing <= closure_ended(role, node))
        return;
    remember_end(&role->gossip, node, closing);
    role_save(role, RECORD_CLOSURE_END, node, &WIRE(welcome, .closing = closing)->base);
}

bool closure_restore_end(struct role *role, const struct record *record)
{
    const wire_welcome *end = DECODE(&role->scratch, welcome, record->value);
    if (end)
        remember_end(&role->gossip, record->key, end->closing);
    return end;
}

uint64_t closure_receipt(member_id tenant, uint64_t version)
{
    return mix_pair(tenant, version);
}

bool closure_has_receipt(const wire_closure *closure, member_id tenant, uint64_t version)
{
    for (size_t i = 0; i < closure->n_receipts; i++)
        if (closure->receipts[i] == closure_receipt(tenant, version))
            return true;
    return false;
}

wire_snapshot *listing_snapshot(struct arena *arena, const struct charter *charter, member_id node)
{
    const wire_member *member = charter_member(charter, node);
    const wire_listing *listing = member->listing;
    const size_t count = charter->scales.resource_count;
    const wire_snapshot *snapshot = WIRE(
        snapshot, .price_micro = member->price_micro, .n_capacity_milli = count,
        .capacity_milli =
            listing ? listing->capacity_milli : arena_alloc(arena, count, sizeof(int64_t)),
        .n_labels = listing ? listing->n_labels : 0, .labels = listing ? listing->labels : NULL);
    return arena_copy(arena, snapshot, sizeof *snapshot);
}

static uint64_t labels_digest(const uint64_t *labels, size_t count)
{
    uint64_t digest = 0;
    for (size_t i = 0; i < count; i++)
        digest += mix64(labels[i]);
    return digest;
}

bool listing_matches(const wire_listing *listing, const wire_snapshot *snapshot)
{
    return listing->n_capacity_milli == snapshot->n_capacity_milli &&
           memcmp(listing->capacity_milli, snapshot->capacity_milli,
                  listing->n_capacity_milli * sizeof(int64_t)) == 0 &&
           labels_digest(listing->labels, listing->n_labels) ==
               labels_digest(snapshot->labels, snapshot->n_labels);
}
