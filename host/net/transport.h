/* Messages between members, over ZeroMQ with CURVE. No call blocks but transport_wait, and a
 * message for which there is no room is dropped.
 *
 * A handshake costs as much as dozens of messages. So connections are kept, and are used in both
 * directions, whichever end dialled. */
#pragma once

#include "proto/driver.h"

/* As many as a charter can have members. */
enum { LINKS_TO_ALL = 25000 };

struct transport;

/* It keeps at most `max_links` dialled connections, and fewer if open files are short. */
struct transport *transport_new(const struct identity *self, size_t max_links, struct error *error);
void transport_destroy(struct transport **transport);

/* From now on it keeps no more than this either. */
void transport_limit_links(struct transport *transport, size_t limit);

/* Whom to admit and by which keys to dial, and where to count refusals (by enum counter). Both are
 * borrowed until the next call, and must be set before any message moves. */
void transport_follow(struct transport *transport, const struct charter *charter,
                      uint64_t *counters);

/* Either, or neither: admit the active roster on a listening socket, which is taken over; or admit
 * only our own key, at address_of_agent. */
bool transport_listen(struct transport *transport, int fd, struct error *error);
bool transport_listen_locally(struct transport *transport, struct error *error);

/* `address` is where to dial if no connection will do; NULL if there is nowhere. */
void transport_send(struct transport *transport, const struct send *send, const char *address);

/* False if nothing has come since the last wait. The payload lasts until the next call. */
bool transport_receive(struct transport *transport, struct peer *from, byte_span *payload);

/* Sleeps until a message may have come. True if a descriptor given to transport_wake_on is
 * readable. */
bool transport_wait(struct transport *transport, uint64_t timeout_ms);
bool transport_wake_on(struct transport *transport, int fd, struct error *error);
/* This one ends the sleep too, but not with true. */
bool transport_stir_on(struct transport *transport, int fd, struct error *error);

/* How many connections it has dialled in all. */
uint64_t transport_dials(const struct transport *transport);
