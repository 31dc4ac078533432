/* Whether a plan still holds: what is left of it is replayed on a fresh inventory. */
#pragma once

#include "core/failover/failover.h"
#include "formats/result_read.h"

/* The plan's nodes have been released. If it was safe against failures, it must still be. */
json_t *check_document(const struct saved_result *plan, const struct inventory *fresh,
                       restart_refuter *refuter);
