/* Holds the nodes' ledgers to a record of its own. That comes from the tasks and charters that
 * reach each disk, and the node's clock at the time; it is priced in floating point, by no shared
 * code. */
#pragma once

#include "base/rng.h"
#include "sim/protocol/checker.h"
#include "sim/protocol/disk.h"

/* When a write reached the disk, and what its node's calendar said when it was made. */
struct moment {
    uint64_t true_us, unix_ms;
    uint64_t passed_ms; /* all the way that the calendar has gone forward; never zero */
};

struct audit;

/* The checker is borrowed, and gets the violations. */
struct audit *audit_new(struct checker *checker);
void audit_destroy(struct audit **audit);

/* After checker_written. `unix_ms` is zero for what a disk starts with. */
void audit_written(struct audit *audit, member_id member, const record_list *write,
                   struct moment moment);

/* Reads a node's whole ledger in two periods, once: when it is lost, or at the end. Its lines must
 * sum to its price times its time in use, exactly, and each must be its task's share. */
void audit_read_ledger(struct audit *audit, member_id id, const struct disk *disk, struct rng *rng);

/* After all are read: no task is billed twice for one true moment, but for two generations of a
 * `restart` task. */
void audit_compare_ledgers(struct audit *audit);

/* The charter on that node's disk. */
const wire_charter *audit_terms(const struct audit *audit, member_id id);
