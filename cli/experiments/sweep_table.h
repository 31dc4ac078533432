/* A sweep's document, for people. */
#pragma once

#include <jansson.h>

void sweep_table_print(const json_t *document);
