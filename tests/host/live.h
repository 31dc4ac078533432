/* A small pool of real daemons on loopback, and lines to them on which a test may say anything.
 * Each of these fails the test if it cannot do its job.
 *
 * Five nodes have 100 cpu each, at one price. On alpha is shop's "web" (40), and on beta are lab's
 * "job-1" to "job-30" (2 each). No agent runs unless a test starts it. */
#pragma once

#include <criterion/criterion.h>

#include "proto/draft.h"
#include "sim/swarm/stage.h"

enum who { ALPHA, BETA, GAMMA, DELTA, EPSILON, COORDINATOR, SHOP, LAB, ADMIN, STRANGER };
enum { NODE_COUNT = COORDINATOR, WEB_TASK = 1, JOB_COUNT = 30, ANSWER_MS = 20000 };

/* What these functions return lasts until live_close, in stage.arena. */
extern struct stage stage;

/* For a suite's .init and .fini. The first writes every member's files, and starts nothing. */
void live_open(void);
void live_close(void);

/* Starts the nodes from alpha to that one, and remembers what they hold. */
void live_start_up_to(enum who last);
pid_t live_start_member(enum who who);

const struct identity *identity_of(enum who who);
member_id id_of(enum who who);

/* The next charter: drafted, signed by the administrator, and told to every running node. */
struct draft live_amend(void);
void live_publish(struct draft *draft);
/* The encoded charter or advert, for any signer, and with no check. */
byte_span sealed_by(enum who signer, const ProtobufCMessage *body);

/* The ZeroMQ socket of the one connection between the two. Nothing is repeated on it, so counts
 * are exact. */
void *line_between(enum who from, enum who to);
void tell_bytes(enum who from, enum who to, byte_span bytes);
void tell(enum who from, enum who to, const ProtobufCMessage *body);
/* The next message of that type, and the bytes that it came in. Others are skipped. */
const void *hear(enum who from, enum who to, const ProtobufCMessageDescriptor *type,
                 byte_span *bytes);

#define TELL(from, to, name, ...) tell(from, to, &WIRE(name, __VA_ARGS__)->base)
#define HEAR(from, to, name)                                                                       \
    ((const wire_##name *)hear(from, to, &wire__##name##__descriptor, NULL))
#define ASK(from, to, message, name) (tell(from, to, &(message)->base), HEAR(from, to, name))

/* As the administrator sees it, once the node is at rest. */
const wire_snapshot *look_at(enum who node);
uint64_t copy_named(enum who node, const char *name);

wire_spec *spec_of(uint64_t task, const char *name, int64_t cpu);
/* Against the node's present version. */
wire_refusal submit(enum who tenant, enum who node, wire_spec *spec);
wire_refusal cancel(enum who tenant, enum who node, uint64_t task);

uint64_t count_at(enum who node, enum counter counter);
/* Waits for the counter to get there, and fails if it goes past. */
void expect_count(enum who node, enum counter counter, uint64_t count);

void remember_tasks(void);
/* Every running node comes to rest with the tasks last remembered, and still serves lab. */
void expect_no_harm(void);
