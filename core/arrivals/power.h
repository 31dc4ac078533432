/* Fractional powers in integers, so that every peer gets the same. */
#pragma once

#include <stdint.h>

enum { POWER_BITS = 24 };

/* base^exponent in units of 2^-POWER_BITS, to about one part in 10^7. The exponent is at most 1. */
int64_t power_of(uint32_t base, uint32_t exponent_milli);
