#include "core/weight.h"

#include <assert.h>

#include "base/alloc.h"

enum { SUM_BITS = 52, PRODUCT_BITS = 56, PRODUCT_GUARD_BITS = 8, PRODUCT_ZERO_PARTS = 1000000 };

struct scales scales_of(const struct cluster *cluster, enum weight_kind kind)
{
    struct scales scales = {.kind = kind, .resource_count = cluster->resource_count};
    for (size_t r = 0; r < cluster->resource_count; r++) {
        bool demanded = false;
        for (size_t t = 0; t < cluster->task_count && !demanded; t++)
            demanded = cluster->tasks[t].demand_milli[r] > 0;
        /* A sum loses nothing by keeping the resource, and tasks that come later may want it. */
        if (!demanded && kind == WEIGHT_PRODUCT)
            continue;
        for (size_t n = 0; n < cluster->machine_count; n++)
            scales.scale_milli[r] =
                MAX(scales.scale_milli[r], cluster->machines[n].capacity_milli[r]);
    }
    return scales;
}

int64_t weight_of(const struct scales *scales, const int64_t *demand_milli)
{
    uint128 sum = 0, product = (uint128)1 << (PRODUCT_BITS + PRODUCT_GUARD_BITS);
    for (size_t r = 0; r < scales->resource_count; r++) {
        const uint64_t scale = (uint64_t)scales->scale_milli[r];
        const uint64_t demand = MIN((uint64_t)demand_milli[r], scale);
        if (scale == 0)
            continue;
        if (scales->kind == WEIGHT_SUM)
            sum += ((uint128)demand << SUM_BITS) / scale;
        else
            product = demand ? product * demand / scale : product / PRODUCT_ZERO_PARTS;
    }
    const uint128 weight = scales->kind == WEIGHT_SUM ? sum : product >> PRODUCT_GUARD_BITS;
    return weight ? (int64_t)weight : 1;
}

struct unit_weights unit_weights_of(const struct scales *scales)
{
    struct unit_weights units = {0};
    for (size_t r = 0; r < scales->resource_count; r++) {
        if (scales->kind != WEIGHT_SUM || scales->scale_milli[r] == 0)
            continue;
        units.scale_milli[r] = scales->scale_milli[r];
        units.per_milli[r] = ((uint128)1 << (SUM_BITS + 64)) / (uint64_t)scales->scale_milli[r];
    }
    return units;
}

void cluster_weigh(struct cluster *cluster, enum weight_kind kind)
{
    const struct scales scales = scales_of(cluster, kind);
    for (size_t t = 0; t < cluster->task_count; t++)
        cluster->tasks[t].weight = weight_of(&scales, cluster->tasks[t].demand_milli);
}

static int heaviest_first(const void *first, const void *second)
{
    const struct task *a = *(const struct task *const *)first;
    const struct task *b = *(const struct task *const *)second;
    return a->weight != b->weight ? COMPARE(b->weight, a->weight) : COMPARE(a->id, b->id);
}

void tasks_sort_heaviest_first(const struct task **tasks, size_t count)
{
    if (count > 1)
        qsort(tasks, count, sizeof *tasks, heaviest_first);
}

int rate_compare(struct rate first, struct rate second)
{
    if (first.weight == 0 || second.weight == 0)
        return COMPARE(first.weight == 0, second.weight == 0);
    return COMPARE((int128)first.price_micro * second.weight,
                   (int128)second.price_micro * first.weight);
}

int64_t weight_to_beat(struct rate now, int64_t price_micro, int64_t min_gain_ppb)
{
    const int64_t kept_ppb = GAIN_WHOLE_PPB - MAX(min_gain_ppb, GAIN_TIE_PPB);
    if (now.price_micro == 0 || kept_ppb <= 0)
        return INT64_MAX;
    /* floor(weight × price × whole / (old price × kept)) + 1, in two steps to stay in 128 bits. */
    const uint128 paid = (uint128)now.weight * (uint64_t)price_micro;
    const uint128 divisor = (uint128)now.price_micro * (uint64_t)kept_ppb;
    const uint128 wholes = paid / divisor;
    if (wholes >= INT64_MAX / GAIN_WHOLE_PPB)
        return INT64_MAX;
    const uint128 rest = paid - wholes * divisor;
    return (int64_t)(wholes * GAIN_WHOLE_PPB + rest * GAIN_WHOLE_PPB / divisor) + 1;
}

uint64_t gain_discount(int64_t min_gain_ppb)
{
    const int64_t kept_ppb = GAIN_WHOLE_PPB - MAX(min_gain_ppb, GAIN_TIE_PPB);
    return kept_ppb > 0 ? (uint64_t)(((uint128)kept_ppb << 63) / GAIN_WHOLE_PPB) + 1 : 0;
}

int128 fine_share(struct rate rate, int64_t weight)
{
    const uint128 paid = (uint128)rate.price_micro * (uint64_t)weight;
    const uint64_t total = (uint64_t)rate.weight;
    return (int128)((paid / total << FINE_SHARE_BITS) + (paid % total << FINE_SHARE_BITS) / total);
}

int128 fine_cost_to_beat(int128 now, int64_t min_gain_ppb)
{
    const int128 rounding = 1 << 16; /* one for each share, so that a tie never passes for a gain */
    return now - now / GAIN_WHOLE_PPB * MAX(min_gain_ppb, GAIN_TIE_PPB) - rounding;
}

struct remainder {
    uint128 amount;
    size_t position;
};

static int largest_remainder_first(const void *first, const void *second)
{
    const struct remainder *a = first, *b = second;
    return a->amount != b->amount ? COMPARE(b->amount, a->amount)
                                  : COMPARE(a->position, b->position);
}

void shares_split(int64_t amount, const int64_t *weights, size_t count, int64_t *shares)
{
    uint128 total = 0;
    for (size_t i = 0; i < count; i++)
        total += (uint64_t)weights[i];
    assert(amount >= 0 && total > 0);

    struct remainder *remainders = alloc_zeroed(count, sizeof *remainders);
    int64_t left_over = amount;
    for (size_t i = 0; i < count; i++) {
        const uint128 exact = (uint128)amount * (uint64_t)weights[i];
        shares[i] = (int64_t)(exact / total);
        remainders[i] = (struct remainder){exact % total, i};
        left_over -= shares[i];
    }
    qsort(remainders, count, sizeof *remainders, largest_remainder_first);
    for (int64_t i = 0; i < left_over; i++)
        shares[remainders[i].position]++;
    free(remainders);
}
