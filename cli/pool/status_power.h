/* The part of `status` that tells of power. */
#pragma once

#include <jansson.h>

/* Of the document's `power`, which is not null. */
void status_print_power(const json_t *power);
