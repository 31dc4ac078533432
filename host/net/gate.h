/* Who may connect. During each handshake ZeroMQ asks this, by its ZAP protocol (RFC 27), about the
 * key that the dialler has proved to hold. */
#pragma once

#include <zmq.h>

#include "proto/charter.h"

/* Open it before any socket listens: with no gate, ZeroMQ admits every key. NULL on failure. */
void *gate_open(void *context);

enum gate_answer { GATE_NOT_ASKED, GATE_ADMITTED, GATE_DENIED };

/* Answers one request. It admits the active roster, or if `only` is not NULL, that key alone. */
enum gate_answer gate_answer(void *gate, const struct charter *charter,
                             const struct identity *only);

/* Whom the gate admitted on the connection that this frame came by; zero if nobody. */
member_id gate_sender(const zmq_msg_t *frame);
