/* A policy for arrivals is a value. Nothing tests its name.
 *
 * gss, gss-m and greedy are from Stolyar and Zhong, "A large-scale service system with packing
 * constraints: minimizing the number of occupied servers". A node's configuration is its kind of
 * machine and how many tasks of each type it holds. An arrival takes one node from a configuration
 * to the next, and goes where that adds least to
 *
 *     price * (weight(nodes in the next configuration) - weight(nodes in this one)). */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The weight of a configuration that X nodes are in, while the pool holds Z tasks. */
enum stock_weight {
    STOCK_IGNORED,
    STOCK_SUBLINEAR, /* min(X / Z^p, 1) */
    STOCK_POWER,     /* X^0.1 */
};

/* Which node in use is taken, among those that the weights cannot tell apart. */
enum preference { PREFER_TIGHTEST, PREFER_FIRST, PREFER_ANY };

struct policy {
    const char *name;
    enum stock_weight weight; /* any but STOCK_IGNORED goes with PREFER_TIGHTEST */
    enum preference preference;
    bool spreads;      /* it takes an empty node while there is one */
    bool keeps_tokens; /* a departure may hold its place for the next task of its type */
    uint32_t p_milli;
    uint64_t token_timeout_ms;
};

/* The paper's theorems hold for p strictly between these. */
enum { LEAST_P_MILLI = 500, MOST_P_MILLI = 1000, USUAL_P_MILLI = 600 };
enum { USUAL_TOKEN_TIMEOUT_MS = 60000 };

/* The one that does best across bench/policies, and so the one for new pools. */
#define USUAL_POLICY "best-fit"

/* NULL if there is none of that name. Copy it to change p or the time-out. */
const struct policy *policy_named(const char *name);

/* For listing them: NULL past the last. A position is not to be stored or sent. */
const struct policy *policy_at(size_t position);
const char *policy_name_at(size_t position);
