/* How the charter and the adverts spread, with no centre.
 *
 * Every envelope names its sender's charter, so any message shows a member that it is behind, and
 * it asks that sender for news. A member with news tells a few long-lived neighbours: the next
 * node in key order, which joins all nodes in a ring, and random ones, which make the ring short.
 * At rest it greets one neighbour every few seconds, whatever the size of the pool. */
#pragma once

#include "proto/adverts.h"
#include "proto/driver.h"
#include "proto/limiter.h"

enum { NEIGHBOUR_COUNT = 3 };

struct neighbour {
    member_id id;
    uint32_t unanswered;
};

struct gossip {
    struct adverts adverts;
    uint64_t rumours_digest; /* a node's, for its greetings to carry */
    char *own_address;       /* NULL if it is the charter's */
    struct neighbour neighbours[NEIGHBOUR_COUNT];
    size_t turn;
    uint64_t greet_ms, pass_on_ms;
    VEC(member_id) to_pass_on; /* whose adverts */
    struct limiter questions, requests;
    struct id_index ended_positions; /* closures.c's own */
    VEC(uint64_t) ended_closings;
};

struct letter;

bool gossip_load(struct role *role, const struct role_setup *setup, struct error *error);
void gossip_free(struct gossip *gossip);

void gossip_start(struct role *role);
void gossip_tick(struct role *role);

/* Sees every message. True if it was gossip, and nobody else needs it. */
bool gossip_receive(struct role *role, const struct letter *letter);

/* Publishes this member's advert, if that differs from what the pool already knows. */
void gossip_advertise(struct role *role, wire_usage **usage, size_t usage_count);

/* The same for a node that has closed, or with NULL, opened. Either way it holds nothing. */
void gossip_advertise_closure(struct role *role, const wire_closure *closure);

/* Takes an encoded advert, as if it had come as news. Returns whose it claims to be. */
member_id gossip_take_advert(struct role *role, byte_span bytes);
