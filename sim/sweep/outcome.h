/* What became of a run, as a JSON object. It always has `status`. A run that played has the figures
 * of runs.csv, and perhaps a `trajectory` of rows; any but a good one has an `error`. */
#pragma once

#include <stdbool.h>

#include "formats/document.h"

enum run_status {
    RUN_OK,
    RUN_TIME_LIMIT,
    RUN_FAILED,
    RUN_CRASHED,
    RUN_INTERRUPTED, /* says nothing of the run, so it is not kept for the next time */
    RUN_STATUS_COUNT
};

/* The message may be NULL. */
json_t *outcome_new(enum run_status status, const char *message);

/* RUN_STATUS_COUNT if this is no outcome. */
enum run_status outcome_status(const json_t *outcome);

static inline double outcome_number(const json_t *outcome, const char *key)
{
    return json_number_value(json_object_get(outcome, key));
}
