/* What a node keeps about itself for the policies: its tasks by type, and its tokens. A token holds
 * the place of a task that has left, until one of its type takes it or it times out. It steers
 * choices and binds nobody: a host admits on its true room. A zeroed tally is empty. */
#pragma once

#include "core/snapshot.h"

struct type_count {
    uint32_t type; /* from sizes_type */
    uint32_t tasks, tokens;
};

/* A node as the policies see it. */
struct look {
    /* Its machine and its true free room. Of the residents only the `apart` groups matter, so one
     * stand-in with all of them will do, or none if the host is left to refuse. */
    const struct snapshot *snapshot;
    const int64_t *held_milli; /* the part of that room that tokens hold; NULL for none */
    const struct type_count *types;
    size_t type_count; /* zero for an empty node */
};

struct token {
    uint32_t type;
    uint64_t expires_ms;
    int64_t demand_milli[MAX_RESOURCES];
};

struct tally {
    VEC(struct type_count) types;
    VEC(struct token) tokens; /* oldest first */
    int64_t held_milli[MAX_RESOURCES];
};

/* After a task has joined `node`. It takes a token of its type, and the oldest others go if the
 * room that they held is gone. */
void tally_add(struct tally *tally, const struct snapshot *node, uint32_t type);
void tally_remove(struct tally *tally, uint32_t type);

void tally_keep_token(struct tally *tally, const struct task *task, uint32_t type,
                      uint64_t expires_ms);

/* Drops the tokens that are due, and returns whether there were any. */
bool tally_expire(struct tally *tally, uint64_t now_ms);

struct look tally_look(const struct tally *tally, const struct snapshot *node);
void tally_free(struct tally *tally);
