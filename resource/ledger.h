/* The page of its ledger that a node is writing. Earlier pages are only on the disk. */
#pragma once

#include "proto/role.h"

struct node;

struct node_ledger {
    wire_ledger_page *page;
    VEC(wire_ledger_entry *) entries; /* the page's */
    size_t change_count;              /* in all but the first of them */
    /* As of the last entry: the encoded terms, and the copies that are billed. */
    byte_span terms;
    VEC(uint64_t) copies;
    struct id_index positions;
    uint64_t version; /* of the node, when the two were last compared */
    uint64_t written_ms;
    struct arena arena;
};

bool node_ledger_restore(struct node *node, const record_list *saved, struct error *error);
void node_ledger_free(struct node_ledger *ledger);

/* At the end of every step. */
void node_ledger_keep(struct node *node);

void node_ledger_answer(struct node *node, const struct letter *letter);
