#include "proto/adverts.h"

#include "proto/codec.h"
#include "proto/spec.h"

enum { MAX_ADVERT_BYTES = 512 * 1024 };

const struct advert *adverts_of(const struct adverts *adverts, member_id member)
{
    const uint32_t position = id_index_get(&adverts->positions, member);
    return position == INDEX_NONE ? NULL : &adverts->all.items[position];
}

static uint64_t digest_part(const struct advert *advert)
{
    return mix_pair(advert->member, advert->body->sequence);
}

static bool body_is_valid(const wire_advert *body, const struct charter *charter)
{
    for (size_t i = 0; i < body->n_usage; i++)
        if (!quantities_are_valid(body->usage[i]->demand_milli, body->usage[i]->n_demand_milli,
                                  charter))
            return false;
    return !*body->address || address_is_valid(body->address);
}

/* By its role, which no later charter can change: a stored advert must stay good. */
static bool may_advertise(const wire_member *member, const wire_advert *body)
{
    return member->role == WIRE__ROLE__NODE ||
           (member_role_listens(member->role) && body->n_usage == 0 && !body->closure);
}

/* The signature is checked last, as most adverts arrive more than once. */
static enum advert_news examine(const struct adverts *adverts, const struct charter *charter,
                                struct advert *advert)
{
    const wire_signed *sealed = DECODE(&advert->arena, signed, advert->bytes);
    if (!sealed || sealed->signer.len != KEY_BYTES)
        return ADVERT_FORGED;
    advert->member = key_id(sealed->signer.data);
    advert->body = DECODE(&advert->arena, advert, sealed->body);
    if (!advert->body || !body_is_valid(advert->body, charter))
        return ADVERT_FORGED;

    const wire_member *member = charter_active(charter, advert->member);
    const struct advert *known = adverts_of(adverts, advert->member);
    if (!member || (known && known->body->sequence >= advert->body->sequence))
        return ADVERT_NO_NEWS;
    if (!may_advertise(member, advert->body) || !bytes_equal(member->key, sealed->signer) ||
        !signed_open(&advert->arena, sealed, &wire__advert__descriptor))
        return ADVERT_FORGED;
    return strcmp(advert->body->address, known ? known->body->address : "") == 0 &&
                   advert_closing(advert) == advert_closing(known)
               ? ADVERT_NEW
               : ADVERT_NEW_WHEREABOUTS;
}

static void keep(struct adverts *adverts, struct advert advert)
{
    struct advert *known = (struct advert *)adverts_of(adverts, advert.member);
    adverts->digest += digest_part(&advert);
    if (known) {
        adverts->digest -= digest_part(known);
        arena_free(&known->arena);
        *known = advert;
    } else {
        id_index_put(&adverts->positions, advert.member, (uint32_t)adverts->all.count);
        vec_push(&adverts->all, advert);
    }
}

enum advert_news adverts_offer(struct adverts *adverts, const struct charter *charter,
                               byte_span bytes, member_id *member)
{
    if (bytes.len > MAX_ADVERT_BYTES)
        return ADVERT_FORGED;
    struct advert advert = {0};
    advert.bytes = bytes_copy(&advert.arena, bytes);
    const enum advert_news news = examine(adverts, charter, &advert);
    *member = advert.member;
    if (news == ADVERT_NEW || news == ADVERT_NEW_WHEREABOUTS)
        keep(adverts, advert);
    else
        arena_free(&advert.arena);
    return news;
}

void adverts_prune(struct adverts *adverts, const struct charter *charter)
{
    struct adverts kept = {0};
    VEC_EACH(advert, &adverts->all) {
        if (charter_active(charter, advert->member)) {
            keep(&kept, *advert);
            advert->arena = (struct arena){0};
        }
    }
    adverts_free(adverts);
    *adverts = kept;
}

void adverts_free(struct adverts *adverts)
{
    VEC_EACH(advert, &adverts->all)
        arena_free(&advert->arena);
    vec_free(&adverts->all);
    id_index_free(&adverts->positions);
}
