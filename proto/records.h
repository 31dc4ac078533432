/* A role's durable state: encoded messages, each under a kind and a key. */
#pragma once

#include "base/vec.h"
#include "proto/wire.h"

/* These numbers are on users' disks. */
enum record_kind {
    RECORD_CHARTER = 1,        /* key 0: Signed */
    RECORD_ADVERT = 2,         /* by member: Signed */
    RECORD_NODE_STATE = 3,     /* key 0: NodeState */
    RECORD_HELD = 4,           /* by copy: Held */
    RECORD_RESERVATION = 5,    /* by its number: Reservation */
    RECORD_GIFT = 6,           /* by attempt: Gift */
    RECORD_LED_DEAL = 7,       /* key 0: LedDeal */
    RECORD_RECEIPT = 8,        /* by tenant, for its last accepted submit: Submitted */
    RECORD_RETIRE = 9,         /* by tenant: Retire */
    RECORD_JOURNAL = 10,       /* counted from 1: JournalEntry. No role reads these back. */
    RECORD_AGENT_STATE = 11,   /* key 0: AgentState */
    RECORD_WANTED = 12,        /* by task: Wanted */
    RECORD_BATCH_RECEIPT = 13, /* by tenant, for its last batch that placed a task: Admitted */
    RECORD_RESULT = 20,        /* by copy: Result */
    RECORD_LEDGER = 25,        /* LedgerPage. Key 0 opens the present page; key 1 is the rest */
    RECORD_DOOR = 30,          /* key 0: Door */
    RECORD_WELCOME = 31,       /* by tenant: Welcome */
    RECORD_CLOSURE_END = 32,   /* by node: Welcome */
    RECORD_CUSTODY = 33,       /* by node: Custody */
    RECORD_LEDGER_PAGE = 64,   /* by the time at which it was closed: LedgerPage */
};

/* Kinds from here on are the archive: written once, never loaded, and looked up one at a time. */
enum { FIRST_ARCHIVED_KIND = 64 };

struct record {
    enum record_kind kind;
    uint64_t key;
    byte_span value; /* in a write, NULL data erases the record */
};

/* A list that owns its values. In a write, a later record overrides an earlier one. */
typedef VEC(struct record) record_list;

void records_put(record_list *records, enum record_kind kind, uint64_t key,
                 const ProtobufCMessage *message);
void records_put_bytes(record_list *records, enum record_kind kind, uint64_t key, byte_span value);
void records_erase(record_list *records, enum record_kind kind, uint64_t key);

/* The last record under that kind and key; NULL if there is none. */
const struct record *records_find(const record_list *records, enum record_kind kind, uint64_t key);

void records_clear(record_list *records);
void records_free(record_list *records);
