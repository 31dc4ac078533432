/* A bill's document, as a table. */
#pragma once

#include <jansson.h>

void bill_table_print(const json_t *document);
