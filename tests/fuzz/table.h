/* The real roles of tests/support/roster.h, joined by a queue of messages in memory. They start
 * with tasks that gain by a plain move and by an eviction, and with one that waits.
 *
 * Whatever they are told, it asserts that all they send decodes, that they can restart from what
 * they wrote, and that nothing said under shop's key alone ends a task of lab's, or gets its
 * lines of a ledger. */
#pragma once

#include "proto/driver.h"
#include "tests/support/roster.h"

enum { PLAYER_COUNT = SEAT_ADMIN };

struct parcel {
    enum seat from, to;
    byte_span payload;
};

struct table {
    struct role *roles[PLAYER_COUNT];
    record_list disks[PLAYER_COUNT];
    uint64_t now_ms, starts, due_ms[PLAYER_COUNT];
    VEC(struct parcel) parcels;
    size_t next_parcel;
    bool only_shop_meddled;
    struct arena arena;
};

const struct charter *table_first_charter(void);

void table_open(struct table *table);
void table_close(struct table *table);

/* Bytes that no role has sent. */
void table_inject(struct table *table, struct parcel parcel);
/* Delivers the next parcel, or lets time pass until a role is due if there is none. */
void table_turn(struct table *table);
void table_lose_parcel(struct table *table);
void table_wait(struct table *table, uint64_t duration_ms);
void table_restart(struct table *table, enum seat seat, bool writes_fail);
