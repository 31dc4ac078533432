#include "tests/support/roster.h"

#include <assert.h>

#include "proto/codec.h"

static const struct {
    const char *name;
    wire_role role;
} seats[SEAT_COUNT] = {
    {"alpha", WIRE__ROLE__NODE},      {"beta", WIRE__ROLE__NODE},
    {"gamma", WIRE__ROLE__NODE},      {"coordinator", WIRE__ROLE__COORDINATOR},
    {"shop", WIRE__ROLE__TENANT},     {"lab", WIRE__ROLE__TENANT},
    {"power", WIRE__ROLE__POWER},     {"admin", WIRE__ROLE__ADMINISTRATOR},
    {"stranger", WIRE__ROLE__TENANT},
};

const struct identity *seat_identity(enum seat seat)
{
    static struct identity identities[SEAT_COUNT];
    if (!identities[seat].id)
        identities[seat] = identity_from_seed((uint8_t[KEY_BYTES]){(uint8_t)seat});
    return &identities[seat];
}

member_id seat_id(enum seat seat)
{
    return seat_identity(seat)->id;
}

wire_role seat_role(enum seat seat)
{
    return seats[seat].role;
}

struct draft roster_draft(void)
{
    struct draft draft = draft_found("test", seat_identity(SEAT_ADMIN), rules_named("game"), 1);
    draft_add_resource(&draft, "cpu", 100000);
    draft_add_resource(&draft, "memory", 100000);
    for (enum seat seat = SEAT_ALPHA; seat < SEAT_POWER; seat++) {
        const struct identity *identity = seat_identity(seat);
        wire_member *member = draft_add_member(&draft, seats[seat].role, seats[seat].name,
                                               identity->key, identity->link_key);
        if (seat <= SEAT_COORDINATOR)
            member->address = arena_format(&draft.arena, "127.0.0.1:%d", 7460 + seat);
        if (seat <= SEAT_GAMMA)
            member->price_micro = 1000000;
    }
    return draft;
}

struct charter *roster_charter(void)
{
    struct error error;
    struct draft draft = roster_draft();
    struct charter *charter = draft_sign(&draft, seat_identity(SEAT_ADMIN), &error);
    assert(charter);
    return charter;
}

byte_span seat_seal(struct arena *arena, enum seat signer, const ProtobufCMessage *body)
{
    return codec_encode(arena, &signed_make(arena, seat_identity(signer), body)->base);
}
