#include "formats/game_terms.h"

#include <inttypes.h>
#include <string.h>

#include "base/alloc.h"
#include "core/weight.h"
#include "formats/quantity.h"

#define MAX_QUIET_TRIALS ((UINT64_C(1) << 53) - 1)

const char *weight_name_at(size_t kind)
{
    static const char *const names[] = {[WEIGHT_SUM] = "sum", [WEIGHT_PRODUCT] = "product"};
    return kind < COUNT_OF(names) ? names[kind] : NULL;
}

const char *gain_parse(const char *text, int64_t *ppb)
{
    const size_t length = strcspn(text, "%");
    const bool is_percent = strcmp(text + length, "%") == 0;
    char *number = alloc_require(strndup(text, is_percent ? length : strlen(text)));
    int64_t micro = 0;
    const bool is_number = money_parse(number, &micro) == QUANTITY_OK;
    free(number);
    const int64_t parsed = micro * (is_percent ? 10 : 1000);
    if (!is_number || parsed >= GAIN_WHOLE_PPB)
        return "use a fraction below 1 or a percentage, like 0.01 or 1%";
    *ppb = parsed;
    return NULL;
}

const char *stop_parse(const char *text, uint64_t *quiet_trials)
{
    static const char prefix[] = "quiet:";
    *quiet_trials = 0;
    const bool known = strcmp(text, "equilibrium") == 0 ||
                       (strncmp(text, prefix, strlen(prefix)) == 0 &&
                        count_parse(text + strlen(prefix), 1, MAX_QUIET_TRIALS, quiet_trials));
    return known ? NULL : "use equilibrium, or quiet:N with N above zero, like quiet:500";
}

json_t *document_gain(int64_t ppb)
{
    return json_real((double)ppb / GAIN_WHOLE_PPB);
}

json_t *document_stop(uint64_t quiet_trials)
{
    return quiet_trials ? json_sprintf("quiet:%" PRIu64, quiet_trials) : json_string("equilibrium");
}
