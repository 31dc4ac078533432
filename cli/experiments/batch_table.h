/* The document of `colloc batch`, for people. */
#pragma once

#include <jansson.h>

void batch_print(const json_t *document);
