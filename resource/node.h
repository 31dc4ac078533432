/* The node: owner of one machine's tasks, and leader of the deals that its tenants propose. */
#pragma once

#include "proto/driver.h"

/* What the machine's owner decides. Its price is in the charter. */
struct node_config {
    int64_t capacity_milli[MAX_RESOURCES]; /* in the order of the charter's resources */
    const char *const *labels;             /* at most MAX_NODE_LABELS */
    size_t label_count;
    enum node_state state;
    uint64_t journal_limit;       /* entries to keep; zero keeps all */
    uint32_t ledger_page_changes; /* zero is the usual */
};

/* A restart is this, over whatever had been written. NULL if the records are damaged. */
struct role *node_new(const struct role_setup *setup, const struct node_config *config,
                      struct error *error);
