/* A settled bill in the FinOps Open Cost and Usage Specification, versions 1.2 and 1.3. */
#pragma once

#include <stdio.h>

#include "core/bill.h"
#include "formats/bill/period.h"

struct focus_heading {
    struct period period;
    const char *currency; /* ISO 4217 */
    const char *provider, *account;
};

/* A row for each line, and for each charge that has none. It is for programs, so names are
 * unchanged and there is no byte order mark. */
void focus_print(FILE *file, const struct bill *bill, const struct focus_heading *heading);
