#include "proto/draft.h"

#include "proto/codec.h"

enum { DEFAULT_REQUESTS_PER_SECOND = 100, DEFAULT_EVICTIONS_PER_SECOND = 100 };

/* A copy of an array of pointers, with room for one more. */
static void *lengthened(struct arena *arena, const void *pointers, size_t count)
{
    void *longer = arena_alloc(arena, count + 1, sizeof(void *));
    return count ? memcpy(longer, pointers, count * sizeof(void *)) : longer;
}

struct draft draft_found(const char *pool_name, const struct identity *founder,
                         const struct rules *rules, uint64_t nonce)
{
    struct draft draft = {.nonce = nonce};
    draft.terms = arena_alloc(&draft.arena, 1, sizeof *draft.terms);
    *draft.terms = *WIRE(charter, .format = CHARTER_FORMAT, .number = 1,
                         .name = arena_text(&draft.arena, pool_name),
                         .requests_per_second = DEFAULT_REQUESTS_PER_SECOND,
                         .evictions_per_second = DEFAULT_EVICTIONS_PER_SECOND);
    draft_set_rules(&draft, rules);
    draft.terms->horizon_micro = rules->horizon_micro;
    draft_add_member(&draft, WIRE__ROLE__ADMINISTRATOR, "admin", founder->key, founder->link_key);
    return draft;
}

struct draft draft_amend(const struct charter *charter)
{
    struct draft draft = {0};
    draft.terms = codec_copy(&draft.arena, &charter->terms->base);
    draft.terms->number++;
    for (size_t i = 0; i < draft.terms->n_members; i++)
        vec_push(&draft.members, draft.terms->members[i]);
    return draft;
}

void draft_set_rules(struct draft *draft, const struct rules *rules)
{
    draft->terms->rules = arena_text(&draft->arena, rules->name);
    draft->terms->weight = rules->weight;
    draft->terms->min_gain_ppb = rules->min_gain_ppb;
}

void draft_set_policy(struct draft *draft, const struct policy *policy)
{
    draft->terms->arrivals = arena_text(&draft->arena, policy->name);
    draft->terms->p_milli = policy->p_milli;
    draft->terms->token_timeout_ms = policy->token_timeout_ms;
}

void draft_add_resource(struct draft *draft, const char *name, int64_t scale_milli)
{
    wire_charter *terms = draft->terms;
    const wire_resource *resource =
        WIRE(resource, .name = (char *)name, .scale_milli = scale_milli);
    terms->resources = lengthened(&draft->arena, terms->resources, terms->n_resources);
    terms->resources[terms->n_resources++] = codec_copy(&draft->arena, &resource->base);
}

wire_member *draft_add_member(struct draft *draft, wire_role role, const char *name,
                              const uint8_t key[KEY_BYTES], const uint8_t link_key[KEY_BYTES])
{
    const wire_member *entry =
        WIRE(member, .role = role, .name = (char *)name, .key = {KEY_BYTES, (uint8_t *)key},
             .link_key = {KEY_BYTES, (uint8_t *)link_key});
    wire_member *member = codec_copy(&draft->arena, &entry->base);
    vec_push(&draft->members, member);
    draft->terms->members = draft->members.items;
    draft->terms->n_members = draft->members.count;
    return member;
}

wire_member *draft_member(const struct draft *draft, member_id id)
{
    VEC_EACH(member, &draft->members)
        if (member_id_of(*member) == id)
            return *member;
    return NULL;
}

static void renew_mandate(struct draft *draft, const struct identity *signer)
{
    wire_charter *terms = draft->terms;
    wire_mandate *mandate =
        WIRE(mandate, .keys = arena_alloc(&draft->arena, draft->members.count, sizeof(byte_span)));
    VEC_EACH(member, &draft->members)
        if ((*member)->role == WIRE__ROLE__ADMINISTRATOR && !(*member)->removed)
            mandate->keys[mandate->n_keys++] = (*member)->key;

    mandate->nonce = draft->nonce;
    if (terms->n_mandates) {
        const byte_span last_bytes = terms->mandates[terms->n_mandates - 1]->body;
        const wire_mandate *last = DECODE(&draft->arena, mandate, last_bytes);
        mandate->nonce = last ? last->nonce : 0;
        if (bytes_equal(last_bytes, codec_encode(&draft->arena, &mandate->base)))
            return;
    }
    terms->mandates = lengthened(&draft->arena, terms->mandates, terms->n_mandates);
    terms->mandates[terms->n_mandates++] = signed_make(&draft->arena, signer, &mandate->base);
}

struct charter *draft_sign(struct draft *draft, const struct identity *signer, struct error *error)
{
    renew_mandate(draft, signer);
    const wire_signed *sealed = signed_make(&draft->arena, signer, &draft->terms->base);
    struct charter *charter = charter_open(codec_encode(&draft->arena, &sealed->base), error);
    draft_free(draft);
    return charter;
}

void draft_free(struct draft *draft)
{
    vec_free(&draft->members);
    arena_free(&draft->arena);
    draft->terms = NULL;
}
