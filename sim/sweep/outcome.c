#include "sim/sweep/outcome.h"

#include <string.h>

#include "base/alloc.h"
#include "base/text.h"

static const char *const status_names[RUN_STATUS_COUNT] = {"ok", "time_limit", "failed", "crashed",
                                                           "interrupted"};

json_t *outcome_new(enum run_status status, const char *message)
{
    json_t *outcome = alloc_require(json_pack("{ss}", "status", status_names[status]));
    if (message)
        document_set(outcome, "error",
                     json_string(text_is_printable(message) ? message : text_quoted(message).text));
    return outcome;
}

enum run_status outcome_status(const json_t *outcome)
{
    const char *name = json_string_value(json_object_get(outcome, "status"));
    for (enum run_status status = 0; name && status < RUN_STATUS_COUNT; status++)
        if (strcmp(name, status_names[status]) == 0)
            return status;
    return RUN_STATUS_COUNT;
}
