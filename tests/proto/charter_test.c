#include <criterion/criterion.h>

#include "base/rng.h"
#include "proto/codec.h"
#include "tests/support/roster.h"
#include "tests/support/seeds.h"

static struct arena arena;
static VEC(struct charter *) charters;
static struct error error;

static void tear_down(void)
{
    VEC_EACH(charter, &charters)
        charter_destroy(charter);
    vec_free(&charters);
    arena_free(&arena);
}

TestSuite(charter, .fini = tear_down, .timeout = 60);

static const struct charter *kept(struct charter *charter)
{
    vec_push(&charters, charter);
    return charter;
}

static const struct charter *signed_by(enum seat signer, struct draft *draft)
{
    return kept(draft_sign(draft, seat_identity(signer), &error));
}

static void expect_error(bool is_accepted, const char *why)
{
    cr_assert(!is_accepted && error.kind == ERROR_INPUT && strstr(error.message, why),
              "wanted \"%s\", got: %s", why, is_accepted ? "no refusal" : error.message);
}

static wire_member *entry(const struct draft *draft, enum seat seat)
{
    return draft_member(draft, seat_id(seat));
}

/* Makes a change to the draft `d` of a first charter. */
#define EXPECT_INVALID(change, why)                                                                \
    do {                                                                                           \
        struct draft d = roster_draft();                                                           \
        change;                                                                                    \
        expect_error(signed_by(SEAT_ADMIN, &d), why);                                              \
    } while (0)

Test(charter, refuses_each_term_that_is_out_of_bounds)
{
    EXPECT_INVALID(d.terms->format = 2, "has format 2, and this version reads 1");
    EXPECT_INVALID(d.terms->number = 0, "bad name or number");
    EXPECT_INVALID(d.terms->name = "two\nlines", "bad name or number");
    EXPECT_INVALID(d.terms->rules = "chess", "rules \"chess\" are unknown");
    EXPECT_INVALID(d.terms->weight = 9, "a weight or a minimum gain");
    EXPECT_INVALID(d.terms->min_gain_ppb = -1, "a weight or a minimum gain");
    EXPECT_INVALID(d.terms->min_gain_ppb = GAIN_WHOLE_PPB, "a weight or a minimum gain");
    EXPECT_INVALID(d.terms->requests_per_second = 0, "rate limit of zero");
    EXPECT_INVALID(d.terms->evictions_per_second = 0, "rate limit of zero");
    EXPECT_INVALID(d.terms->n_resources = 0, "1 to 16 resources");
    EXPECT_INVALID(while (d.terms->n_resources <= MAX_RESOURCES) draft_add_resource(&d, "r", 1),
                   "1 to 16 resources");
    EXPECT_INVALID(draft_add_resource(&d, "", 1), "bad name or scale");
    EXPECT_INVALID(draft_add_resource(&d, "gpu", -1), "bad name or scale");
    EXPECT_INVALID(draft_add_resource(&d, "gpu", MAX_QUANTITY_MILLI + 1), "bad name or scale");
    EXPECT_INVALID(draft_add_resource(&d, "cpu", 1), "names a resource twice");
    EXPECT_INVALID(d.terms->name = memset(arena_alloc(&arena, MAX_MESSAGE_BYTES, 1), 'x',
                                          MAX_MESSAGE_BYTES - 1),
                   "larger than the limit");
}

Test(charter, names_the_member_that_is_at_fault)
{
    wire_quota *one_resource = WIRE(quota, .n_demand_milli = 1, .demand_milli = (int64_t[]){1});
    wire_quota *negative = WIRE(quota, .n_demand_milli = 2, .demand_milli = (int64_t[]){1, -1});
    EXPECT_INVALID(entry(&d, SEAT_LAB)->key.len--, "\"lab\" has a malformed key");
    EXPECT_INVALID(entry(&d, SEAT_LAB)->link_key.len = 0, "\"lab\" has a malformed key");
    EXPECT_INVALID(memset(entry(&d, SEAT_LAB)->key.data, 0, 8), "\"lab\" has a malformed key");
    EXPECT_INVALID(entry(&d, SEAT_LAB)->role = 99, "\"lab\" has an unknown role");
    EXPECT_INVALID(entry(&d, SEAT_LAB)->name = "", "needs a name");
    EXPECT_INVALID(entry(&d, SEAT_LAB)->name = "shop", "\"shop\" has the name of another");
    EXPECT_INVALID(entry(&d, SEAT_LAB)->key = entry(&d, SEAT_BETA)->key, "the key of another");
    EXPECT_INVALID(entry(&d, SEAT_BETA)->address = "", "\"beta\" needs an address");
    EXPECT_INVALID(entry(&d, SEAT_BETA)->price_micro = -1, "\"beta\" has a price out of range");
    EXPECT_INVALID(entry(&d, SEAT_BETA)->price_micro = MAX_PRICE_MICRO + 1, "price out of range");
    EXPECT_INVALID(entry(&d, SEAT_LAB)->quota = one_resource, "wrong number of resources");
    EXPECT_INVALID(entry(&d, SEAT_LAB)->quota = negative, "\"lab\" has a quota out of range");
}

Test(charter, an_address_is_a_host_and_a_port_and_nothing_more)
{
    static const char *const good[] = {"a:1", "node-1.example:65535", "10.0.0.1:80", "[::1]:7460"};
    static const char *const bad[] = {"a",    ":1",   "a:",    "a:0",       "a:65536",
                                      "a:1x", "a:-1", "::1:1", "[]:1",      "a b:1",
                                      "@a:1", "*:1",  "a;b:1", "ipc://a:1", "[a/b]:1"};
    for (size_t i = 0; i < COUNT_OF(good); i++)
        cr_assert(address_is_valid(good[i]), "%s", good[i]);
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        cr_assert_not(address_is_valid(bad[i]), "%s", bad[i]);
}

Test(charter, a_removed_member_stays_on_the_roster_and_frees_its_name)
{
    struct draft draft = roster_draft();
    entry(&draft, SEAT_ALPHA)->removed = true;
    entry(&draft, SEAT_BETA)->name = "alpha";
    const struct charter *charter = signed_by(SEAT_ADMIN, &draft);
    cr_assert(charter && charter->nodes.count == 2);
    cr_assert(charter_member(charter, seat_id(SEAT_ALPHA)));
    cr_assert_null(charter_active(charter, seat_id(SEAT_ALPHA)));
    cr_assert_eq(member_id_of(charter_named(charter, WIRE__ROLE__NODE, "alpha")),
                 seat_id(SEAT_BETA));
}

Test(charter, no_byte_can_be_changed_or_cut_off)
{
    const byte_span bytes = bytes_copy(&arena, kept(roster_charter())->bytes);
    for (size_t i = 0; i < bytes.len; i++) {
        cr_assert_null(charter_open((byte_span){i, bytes.data}, &error), "cut at %zu", i);
        bytes.data[i] ^= 1 << i % 8;
        cr_assert_null(charter_open(bytes, &error), "changed at %zu", i);
        bytes.data[i] ^= 1 << i % 8;
    }
    cr_assert(kept(charter_open(bytes, &error)));
}

Test(charter, only_an_administrator_signs_one_or_appoints_another)
{
    const struct charter *first = kept(roster_charter());
    struct draft draft = draft_amend(first);
    expect_error(signed_by(SEAT_SHOP, &draft), "is not signed by one of its administrators");

    draft = draft_amend(first);
    entry(&draft, SEAT_SHOP)->role = WIRE__ROLE__ADMINISTRATOR;
    expect_error(signed_by(SEAT_SHOP, &draft), "changes its administrators without");

    draft = roster_draft();
    expect_error(charter_open(seat_seal(&arena, SEAT_ADMIN, &draft.terms->base), &error),
                 "is not signed by one of its administrators");
    draft_free(&draft);
    /* An administrator's signature on something else. */
    expect_error(charter_open(seat_seal(&arena, SEAT_ADMIN, &WIRE(advert)->base), &error),
                 "its signature does not hold");
}

/* Makes a change to the draft `d` that follows `current`. */
#define EXPECT_NO_SUCCESSOR(change, why)                                                           \
    do {                                                                                           \
        struct draft d = draft_amend(current);                                                     \
        change;                                                                                    \
        const struct charter *next = signed_by(SEAT_ADMIN, &d);                                    \
        cr_assert(next, "%s", error.message);                                                      \
        expect_error(charter_succeeds(next, current, &error), why);                                \
    } while (0)

Test(charter, a_successor_keeps_the_pool_its_resources_and_every_removal)
{
    struct draft draft = roster_draft();
    entry(&draft, SEAT_BETA)->removed = true;
    draft.terms->number = 5;
    const struct charter *current = signed_by(SEAT_ADMIN, &draft);
    EXPECT_NO_SUCCESSOR(d.terms->number = 5, "is not newer");
    EXPECT_NO_SUCCESSOR(d.terms->number = 4, "is not newer");
    EXPECT_NO_SUCCESSOR(d.terms->n_mandates = 0, "belongs to another pool");
    EXPECT_NO_SUCCESSOR(draft_add_resource(&d, "gpu", 1), "changes the pool's resources");
    EXPECT_NO_SUCCESSOR(d.terms->resources[1]->name = "disk", "changes the pool's resources");
    EXPECT_NO_SUCCESSOR(d.terms->n_members--, "drops, recasts or reinstates \"lab\"");
    EXPECT_NO_SUCCESSOR(entry(&d, SEAT_ALPHA)->role = WIRE__ROLE__TENANT, "\"alpha\"");
    EXPECT_NO_SUCCESSOR(entry(&d, SEAT_GAMMA)->key.data[KEY_BYTES - 1] ^= 1, "\"gamma\"");
    EXPECT_NO_SUCCESSOR(entry(&d, SEAT_BETA)->removed = false, "\"beta\"");

    draft = draft_amend(current);
    entry(&draft, SEAT_ALPHA)->price_micro *= 2;
    draft.terms->resources[0]->scale_milli *= 2;
    cr_assert(charter_succeeds(signed_by(SEAT_ADMIN, &draft), current, &error));
}

enum { REIGN_LENGTH = 8 };

/* A line of charters, in which each signer may appoint an heir, who then removes it. */
struct reign {
    const struct charter *charters[REIGN_LENGTH];
    struct identity signers[REIGN_LENGTH];
};

static void draw_reign(struct reign *reign, struct rng *rng)
{
    struct identity heir = reign->signers[0] = *seat_identity(SEAT_ADMIN);
    reign->charters[0] = kept(roster_charter());
    for (size_t i = 1; i < REIGN_LENGTH; i++) {
        struct draft draft = draft_amend(reign->charters[i - 1]);
        reign->signers[i] = heir;
        if (heir.id != reign->signers[i - 1].id) {
            draft_member(&draft, reign->signers[i - 1].id)->removed = true;
        } else if (rng_chance(rng, 0.6)) {
            heir = identity_from_seed((uint8_t[KEY_BYTES]){0, (uint8_t)i});
            draft_add_member(&draft, WIRE__ROLE__ADMINISTRATOR, arena_format(&arena, "heir-%zu", i),
                             heir.key, heir.link_key);
        }
        reign->charters[i] = kept(draft_sign(&draft, &reign->signers[i], &error));
        cr_assert(reign->charters[i], "%s", error.message);
    }
}

Test(charter, any_number_may_be_missed_and_a_removed_administrator_cannot_come_back)
{
    const struct seeds seeds = test_seeds(20);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct rng rng = rng_from_seed(seed);
        struct reign reign;
        draw_reign(&reign, &rng);
        for (size_t i = 0; i < REIGN_LENGTH; i++) {
            struct draft draft = draft_amend(reign.charters[i]);
            draft.terms->number = 1000;
            const struct charter *fork = kept(draft_sign(&draft, &reign.signers[i], &error));
            for (size_t j = 0; j < REIGN_LENGTH; j++) {
                const struct charter *held = reign.charters[j];
                cr_assert_eq(charter_succeeds(reign.charters[i], held, &error), i > j,
                             "%zu after %zu" REPLAY, i, j, seed);
                if (j > i && !charter_active(held, reign.signers[i].id))
                    expect_error(charter_succeeds(fork, held, &error), "present administrators");
            }
        }
    }
}
