/* Asks a pool's members questions and waits for the answers: for commands and tests. */
#pragma once

#include "proto/charter.h"

struct client;

/* The charter is borrowed for the client's life. */
struct client *client_new(const struct identity *self, const struct charter *charter,
                          struct error *error);
void client_destroy(struct client **client);

/* Borrows this one instead. */
void client_follow(struct client *client, const struct charter *charter);

/* It is repeated until it is answered. So a late answer to an earlier question of the same kind
 * may be taken for its own, unless the two differ in their `request` or `round`. */
struct question {
    member_id to;        /* a tenant reaches its own agent under its own id */
    const char *address; /* NULL for where the charter says */
    const ProtobufCMessage *body;
    const ProtobufCMessageDescriptor *answer_type;
    const void *answer;            /* NULL if none came; it lasts until the client next asks */
    const wire_envelope *envelope; /* that the answer came in */
    bool hides_charter;            /* claim to hold none, so that even an older one is news */
};

/* Asks them all at once, at most one of each member. Returns how many were answered. */
size_t client_ask_all(struct client *client, struct question *questions, size_t count,
                      uint64_t timeout_ms);

const void *client_ask(struct client *client, struct question question, uint64_t timeout_ms);

/* const wire_pool *pool = CLIENT_ASK(client, coordinator, WIRE(ask_pool), pool, 1000); */
#define CLIENT_ASK(client, member, message, answer_name, timeout_ms)                               \
    ((const wire_##answer_name *)client_ask(                                                       \
        client,                                                                                    \
        (struct question){member, NULL, &(message)->base, &wire__##answer_name##__descriptor},     \
        timeout_ms))

/* Any bytes, once, ahead of later questions to that member. */
void client_send_bytes(struct client *client, member_id to, byte_span bytes);
