/* Runs a kept pool for the pool commands, until it is told to stop. */
#pragma once

#include <jansson.h>

#include "sim/swarm/keep.h"

struct service_options {
    const char *program; /* the path of colloc */
    bool (*is_interrupted)(void);
    void (*note)(const char *message);
    /* Commands work from now on. The document has `admin` and `tenants`: their configs' paths. */
    void (*ready)(const json_t *document, void *context);
    void *context;
    const char *dashboard_address; /* for the coordinator to serve on, or NULL */
};

/* It leaves no process and no signpost behind. */
bool service_run(struct keep *keep, const struct service_options *options, struct error *error);
