#include "core/arrivals/policy.h"

#include <string.h>

#include "base/alloc.h"

static const struct policy policies[] = {
    {"gss", STOCK_SUBLINEAR, .p_milli = USUAL_P_MILLI},
    {"gss-m", STOCK_SUBLINEAR, .keeps_tokens = true, .p_milli = USUAL_P_MILLI,
     .token_timeout_ms = USUAL_TOKEN_TIMEOUT_MS},
    {"greedy", STOCK_POWER},
    {"best-fit"},
    {"first-fit", .preference = PREFER_FIRST},
    {"random", .preference = PREFER_ANY},
    {"alone", .preference = PREFER_ANY, .spreads = true},
};

const struct policy *policy_at(size_t position)
{
    return position < COUNT_OF(policies) ? &policies[position] : NULL;
}

const char *policy_name_at(size_t position)
{
    return position < COUNT_OF(policies) ? policies[position].name : NULL;
}

const struct policy *policy_named(const char *name)
{
    for (size_t i = 0; i < COUNT_OF(policies); i++)
        if (strcmp(policies[i].name, name) == 0)
            return &policies[i];
    return NULL;
}
