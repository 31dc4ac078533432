/* A settled bill, as a document and as a file for a spreadsheet. */
#pragma once

#include <stdio.h>

#include "core/bill.h"
#include "formats/document.h"
#include "formats/quantity.h"

/* With exactly that many decimals, up to 18. */
struct number_text fixed_text(int64_t amount, unsigned decimals);

/* Adds `decimals`, `total`, `tenants`, `tenant_tasks`, `idle`, `idle_nodes`; by task, `lines`. */
void bill_describe(json_t *document, const struct bill *bill, enum bill_detail detail);

/* The rows sum to the total, which has no row. */
void bill_print_csv(FILE *file, const struct bill *bill, enum bill_detail detail);
