/* For qsort: numbers in rising order. */
#pragma once

int rising_uint32(const void *first, const void *second);
int rising_uint64(const void *first, const void *second);
int rising_int64(const void *first, const void *second);
int rising_double(const void *first, const void *second);
