/* All arithmetic on weights and prices. It is in integers, so that every peer reaches the same
 * verdict.
 *
 * The bit budget. A demand over its scale is at most 1. A summed weight counts that in units of
 * 2^-52, so a full node of 16 resources weighs 2^56; a product counts in units of 2^-56. Either
 * way a node may be loaded MAX_OVERLOAD times over and still weigh at most 2^62. Prices are under
 * 2^50, so a weight times a price fits 128 bits with room to spare. */
#pragma once

#include "base/numbers.h"
#include "core/model.h"

enum { MAX_OVERLOAD = 64 };

/* Gains are parts per billion. Anything under one part is a tie, and a tie means stay. */
enum { GAIN_WHOLE_PPB = 1000000000, GAIN_TIE_PPB = 1 };

/* The values are those of the wire format. */
enum weight_kind { WEIGHT_SUM, WEIGHT_PRODUCT };

struct scales {
    enum weight_kind kind;
    size_t resource_count;
    /* The largest capacity of any node. Zero leaves the resource out, as no task demands it. */
    int64_t scale_milli[MAX_RESOURCES];
};

struct scales scales_of(const struct cluster *cluster, enum weight_kind kind);

/* Always positive. A demand above its scale counts as the scale. */
int64_t weight_of(const struct scales *scales, const int64_t *demand_milli);

/* What a thousandth of each resource adds to a summed weight, in units of 2^-64 and rounded down:
 * for searches, which cannot afford to divide. Zeroed, it says nothing and does no harm. */
struct unit_weights {
    int64_t scale_milli[MAX_RESOURCES];
    uint128 per_milli[MAX_RESOURCES];
};

/* Zeroed for a product, which has no such thing. */
struct unit_weights unit_weights_of(const struct scales *scales);

/* Tasks that together demand this much of the resource weigh at least this on its account, less
 * one for each task's rounding. */
static inline int64_t weight_at_least(const struct unit_weights *units, size_t resource,
                                      int64_t demand_milli)
{
    const uint64_t counted = (uint64_t)MIN(demand_milli, units->scale_milli[resource]);
    return (int64_t)((counted * units->per_milli[resource]) >> 64);
}

/* Sets the weight of every task. */
void cluster_weigh(struct cluster *cluster, enum weight_kind kind);

/* Among equals, the lower id first. */
void tasks_sort_heaviest_first(const struct task **tasks, size_t count);

/* A price over the weight that shares it: what each unit of weight pays. */
struct rate {
    int64_t price_micro, weight;
};

/* Negative if the first is cheaper. A weight of zero is dearer than any other. */
int rate_compare(struct rate first, struct rate second);

/* The least weight at which a node of this price is cheaper than `now` by more than the gain;
 * INT64_MAX if there is none. */
int64_t weight_to_beat(struct rate now, int64_t price_micro, int64_t min_gain_ppb);

/* What a minimum gain leaves of a weight, in units of 2^-63 and rounded up. */
uint64_t gain_discount(int64_t min_gain_ppb);

/* False only if `then` is not cheaper than `now` by the gain. It spares most calls of
 * weight_to_beat, which divides. */
static inline bool rate_may_beat(struct rate then, struct rate now, uint64_t discount)
{
    const int64_t discounted = (int64_t)(((int128)then.weight * discount) >> 63) + 1;
    return (int128)discounted * now.price_micro > (int128)now.weight * then.price_micro;
}

/* A job adds up its shares of several prices, so it needs them as numbers. They are in units of
 * 2^-FINE_SHARE_BITS millionths, and so under 2^98. */
enum { FINE_SHARE_BITS = 48 };

/* What this much of the rate's weight pays, rounded down. */
int128 fine_share(struct rate rate, int64_t weight);

/* A sum of fine shares must be below this to be cheaper than `now` by the gain. */
int128 fine_cost_to_beat(int128 now, int64_t min_gain_ppb);

/* To the nearest millionth. */
static inline int128 fine_micro(int128 fine)
{
    return (fine + ((int128)1 << (FINE_SHARE_BITS - 1))) >> FINE_SHARE_BITS;
}

/* Horizons are millionths of an hour, and under 2^40. */
#define HOUR_MICRO INT64_C(1000000)
#define MAX_HORIZON_MICRO (1000000 * HOUR_MICRO)

/* Whether an hourly saving comes to more than a one-off cost within the horizon. */
static inline bool saving_repays(int128 saving_micro, int64_t horizon_micro, int128 cost_micro)
{
    return saving_micro * horizon_micro > cost_micro * HOUR_MICRO;
}

/* Splits an amount in proportion to positive weights. The shares sum to it exactly: what
 * rounding leaves over goes to the largest remainders, and among equals to the first. */
void shares_split(int64_t amount, const int64_t *weights, size_t count, int64_t *shares);
