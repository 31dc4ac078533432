/* An inventory as a simulated pool, with the people around it: an administrator who signs
 * charters, and tenants who submit and cancel. They keep trying until they are heard. */
#pragma once

#include "proto/draft.h"
#include "proto/gentleness.h"
#include "sim/cast.h"
#include "sim/protocol/world.h"

struct pool_terms {
    const struct rules *rules;
    struct agent_config agent;
    uint64_t seed;
    bool mixes_failover; /* else every task is `fenced` */
    FILE *trace;
    uint32_t failures;
    struct gentleness gentleness;
    const struct policy *policy; /* NULL for `alone` */
    bool starts_empty;           /* no task is wanted yet */
    bool runs_commands;          /* on every node but the first */
};

struct pool {
    struct cast cast;
    struct checker *checker;
    struct world *world;
    struct charter *charter; /* the administrator's newest; NULL while that is the cast's */
    struct process **nodes;  /* the one that now stands for each node of the inventory */
    wire_failover *failovers;
    struct resubmit {
        uint64_t task; /* its present id */
        enum { RESUBMIT_DONE, RESUBMIT_CANCELLING, RESUBMIT_WANTING } stage;
    } * resubmits;
    uint32_t last_port;
    bool runs_commands;

    const wire_pool *reading; /* the coordinator's last answer */
    struct arena arena, labels;
};

/* No process is started yet. The pool must stay where it is, and is to be closed either way. */
bool pool_open(struct pool *pool, const struct inventory *inventory, const struct pool_terms *terms,
               struct error *error);
void pool_close(struct pool *pool);

void pool_start(struct pool *pool);

const struct charter *pool_charter(const struct pool *pool);
const struct identity *pool_administrator(const struct pool *pool);
struct process *pool_agent(const struct pool *pool, size_t tenant);
struct process *pool_coordinator(const struct pool *pool);

/* An address that nobody has had. */
void pool_new_address(struct pool *pool, char *address, size_t size_bytes);

/* Makes the draft the newest charter. */
void pool_sign(struct pool *pool, struct draft *draft);

/* Fences the node, and enrols an empty one of the same name and size under a new key. */
void pool_replace_node(struct pool *pool, size_t node);

/* A tenant's command. It is lost if the agent is down. */
void pool_tell_agent(struct pool *pool, struct process *agent, const ProtobufCMessage *command);

/* Cancels the task, and once it is gone submits it under a new id. */
void pool_resubmit(struct pool *pool, size_t task);

/* Repeats what has not been heard. True if everything has. */
bool pool_nag(struct pool *pool);

/* For a pool that is not at rest, though no task has moved for this long. In time it rescues
 * members that are stranded, and in the end it fails the run. */
void pool_mind_stall(struct pool *pool, uint64_t stalled_us);

/* NULL if the coordinator is down, or behind on the charter. It lasts until the next call. */
const wire_pool *pool_ask_coordinator(struct pool *pool);

/* The position of the node that holds the task; NO_NODE if none does. */
uint32_t pool_home(const struct pool *pool, size_t task);
/* That of every task; to be freed. */
uint32_t *pool_homes(const struct pool *pool);
