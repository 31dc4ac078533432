/* Money that builds up over time, and bills for a period of it.
 *
 * An accrual is millionths an hour times milliseconds, so sums of them are exact. Only a tenant's
 * running total is ever rounded, as a meter is read. So adjacent periods sum to the whole, in any
 * number of decimals, and a tenant's amount does not depend on what the others owe. */
#pragma once

#include "core/bill.h"

enum { HOUR_MS = 3600 * 1000 };

/* In units of 10^-decimals, to the nearest. */
int128 accrued_units(int128 accrued, unsigned decimals);

/* What a tenant had come to owe before the period. It may have several, or none. */
struct opening {
    const char *tenant;
    int128 accrued;
};

/* As bill_settle with no invoice, but each line's amount comes from its `accrued`. */
enum settlement bill_settle_accrued(struct bill *bill, const struct opening *openings,
                                    size_t opening_count, unsigned decimals);
