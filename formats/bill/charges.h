/* The charges of an inventory that stays as it is for some hours. */
#pragma once

#include "core/bill.h"
#include "formats/inventory.h"

enum bill_split { SPLIT_NODE, SPLIT_POOL };

/* What becomes of a node that is empty, and not off. */
enum bill_idle { IDLE_SHARE, IDLE_SEPARATE, IDLE_OMIT };

struct bill_terms {
    int64_t hours_micro;
    enum bill_split split;
    enum bill_idle idle;
};

/* Not yet settled. It borrows the names of the inventory, which must be weighed. */
struct bill bill_of_inventory(const struct inventory *inventory, struct bill_terms terms);
