/* The charter: a pool's resources, rules and roster, numbered, and signed by an administrator. */
#pragma once

#include "base/error.h"
#include "base/index.h"
#include "core/arrivals/policy.h"
#include "core/rules.h"
#include "proto/keys.h"

enum { CHARTER_FORMAT = 1, MAX_SETUP_MS = 24 * 3600 * 1000 };

/* A charter that has been checked. Read it; never change it. */
struct charter {
    byte_span bytes; /* as stored and sent */
    const wire_charter *terms;
    uint64_t digest; /* tells apart two charters of one number */
    uint64_t pool;   /* the same in all charters of one pool */
    struct rules rules;
    struct policy policy;
    struct scales scales;
    VEC(member_id) nodes; /* those not fenced, in rising order */
    size_t fenced_count;
    /* The first node that is not drained, and not listed if there is such a one; zero if no reserve
     * is kept. */
    member_id warden;
    member_id power; /* the last that was accepted; zero if there is none */
    struct id_index positions;
    size_t sharers; /* beside the one that opened it */
    struct arena arena;
};

/* Checks the signatures and the terms. That shows only that it is consistent: trust a first
 * charter for where it came from, and later ones through charter_succeeds. */
struct charter *charter_open(byte_span bytes, struct error *error);
/* Within one thread. It is freed once each holder has destroyed it. */
struct charter *charter_share(struct charter *charter);
void charter_destroy(struct charter **handle);

/* May `next` replace `current`? It must be of the same pool and resources, have a higher number,
 * descend from the same administrators, and take back no fence or revocation. */
bool charter_succeeds(const struct charter *next, const struct charter *current,
                      struct error *error);

/* NULL if the roster has no such member. */
const wire_member *charter_member(const struct charter *charter, member_id id);
/* The same, but NULL too once it is fenced or revoked. */
const wire_member *charter_active(const struct charter *charter, member_id id);
const wire_member *charter_named(const struct charter *charter, wire_role role, const char *name);

/* Do nodes say where new tasks go? An agent that only spreads them needs no advice. */
static inline bool charter_wants_advice(const struct charter *charter)
{
    return !charter->policy.spreads;
}

member_id member_id_of(const wire_member *member);
const char *member_role_name(wire_role role);

static inline bool member_role_listens(wire_role role)
{
    return role == WIRE__ROLE__NODE || role == WIRE__ROLE__COORDINATOR || role == WIRE__ROLE__POWER;
}

static inline bool money_is_valid(int64_t micro)
{
    return micro >= 0 && micro <= MAX_PRICE_MICRO;
}

/* HOST:PORT, with an IPv6 address in brackets. */
bool address_is_valid(const char *address);
