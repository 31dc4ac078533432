/* ZeroMQ sockets as every link has them: encrypted, bounded, and never blocking. */
#pragma once

#include "host/net/libzmq.h"
#include "proto/keys.h"

/* These three return NULL and set errno on failure. */

/* A ROUTER on a listening socket, which it takes over even if it fails. */
void *curve_listen(void *context, const struct identity *self, int fd);

/* A ROUTER on a Unix socket's @name. */
void *curve_listen_locally(void *context, const struct identity *self, const char *name);

/* A DEALER to HOST:PORT or @name, where only the holder of `link_key` can answer. A host name is
 * looked up for IPv4 unless `prefers_ipv6`. */
void *curve_dial(void *context, const struct identity *self, const uint8_t link_key[KEY_BYTES],
                 const char *address, bool prefers_ipv6);

/* A socket that gets a message whenever a connection to `listener` ends. That is all that ZeroMQ
 * tells of a peer that it hangs up on, for a huge frame or for not speaking its protocol. */
void *curve_watch_endings(void *context, void *listener);

/* False, with errno, if there is no room for the frame or none to read. */
bool frame_send(void *socket, const void *bytes, size_t size_bytes, int flags);
bool frame_receive(void *socket, zmq_msg_t *frame);
