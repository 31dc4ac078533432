/* A pool's bill for a period, from its nodes' ledgers. A tenant is told only of itself. */
#pragma once

#include "core/accrual.h"
#include "core/alone.h"
#include "host/session/session.h"

/* One node's ledger, and how far it was read. */
struct ledger_source {
    member_id node;
    const char *name;
    enum { LEDGER_ASKED, LEDGER_IN_FILE, LEDGER_SILENT, LEDGER_FENCED, LEDGER_OFF } standing;
    uint64_t closed_unix_ms; /* if it is off */
    uint64_t until_unix_ms;
    int64_t clock_ahead_ms; /* of ours, if it was asked */
    uint64_t billed_us;
};

/* Set the first three, add any databases, and then gather. */
struct billing {
    struct session *session;
    uint64_t from_unix_ms, to_unix_ms;

    VEC(struct ledger_source) sources;
    struct bill bill; /* not settled */
    VEC(struct opening) openings;

    struct name_index tenants, charges, lines;
    VEC(tenure_list) tenures; /* beside `tenants` */
    VEC(size_t) line_positions;
    tenure_list tariffs;
    struct arena arena;
};

/* Reads the ledger in a node's database, whose daemon must be stopped. That node is not asked. */
bool billing_add_database(struct billing *billing, const char *path, struct error *error);

/* Asks all other nodes, page by page. Silence is no failure. */
void billing_gather(struct billing *billing);

/* What the tenant of that position would have paid alone, as an accrual. */
int128 billing_alone(const struct billing *billing, size_t tenant);

void billing_free(struct billing *billing);
