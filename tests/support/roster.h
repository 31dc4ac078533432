/* A small pool on paper, with the same keys in every run. The fuzzers use it too, so nothing here
 * depends on Criterion. */
#pragma once

#include "proto/draft.h"

enum seat {
    SEAT_ALPHA,
    SEAT_BETA,
    SEAT_GAMMA,
    SEAT_COORDINATOR,
    SEAT_SHOP,
    SEAT_LAB,
    SEAT_POWER, /* only on a draft that adds it */
    SEAT_ADMIN,
    SEAT_STRANGER, /* not on the roster */
    SEAT_COUNT
};

const struct identity *seat_identity(enum seat seat);
member_id seat_id(enum seat seat);
wire_role seat_role(enum seat seat);

/* The first charter, with the resources "cpu" and "memory" on a scale of 100. */
struct draft roster_draft(void);
struct charter *roster_charter(void);

/* An encoded charter or advert, for any signer and with no check. */
byte_span seat_seal(struct arena *arena, enum seat signer, const ProtobufCMessage *body);
