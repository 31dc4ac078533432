#include "host/net/curve.h"

#include <errno.h>
#include <sodium.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#include "base/text.h"
#include "proto/codec.h"

enum {
    SEND_QUEUE_MESSAGES = 256,
    RECEIVE_QUEUE_MESSAGES = 64,
    FIRST_RECONNECT_MS = 100,
    LAST_RECONNECT_MS = 10000,
    /* A thousand nodes that start on one machine keep each other waiting. */
    HANDSHAKE_MS = 120000,
    /* The kernel clears away connections whose other end has vanished, and wakes nobody for it. */
    KEEPALIVE_SECONDS = 300,
    ROUTING_ID_BYTES = 16,
};

static bool set_number(void *socket, int option, int value)
{
    return libzmq.setsockopt(socket, option, &value, sizeof value) == 0;
}

static bool set_key(void *socket, int option, const uint8_t key[KEY_BYTES])
{
    return libzmq.setsockopt(socket, option, key, KEY_BYTES) == 0;
}

static bool set_common(void *socket, const struct identity *self)
{
    /* ZeroMQ hangs up on a larger frame without saying why. Up to this, we see the cause. */
    const int64_t max_frame_bytes = 2 * (int64_t)MAX_MESSAGE_BYTES;
    return socket && set_number(socket, ZMQ_LINGER, 0) &&
           libzmq.setsockopt(socket, ZMQ_MAXMSGSIZE, &max_frame_bytes, sizeof max_frame_bytes) ==
               0 &&
           set_number(socket, ZMQ_SNDHWM, SEND_QUEUE_MESSAGES) &&
           set_number(socket, ZMQ_RCVHWM, RECEIVE_QUEUE_MESSAGES) &&
           set_number(socket, ZMQ_HANDSHAKE_IVL, HANDSHAKE_MS) &&
           set_number(socket, ZMQ_TCP_KEEPALIVE, true) &&
           set_number(socket, ZMQ_TCP_KEEPALIVE_IDLE, KEEPALIVE_SECONDS) &&
           set_key(socket, ZMQ_CURVE_SECRETKEY, self->link_secret);
}

static bool set_server(void *socket, const struct identity *self)
{
    static const char domain[] = "colloc";
    return set_common(socket, self) && set_number(socket, ZMQ_CURVE_SERVER, true) &&
           libzmq.setsockopt(socket, ZMQ_ZAP_DOMAIN, domain, strlen(domain)) == 0 &&
           set_number(socket, ZMQ_ROUTER_MANDATORY, true);
}

static void *discard(void *socket)
{
    const int cause = errno;
    if (socket)
        libzmq.close(socket);
    errno = cause;
    return NULL;
}

void *curve_listen(void *context, const struct identity *self, int fd)
{
    void *socket = libzmq.socket(context, ZMQ_ROUTER);
    if (set_server(socket, self) && set_number(socket, ZMQ_USE_FD, fd) &&
        libzmq.bind(socket, "tcp://*:*") == 0) /* with ZMQ_USE_FD, only the scheme counts */
        return socket;
    close(fd);
    return discard(socket);
}

void *curve_listen_locally(void *context, const struct identity *self, const char *name)
{
    char endpoint[MAX_NAME_BYTES];
    snprintf(endpoint, sizeof endpoint, "ipc://%s", name);
    void *socket = libzmq.socket(context, ZMQ_ROUTER);
    return set_server(socket, self) && libzmq.bind(socket, endpoint) == 0 ? socket
                                                                          : discard(socket);
}

/* A ROUTER lets a dialler choose its routing id, and by default numbers them in turn. A member
 * could then take the id of a connection that has closed, and get what was meant for another. */
static bool set_secret_routing_id(void *socket)
{
    uint8_t id[ROUTING_ID_BYTES];
    randombytes_buf(id, sizeof id);
    id[0] |= 1; /* ids that start with zero are ZeroMQ's own */
    return libzmq.setsockopt(socket, ZMQ_ROUTING_ID, id, sizeof id) == 0;
}

void *curve_dial(void *context, const struct identity *self, const uint8_t link_key[KEY_BYTES],
                 const char *address, bool prefers_ipv6)
{
    char endpoint[2 * MAX_NAME_BYTES];
    snprintf(endpoint, sizeof endpoint, "%s://%s", address[0] == '@' ? "ipc" : "tcp", address);
    void *socket = libzmq.socket(context, ZMQ_DEALER);
    const bool done = set_common(socket, self) && set_secret_routing_id(socket) &&
                      set_key(socket, ZMQ_CURVE_PUBLICKEY, self->link_key) &&
                      set_key(socket, ZMQ_CURVE_SERVERKEY, link_key) &&
                      set_number(socket, ZMQ_IPV6, prefers_ipv6 || address[0] == '[') &&
                      set_number(socket, ZMQ_RECONNECT_IVL, FIRST_RECONNECT_MS) &&
                      set_number(socket, ZMQ_RECONNECT_IVL_MAX, LAST_RECONNECT_MS) &&
                      libzmq.connect(socket, endpoint) == 0;
    return done ? socket : discard(socket);
}

/* Its queue has no limit, as ZeroMQ's thread would block on a full one. */
void *curve_watch_endings(void *context, void *listener)
{
    static const char endpoint[] = "inproc://endings";
    void *socket = libzmq.socket(context, ZMQ_PAIR);
    const bool done = socket && set_number(socket, ZMQ_LINGER, 0) &&
                      set_number(socket, ZMQ_RCVHWM, 0) && libzmq.connect(socket, endpoint) == 0 &&
                      libzmq.socket_monitor(listener, endpoint, ZMQ_EVENT_DISCONNECTED) == 0;
    return done ? socket : discard(socket);
}

bool frame_send(void *socket, const void *bytes, size_t size_bytes, int flags)
{
    while (libzmq.send(socket, bytes, size_bytes, flags | ZMQ_DONTWAIT) < 0)
        if (errno != EINTR)
            return false;
    return true;
}

bool frame_receive(void *socket, zmq_msg_t *frame)
{
    while (libzmq.msg_recv(frame, socket, ZMQ_DONTWAIT) < 0)
        if (errno != EINTR)
            return false;
    return true;
}
