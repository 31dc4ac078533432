#include "base/order.h"

#include "base/numbers.h"

int rising_uint32(const void *first, const void *second)
{
    return COMPARE(*(const uint32_t *)first, *(const uint32_t *)second);
}

int rising_uint64(const void *first, const void *second)
{
    return COMPARE(*(const uint64_t *)first, *(const uint64_t *)second);
}

int rising_int64(const void *first, const void *second)
{
    return COMPARE(*(const int64_t *)first, *(const int64_t *)second);
}

int rising_double(const void *first, const void *second)
{
    return COMPARE(*(const double *)first, *(const double *)second);
}
