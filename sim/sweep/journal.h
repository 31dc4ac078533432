/* A sweep's memory: DIR/journal/I-of-N.jsonl gets a line for each run that shard I of N finishes.
 *
 * A line names its run by key. So any shard's line is good for any sweep that has that run, a line
 * that is lost or torn only means playing the run again, and a changed sweep file never gets the
 * outcome of another setting. */
#pragma once

#include <stdio.h>

#include "sim/sweep/sweep.h"

enum { MAX_SHARDS = 10000 };

struct shard {
    uint64_t number, count; /* the first is from 1 */
};

static inline uint64_t shard_number_of(const struct sweep_run *run, uint64_t shard_count)
{
    return run->key % shard_count + 1;
}

struct journal {
    FILE *file;
    char *path;
    double synced_seconds;
};

/* Makes or continues the shard's own journal, less a torn last line. It fails if another process
 * has that open. A zeroed journal is to be closed either way. */
bool journal_open(struct journal *journal, const char *folder, struct shard shard,
                  struct error *error);
bool journal_add(struct journal *journal, const struct sweep_run *run, struct error *error);
void journal_close(struct journal *journal);

struct recollection {
    size_t stale_count;       /* runs that the sweep file no longer asks for */
    size_t damaged_count;     /* lines */
    VEC(struct shard) shards; /* that have a journal; to be freed */
};

/* Gives the sweep's runs the outcomes that the folder's journals hold. */
bool journals_recall(struct sweep *sweep, const char *folder, struct recollection *found,
                     struct error *error);
