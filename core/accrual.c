#include "core/accrual.h"

#include "base/index.h"

int128 accrued_units(int128 accrued, unsigned decimals)
{
    const int128 unit = (int128)HOUR_MS * power_of_ten(MAX_BILL_DECIMALS - decimals);
    return (accrued + unit / 2) / unit;
}

struct meters {
    struct name_index tenants;
    VEC(int128) readings;
};

static int128 *meter_of(struct meters *meters, const char *tenant)
{
    const uint32_t position = name_index_add(&meters->tenants, tenant);
    if (position == meters->readings.count)
        vec_push(&meters->readings, 0);
    return &meters->readings.items[position];
}

enum settlement bill_settle_accrued(struct bill *bill, const struct opening *openings,
                                    size_t opening_count, unsigned decimals)
{
    const enum settlement settlement = bill_settle(bill, NO_INVOICE, decimals);
    if (settlement != SETTLED)
        return settlement;
    struct meters meters = {0};
    for (size_t i = 0; i < opening_count; i++)
        *meter_of(&meters, openings[i].tenant) += openings[i].accrued;
    bill->total = 0;
    VEC_EACH(charge, &bill->charges) {
        charge->amount = 0;
        VEC_EACH(line, &charge->lines) {
            int128 *reading = meter_of(&meters, line->tenant);
            const int128 before = accrued_units(*reading, bill->decimals);
            *reading += line->accrued;
            line->amount = (int64_t)(accrued_units(*reading, bill->decimals) - before);
            charge->amount += line->amount;
        }
        bill->total += charge->amount;
    }
    name_index_free(&meters.tenants);
    vec_free(&meters.readings);
    return SETTLED;
}
