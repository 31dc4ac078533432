/* ZeroMQ's functions, loaded late: see late_library.h. */
#pragma once

#include <zmq.h>

#include "base/error.h"

/* clang-format off */
#define LIBZMQ_FUNCTIONS(X)                                                                  \
    X(ctx_new) X(ctx_set) X(ctx_term)                                                        \
    X(socket) X(socket_monitor) X(getsockopt) X(setsockopt) X(bind) X(connect) X(close)      \
    X(send) X(msg_init) X(msg_recv) X(msg_data) X(msg_size) X(msg_more) X(msg_gets) X(msg_close)
/* clang-format on */

#define LIBZMQ_MEMBER(name) __typeof__(zmq_##name) *(name);

/* libzmq.bind is zmq_bind, and so on, once libzmq_load has returned true. */
extern struct libzmq {
    LIBZMQ_FUNCTIONS(LIBZMQ_MEMBER)
} libzmq;

/* Safe to call again, from any thread. */
bool libzmq_load(struct error *error);
