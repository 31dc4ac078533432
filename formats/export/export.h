/* A plan as a shell script of its platform's commands. Nothing here runs them. */
#pragma once

#include "core/waves.h"
#include "formats/result_read.h"

struct platform;

/* By its name or its tool's; NULL if there is none. */
const struct platform *platform_named(const char *name);

/* The one that every `ref` belongs to; NULL if there is no such. */
const struct platform *platform_of(const struct inventory *inventory);

/* Of a result whose nodes have been released. NULL on failure. */
json_t *export_document(const struct saved_result *saved, const struct platform *platform,
                        struct wave_limits limits, struct error *error);
