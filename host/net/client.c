#include "host/net/client.h"

#include "base/clock.h"
#include "host/net/address.h"
#include "host/net/transport.h"
#include "proto/envelope.h"

enum { FIRST_REPEAT_MS = 300, LAST_REPEAT_MS = 2000 };

struct client {
    const struct charter *charter;
    struct transport *transport;
    uint64_t counters[COUNTER_COUNT];
    struct arena answers, scratch;
};

struct inquiry {
    struct question *questions;
    size_t count, answered;
    struct id_index positions; /* by member */
};

struct client *client_new(const struct identity *self, const struct charter *charter,
                          struct error *error)
{
    struct transport *transport = transport_new(self, LINKS_TO_ALL, error);
    if (!transport)
        return NULL;
    struct client *client = alloc_zeroed(1, sizeof *client);
    *client = (struct client){charter, transport};
    transport_follow(transport, charter, client->counters);
    return client;
}

void client_follow(struct client *client, const struct charter *charter)
{
    client->charter = charter;
    transport_follow(client->transport, charter, client->counters);
}

void client_destroy(struct client **client)
{
    if (!*client)
        return;
    transport_destroy(&(*client)->transport);
    arena_free(&(*client)->answers);
    arena_free(&(*client)->scratch);
    free(*client);
    *client = NULL;
}

static void send_to(struct client *client, const struct send *send, const char *address)
{
    const wire_member *member = charter_member(client->charter, send->to.id);
    if (address || !member)
        transport_send(client->transport, send, address);
    else if (member->role == WIRE__ROLE__TENANT)
        transport_send(client->transport, send, address_of_agent(send->to.id).text);
    else if (*member->address)
        transport_send(client->transport, send, member->address);
}

void client_send_bytes(struct client *client, member_id to, byte_span bytes)
{
    send_to(client, &(struct send){{to}, bytes}, NULL);
}

static void send_unanswered(struct client *client, const struct inquiry *inquiry)
{
    for (size_t i = 0; i < inquiry->count; i++) {
        const struct question *question = &inquiry->questions[i];
        if (question->answer)
            continue;
        const struct charter none = {.terms = WIRE(charter, .number = 0)};
        const byte_span bytes = envelope_encode(
            &client->scratch, question->hides_charter ? &none : client->charter, question->body);
        send_to(client, &(struct send){{question->to}, bytes, true}, question->address);
        arena_reset(&client->scratch);
    }
}

/* The number by which an answer names its question; NULL if the message has none. */
static const uint64_t *serial_of(const ProtobufCMessage *message)
{
    static const char *const names[] = {"request", "round"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        const ProtobufCFieldDescriptor *field =
            protobuf_c_message_descriptor_get_field_by_name(message->descriptor, names[i]);
        if (field && field->type == PROTOBUF_C_TYPE_FIXED64)
            return (const uint64_t *)((const char *)message + field->offset);
    }
    return NULL;
}

static bool answers(const ProtobufCMessage *body, const struct question *question)
{
    if (body->descriptor != question->answer_type)
        return false;
    const uint64_t *asked = serial_of(question->body), *answered = serial_of(body);
    return !asked || !answered || *asked == *answered;
}

static void take_message(struct client *client, struct inquiry *inquiry, member_id from,
                         byte_span payload)
{
    const uint32_t position = id_index_get(&inquiry->positions, from);
    if (position == INDEX_NONE)
        return;
    struct question *question = &inquiry->questions[position];
    const wire_envelope *envelope = envelope_decode(&client->answers, payload);
    const ProtobufCMessage *body = envelope ? envelope_body(envelope) : NULL;
    if (!body || !answers(body, question))
        return;
    inquiry->answered += !question->answer;
    question->answer = body;
    question->envelope = envelope;
}

static void collect(struct client *client, struct inquiry *inquiry, uint64_t end_ms)
{
    uint64_t now_ms;
    while (inquiry->answered < inquiry->count && (now_ms = clock_now_ms()) < end_ms) {
        transport_wait(client->transport, end_ms - now_ms);
        struct peer from;
        byte_span payload;
        while (clock_now_ms() <= end_ms && transport_receive(client->transport, &from, &payload))
            take_message(client, inquiry, from.id, payload);
    }
}

size_t client_ask_all(struct client *client, struct question *questions, size_t count,
                      uint64_t timeout_ms)
{
    /* The questions may point into the last answers. */
    struct arena last_answers = client->answers;
    client->answers = (struct arena){0};
    struct inquiry inquiry = {questions, count};
    for (size_t i = 0; i < count; i++) {
        questions[i].answer = NULL;
        id_index_put(&inquiry.positions, questions[i].to, (uint32_t)i);
    }
    const uint64_t end_ms = clock_now_ms() + timeout_ms;
    uint64_t repeat_ms = FIRST_REPEAT_MS;
    do {
        send_unanswered(client, &inquiry);
        const uint64_t next_ms = clock_now_ms() + repeat_ms;
        collect(client, &inquiry, MIN(next_ms, end_ms));
        repeat_ms = MIN(2 * repeat_ms, LAST_REPEAT_MS);
    } while (inquiry.answered < count && clock_now_ms() < end_ms);
    id_index_free(&inquiry.positions);
    arena_free(&last_answers);
    return inquiry.answered;
}

const void *client_ask(struct client *client, struct question question, uint64_t timeout_ms)
{
    client_ask_all(client, &question, 1, timeout_ms);
    return question.answer;
}
