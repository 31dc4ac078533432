#include "host/net/gate.h"

#include <inttypes.h>
#include <stdio.h>

#include "host/net/curve.h"

/* The frames of a request that matter here. */
enum { FRAME_REQUEST_ID = 1, FRAME_CLIENT_KEY = 6, FRAME_COUNT };

void *gate_open(void *context)
{
    void *gate = libzmq.socket(context, ZMQ_REP);
    if (!gate)
        return NULL;
    libzmq.setsockopt(gate, ZMQ_LINGER, &(int){0}, sizeof(int));
    if (libzmq.bind(gate, "inproc://zeromq.zap.01") == 0)
        return gate;
    libzmq.close(gate);
    return NULL;
}

/* A scan costs little beside the handshake that asks for it. */
static member_id holder_of(zmq_msg_t *key, const struct charter *charter,
                           const struct identity *only)
{
    if (libzmq.msg_size(key) != KEY_BYTES)
        return 0;
    const void *link_key = libzmq.msg_data(key);
    if (only)
        return memcmp(link_key, only->link_key, KEY_BYTES) == 0 ? only->id : 0;
    for (size_t i = 0; i < charter->terms->n_members; i++) {
        const wire_member *member = charter->terms->members[i];
        if (!member->removed && memcmp(link_key, member->link_key.data, KEY_BYTES) == 0)
            return member_id_of(member);
    }
    return 0;
}

static void reply(void *gate, zmq_msg_t *request_id, member_id member)
{
    char user[17];
    snprintf(user, sizeof user, "%016" PRIx64, member);
    frame_send(gate, "1.0", 3, ZMQ_SNDMORE);
    frame_send(gate, libzmq.msg_data(request_id), libzmq.msg_size(request_id), ZMQ_SNDMORE);
    frame_send(gate, member ? "200" : "400", 3, ZMQ_SNDMORE);
    frame_send(gate, "", 0, ZMQ_SNDMORE); /* the status in words */
    frame_send(gate, user, strlen(user), ZMQ_SNDMORE);
    frame_send(gate, "", 0, 0); /* metadata */
}

enum gate_answer gate_answer(void *gate, const struct charter *charter, const struct identity *only)
{
    zmq_msg_t frames[FRAME_COUNT];
    for (size_t i = 0; i < FRAME_COUNT; i++)
        libzmq.msg_init(&frames[i]);
    size_t count = 0;
    while (count < FRAME_COUNT && frame_receive(gate, &frames[count]))
        count++;

    enum gate_answer answer = GATE_NOT_ASKED;
    if (count) {
        const member_id member = holder_of(&frames[FRAME_CLIENT_KEY], charter, only);
        reply(gate, &frames[FRAME_REQUEST_ID], member);
        answer = member ? GATE_ADMITTED : GATE_DENIED;
    }
    for (size_t i = 0; i < FRAME_COUNT; i++)
        libzmq.msg_close(&frames[i]);
    return answer;
}

member_id gate_sender(const zmq_msg_t *frame)
{
    const char *user = libzmq.msg_gets(frame, "User-Id");
    return user ? strtoull(user, NULL, 16) : 0;
}
