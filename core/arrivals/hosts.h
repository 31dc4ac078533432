/* Nodes in one memory, under a chooser that sees each change at once. */
#pragma once

#include "core/arrivals/chooser.h"

struct hosts {
    struct chooser *chooser;
    struct snapshot *nodes;
    struct tally *tallies; /* beside the nodes */
    size_t node_count;
    uint64_t token_timeout_ms;
    VEC(struct token_due {
        uint64_t at_ms;
        uint32_t node;
    }) dues; /* in order of time, from first_due on */
    size_t first_due;
};

/* The cluster's machines, all empty. Its tasks and their homes are not used. */
struct hosts hosts_new(const struct cluster *cluster, const struct policy *policy, uint64_t seed);
void hosts_free(struct hosts *hosts);

/* Puts the task where the policy says, and returns that node; NO_NODE if none admits it. */
uint32_t hosts_place(struct hosts *hosts, const struct task *task);

/* These two are for a task that migrates, or is there from the start. */
void hosts_add(struct hosts *hosts, const struct task *task, uint32_t node);
void hosts_remove(struct hosts *hosts, const struct task *task, uint32_t node);

/* A task that ends may leave a token. Time never goes back. */
void hosts_end(struct hosts *hosts, const struct task *task, uint32_t node, uint64_t now_ms);
void hosts_expire_tokens(struct hosts *hosts, uint64_t now_ms);
