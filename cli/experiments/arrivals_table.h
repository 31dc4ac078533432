/* The table that `colloc arrivals` prints from its document. */
#pragma once

#include <jansson.h>

void arrivals_print(const json_t *document);
