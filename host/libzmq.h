/* ZeroMQ's functions, loaded when a process first needs a link. With the 15 libraries that it
 * brings, ZeroMQ takes longer to load than `plan` or `failover` take over a small cluster. */
#pragma once

#include <zmq.h>

#include "base/error.h"

#define LIBZMQ_FUNCTIONS(X)                                                                        \
    X(bind)                                                                                        \
    X(close) X(connect) X(ctx_new) X(ctx_set) X(ctx_term) X(getsockopt) X(msg_close) X(msg_data)   \
        X(msg_gets) X(msg_init) X(msg_more) X(msg_recv) X(msg_size) X(send) X(setsockopt)          \
            X(socket) X(socket_monitor)

#define LIBZMQ_MEMBER(name) __typeof__(zmq_##name) *(name);

/* libzmq.bind is zmq_bind, and so on, once libzmq_load has returned true. */
extern struct libzmq {
    LIBZMQ_FUNCTIONS(LIBZMQ_MEMBER)
} libzmq;

/* Safe to call again, from any thread. */
bool libzmq_load(struct error *error);
