/* Whether a plan still holds: what is left of it is replayed on a fresh inventory. */
#pragma once

#include "formats/result.h"

/* The plan's nodes have been released. */
json_t *check_document(const struct result *plan, const struct inventory *fresh);
