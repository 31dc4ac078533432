/* A charter being written. Change `terms` freely, with memory from `arena`, then sign it. */
#pragma once

#include "proto/charter.h"

struct draft {
    wire_charter *terms;
    uint64_t nonce;
    VEC(wire_member *) members;
    struct arena arena;
};

/* Number 1 of a new pool, with `founder` as its administrator. A real pool's nonce is random. */
struct draft draft_found(const char *pool_name, const struct identity *founder,
                         const struct rules *rules, uint64_t nonce);

/* The next number, with the same terms. */
struct draft draft_amend(const struct charter *charter);

/* With their weight and least gain. The horizon stays. */
void draft_set_rules(struct draft *draft, const struct rules *rules);

/* With its exponent and its time-out. */
void draft_set_policy(struct draft *draft, const struct policy *policy);

void draft_add_resource(struct draft *draft, const char *name, int64_t scale_milli);

/* The entry is the caller's to finish. `link_key` comes from an identity or key_to_link_key. */
wire_member *draft_add_member(struct draft *draft, wire_role role, const char *name,
                              const uint8_t key[KEY_BYTES], const uint8_t link_key[KEY_BYTES]);

/* NULL if the roster has no such member. */
wire_member *draft_member(const struct draft *draft, member_id id);

/* Frees the draft. If the administrators have changed, the signer passes the mandate on to them,
 * and must be one of them. NULL if the result would not be a valid charter. */
struct charter *draft_sign(struct draft *draft, const struct identity *signer, struct error *error);

void draft_free(struct draft *draft);
