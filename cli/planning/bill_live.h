/* The part of `colloc bill` that asks a running pool. */
#pragma once

#include <jansson.h>

#include "cli/options.h"
#include "formats/bill/period.h"
#include "host/session/billing.h"

struct live_bill {
    const char *config_option;
    double timeout_seconds;
    time_t from, to;
    word_list databases;
    bool ends_now; /* as no end was given */
    struct session session;
    struct billing billing;
};

void live_bill_add_options(struct command_line *line, struct live_bill *live);

/* The first of those options that was given; NULL if none was. */
const char *live_bill_option_given(const struct command_line *line);

/* `period` comes with --period, if that was given, and leaves with what is billed. */
bool live_bill_gather(struct live_bill *live, const struct command_line *line,
                      struct period *period, struct error *error);

/* Adds `from`, `to`, `alone`, `nodes` and `complete`, and prints what is missing as notes. */
void live_bill_describe(struct live_bill *live, json_t *document);

/* False if a node that should have answered did not. */
bool live_bill_check(const struct live_bill *live, struct error *error);

void live_bill_free(struct live_bill *live);
