/* Readying a start for the game, or for live nodes. Both need one that breaks no rule, and move one
 * task at a time. */
#pragma once

#include "core/arrivals/policy.h"
#include "core/history.h"
#include "formats/inventory.h"

struct mending {
    struct history history; /* repairs, drains and arrivals */
    /* The inventory after those, with the groups pinned. It borrows from the original. */
    struct inventory start;
    struct arena arena;
};

/* Notes the first rule that the start breaks, and returns how many it does. */
size_t mend_report(const struct inventory *inventory);

/* The answer is no if the start cannot be mended. It is to be freed either way. */
bool mend_start(struct mending *mending, const struct inventory *inventory, bool is_broken,
                uint64_t seed, struct error *error);

/* Then tasks that have no node arrive, largest first. Those that find no room are left. */
void mending_place_arrivals(struct mending *mending, const struct policy *policy, uint64_t seed);

void mending_free(struct mending *mending);

/* Puts the mending before a history that began at its start. */
void mending_prepend(const struct mending *mending, struct history *history);
