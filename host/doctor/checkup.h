/* What `colloc doctor` tests, as the member whose config it is given. docs/monitoring.md lists the
 * checks. */
#pragma once

#include <jansson.h>

#include "host/session/session.h"

/* Adds `checks`, and the numbers of `problems` and `warnings`. False only if the config cannot be
 * read. */
bool checkup_run(const char *config_path, uint64_t patience_ms, json_t *document,
                 struct error *error);
