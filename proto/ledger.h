/* Reading a node's ledger, for the node itself and for whoever has its database.
 *
 * Between two entries, the node's price is split among its tasks by shares_split, so that what they
 * accrue sums to the price times the time exactly. */
#pragma once

#include <stdbool.h>

#include "base/arena.h"
#include "base/numbers.h"
#include "proto/records.h"

/* The start of the year 9000. Later times count as this, so that products fit 128 bits. */
#define LAST_UNIX_MS UINT64_C(221845392000000)

/* The keys of RECORD_LEDGER. The opening is large, so it is not written again with each entry. */
enum { LEDGER_OPENING, LEDGER_REST };

int128 accrual_of(const wire_accrual *accrual);

/* These two are NULL if it is damaged, or not the one that was looked for. The present page has no
 * entries if there is no ledger yet. */
wire_ledger_page *ledger_present_page(struct arena *arena, const record_list *records);
wire_ledger_page *ledger_page_from(struct arena *arena, byte_span found, uint64_t least_key);

/* The key from which to look for the RECORD_LEDGER_PAGE that has this moment; zero if the present
 * page has it. */
uint64_t ledger_key_for(const wire_ledger_page *present, uint64_t unix_ms);

/* Only of that tenant, unless it is zero. It borrows from the page. */
wire_statement *ledger_statement(struct arena *arena, const wire_ledger_page *page, bool is_closed,
                                 const wire_ask_ledger *question, member_id tenant);

/* The opening of the next page. It borrows from this one. */
wire_ledger_page *ledger_carry_forward(struct arena *arena, const wire_ledger_page *page);

/* One that came over the wire. */
bool statement_is_valid(const wire_statement *statement, const wire_ask_ledger *question,
                        size_t resource_count);

/* Where a ledger is read with no node: `find` is as a driver's lookup, and NULL data is none. */
struct ledger_file {
    const wire_ledger_page *present;
    byte_span (*find)(void *context, uint64_t least_key);
    void *context;
};

/* NULL if the page is missing or damaged. */
wire_statement *ledger_file_ask(struct arena *arena, const struct ledger_file *file,
                                const wire_ask_ledger *question, member_id tenant);
