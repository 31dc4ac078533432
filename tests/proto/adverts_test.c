#include <criterion/criterion.h>

#include "base/rng.h"
#include "proto/adverts.h"
#include "proto/codec.h"
#include "tests/support/roster.h"
#include "tests/support/seeds.h"

static struct arena arena;
static struct charter *charter;
static struct adverts adverts, others;

static void set_up(void)
{
    struct error error;
    struct draft draft = roster_draft();
    draft_member(&draft, seat_id(SEAT_SHOP))->address = "shop:1";
    charter = draft_sign(&draft, seat_identity(SEAT_ADMIN), &error);
}

static void tear_down(void)
{
    adverts_free(&adverts);
    adverts_free(&others);
    charter_destroy(&charter);
    arena_free(&arena);
}

TestSuite(adverts, .init = set_up, .fini = tear_down, .timeout = 60);

static enum advert_news offer_bytes(struct adverts *set, byte_span bytes)
{
    member_id member;
    return adverts_offer(set, charter, bytes, &member);
}

#define OFFER(set, signer, ...)                                                                    \
    offer_bytes(set, seat_seal(&arena, signer, &WIRE(advert, __VA_ARGS__)->base))

Test(adverts, keeps_the_newest_and_says_when_the_address_changes)
{
    cr_assert_eq(OFFER(&adverts, SEAT_ALPHA, .sequence = 2), ADVERT_NEW);
    cr_assert_eq(OFFER(&adverts, SEAT_ALPHA, .sequence = 2, .address = "a:1"), ADVERT_NO_NEWS);
    cr_assert_eq(OFFER(&adverts, SEAT_ALPHA, .sequence = 3, .address = "a:1"),
                 ADVERT_NEW_WHEREABOUTS);
    cr_assert_eq(OFFER(&adverts, SEAT_ALPHA, .sequence = 4, .address = "a:1"), ADVERT_NEW);
    cr_assert_eq(OFFER(&adverts, SEAT_ALPHA, .sequence = 1), ADVERT_NO_NEWS);
    cr_assert_str_eq(adverts_of(&adverts, seat_id(SEAT_ALPHA))->body->address, "a:1");
}

Test(adverts, keeps_none_that_is_out_of_bounds_or_from_the_wrong_member)
{
    wire_usage *sound = WIRE(usage, .n_demand_milli = 2, .demand_milli = (int64_t[]){1, 1});
    wire_usage *negative = WIRE(usage, .n_demand_milli = 2, .demand_milli = (int64_t[]){1, -1});
    wire_usage *too_long = WIRE(usage, .n_demand_milli = 17, .demand_milli = (int64_t[17]){0});
    cr_assert_eq(OFFER(&adverts, SEAT_ALPHA, .address = "no port"), ADVERT_FORGED);
    cr_assert_eq(OFFER(&adverts, SEAT_ALPHA, .n_usage = 1, .usage = &negative), ADVERT_FORGED);
    cr_assert_eq(OFFER(&adverts, SEAT_ALPHA, .n_usage = 1, .usage = &too_long), ADVERT_FORGED);
    cr_assert_eq(OFFER(&adverts, SEAT_COORDINATOR, .n_usage = 1, .usage = &sound), ADVERT_FORGED);
    cr_assert_eq(OFFER(&adverts, SEAT_SHOP, .address = "a:1"), ADVERT_FORGED);
    /* It may be in a charter that is yet to come. */
    cr_assert_eq(OFFER(&adverts, SEAT_STRANGER, .sequence = 1), ADVERT_NO_NEWS);
    cr_assert_eq(adverts.all.count, 0);
    cr_assert_eq(OFFER(&adverts, SEAT_ALPHA, .n_usage = 1, .usage = &sound), ADVERT_NEW);
}

Test(adverts, no_byte_can_be_changed)
{
    const byte_span bytes =
        seat_seal(&arena, SEAT_ALPHA, &WIRE(advert, .sequence = 1, .address = "a:1")->base);
    for (size_t i = 0; i < bytes.len; i++) {
        bytes.data[i] ^= 1 << i % 8;
        offer_bytes(&adverts, bytes);
        cr_assert_eq(adverts.all.count, 0, "byte %zu", i);
        bytes.data[i] ^= 1 << i % 8;
    }
    cr_assert_eq(offer_bytes(&adverts, bytes), ADVERT_NEW_WHEREABOUTS);
}

Test(adverts, the_digest_follows_the_set_and_not_the_order)
{
    byte_span all[9];
    for (size_t i = 0; i < COUNT_OF(all); i++) {
        all[i] = seat_seal(&arena, i % 3, &WIRE(advert, .sequence = 1 + i / 3)->base);
        const uint64_t before = adverts.digest;
        offer_bytes(&adverts, all[i]);
        cr_assert_neq(adverts.digest, before);
    }
    const struct seeds seeds = test_seeds(50);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct rng rng = rng_from_seed(seed);
        struct adverts shuffled = {0};
        rng_shuffle(&rng, all, COUNT_OF(all), sizeof *all);
        for (size_t i = 0; i < COUNT_OF(all); i++)
            offer_bytes(&shuffled, all[i]);
        cr_assert_eq(shuffled.digest, adverts.digest, "they differ" REPLAY, seed);
        adverts_free(&shuffled);
    }
}

Test(adverts, a_fence_drops_one_for_good)
{
    OFFER(&adverts, SEAT_ALPHA, .sequence = 1);
    OFFER(&adverts, SEAT_BETA, .sequence = 1);
    OFFER(&others, SEAT_BETA, .sequence = 1);
    struct error error;
    struct draft draft = draft_amend(charter);
    draft_member(&draft, seat_id(SEAT_ALPHA))->removed = true;
    charter_destroy(&charter);
    charter = draft_sign(&draft, seat_identity(SEAT_ADMIN), &error);
    adverts_prune(&adverts, charter);
    cr_assert_eq(OFFER(&adverts, SEAT_ALPHA, .sequence = 2), ADVERT_NO_NEWS);
    cr_assert(!adverts_of(&adverts, seat_id(SEAT_ALPHA)) && adverts.digest == others.digest);
    cr_assert(adverts_of(&adverts, seat_id(SEAT_BETA)));
}
