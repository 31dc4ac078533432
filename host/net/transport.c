#include "host/net/transport.h"

#include <errno.h>
#include <sodium.h>

#include "base/clock.h"
#include "host/net/address.h"
#include "host/net/contact.h"
#include "host/net/curve.h"
#include "host/net/gate.h"
#include "host/open_files.h"
#include "proto/codec.h"

/* Handshakes and refused messages that one call deals with before it returns. */
enum { MAX_SPENT_TURNS = 256 };

struct transport {
    struct identity self;
    const struct charter *charter;
    uint64_t *counters;

    void *context;
    struct poller poller;
    struct channel gate, listener, endings;
    bool listens_locally;
    zmq_msg_t routing_id, body; /* of the last message */

    VEC(struct contact *) contacts;
    struct id_index positions;
    uint64_t last_route;

    TAILQ_HEAD(, contact) links; /* the first is the longest unused */
    size_t link_count, link_limit, max_links;
    uint64_t dials;
    struct redial_pace pace;
};

static struct contact *contact_of(struct transport *transport, member_id id)
{
    const uint32_t position = id_index_get(&transport->positions, id);
    if (position != INDEX_NONE)
        return transport->contacts.items[position];
    struct contact *contact = alloc_zeroed(1, sizeof *contact);
    contact->id = id;
    id_index_put(&transport->positions, id, (uint32_t)transport->contacts.count);
    vec_push(&transport->contacts, contact);
    return contact;
}

/* The links that we dial. */

static void link_close(struct transport *transport, struct contact *contact)
{
    if (!contact->link.socket)
        return;
    poller_remove(&transport->poller, &contact->link);
    TAILQ_REMOVE(&transport->links, contact, by_use);
    transport->link_count--;
    free(contact->link_address);
    contact->link_address = NULL;
    contact->link_route = 0;
    contact->prefers_link = false;
}

/* ZeroMQ tries only one of a name's addresses, so the two families take turns. A command would not
 * wait for the second turn, so a name with no IPv4 address is found out first. That blocks, but
 * only once, and on the lookup that ZeroMQ's thread is about to block on. */
static bool is_ipv6_next(struct contact *contact, const char *address)
{
    if (!contact->is_looked_up && address[0] != '@')
        contact->is_ipv6_only = address_is_ipv6_only(address);
    contact->is_looked_up = true;
    return contact->is_ipv6_only || contact->patience.redials % 2;
}

static bool link_open(struct transport *transport, struct contact *contact, const char *address)
{
    const wire_member *member = charter_member(transport->charter, contact->id);
    if (!member || !address)
        return false;
    if (transport->link_count == transport->link_limit)
        link_close(transport, TAILQ_FIRST(&transport->links));
    void *socket = curve_dial(transport->context, &transport->self, member->link_key.data, address,
                              is_ipv6_next(contact, address));
    if (!socket || !poller_add(&transport->poller, &contact->link, socket))
        return false;
    TAILQ_INSERT_TAIL(&transport->links, contact, by_use);
    transport->link_count++;
    transport->dials++;
    contact->link_address = alloc_text(address);
    contact->link_route = ++transport->last_route;
    contact->patience.is_waiting = false;
    return true;
}

static void link_touch(struct transport *transport, struct contact *contact)
{
    TAILQ_REMOVE(&transport->links, contact, by_use);
    TAILQ_INSERT_TAIL(&transport->links, contact, by_use);
}

/* Sending. Each of these is true if it has taken care of the message, if only by dropping it. */

static bool send_on_link(struct transport *transport, struct contact *contact, byte_span payload)
{
    link_touch(transport, contact);
    poller_enqueue(&transport->poller, &contact->link);
    if (frame_send(contact->link.socket, payload.data, payload.len, 0))
        return true;
    const uint64_t now_ms = clock_now_ms();
    patience_asked(&contact->patience, now_ms);
    if (!patience_runs_out(&contact->patience, &transport->pace, SYMPTOM_REFUSING, now_ms))
        return true;
    link_close(transport, contact);
    return false;
}

static bool send_inbound(struct transport *transport, struct contact *contact,
                         struct inbound *inbound, byte_span payload)
{
    void *router = transport->listener.socket;
    poller_enqueue(&transport->poller, &transport->listener);
    if (frame_send(router, inbound->routing_id.data, inbound->routing_id.len, ZMQ_SNDMORE))
        frame_send(router, payload.data, payload.len, 0);
    else if (errno == EHOSTUNREACH) {
        contact_forget(contact, inbound);
        return false;
    }
    return true;
}

static bool send_by_route(struct transport *transport, struct contact *contact,
                          const struct send *send)
{
    if (send->to.route == contact->link_route)
        return send_on_link(transport, contact, send->payload);
    struct inbound *inbound = contact_inbound(contact, send->to.route);
    return inbound && send_inbound(transport, contact, inbound, send->payload);
}

static void send_anyhow(struct transport *transport, struct contact *contact, byte_span payload,
                        const char *address)
{
    /* Whoever dialled us under our own key is a command, and not us. */
    while (contact->inbound.count && !contact->prefers_link && contact->id != transport->self.id)
        if (send_inbound(transport, contact, vec_last(&contact->inbound), payload))
            return;
    if (contact->link.socket && send_on_link(transport, contact, payload))
        return;
    if (link_open(transport, contact, address))
        send_on_link(transport, contact, payload);
}

static bool has_unread(struct transport *transport, struct channel *channel)
{
    int events = 0;
    if (!channel->socket)
        return false;
    poller_enqueue(&transport->poller, channel);
    libzmq.getsockopt(channel->socket, ZMQ_EVENTS, &events, &(size_t){sizeof events});
    return events & ZMQ_POLLIN;
}

static void drop_stale_connections(struct transport *transport, struct contact *contact,
                                   const char *address, uint64_t now_ms)
{
    if (contact->link.socket && strcmp(contact->link_address, address) != 0) {
        link_close(transport, contact);
        contact->patience = (struct patience){0};
    }
    /* The answer may have come while this process was busy. */
    if (contact->patience.is_waiting && !has_unread(transport, &contact->link) &&
        patience_runs_out(&contact->patience, &transport->pace, SYMPTOM_SILENT, now_ms)) {
        link_close(transport, contact);
        contact_forget_all(contact);
    }
}

void transport_send(struct transport *transport, const struct send *send, const char *address)
{
    struct contact *contact = contact_of(transport, send->to.id);
    const uint64_t now_ms = clock_now_ms();
    if (address)
        drop_stale_connections(transport, contact, address, now_ms);
    const bool is_done = send->to.route && (send_by_route(transport, contact, send) ||
                                            contact->id == transport->self.id);
    if (!is_done)
        send_anyhow(transport, contact, send->payload, address);
    if (send->expects_answer)
        patience_asked(&contact->patience, now_ms);
}

/* Receiving. */

enum turn { TURN_EMPTY, TURN_SPENT, TURN_MESSAGE };

static byte_span frame_bytes(zmq_msg_t *frame)
{
    return (byte_span){libzmq.msg_size(frame), libzmq.msg_data(frame)};
}

static enum turn read_body(struct transport *transport, void *socket)
{
    if (!frame_receive(socket, &transport->body))
        return TURN_EMPTY;
    if (libzmq.msg_more(&transport->body)) {
        while (libzmq.msg_more(&transport->body) && frame_receive(socket, &transport->body))
            continue;
        transport->counters[COUNTER_REFUSED_MALFORMED]++;
        return TURN_SPENT;
    }
    if (libzmq.msg_size(&transport->body) > MAX_MESSAGE_BYTES) {
        transport->counters[COUNTER_REFUSED_OVERSIZED]++;
        return TURN_SPENT;
    }
    return TURN_MESSAGE;
}

static enum turn read_gate(struct transport *transport)
{
    const enum gate_answer answer =
        gate_answer(transport->gate.socket, transport->charter,
                    transport->listens_locally ? &transport->self : NULL);
    transport->counters[COUNTER_REFUSED_STRANGERS] += answer == GATE_DENIED;
    return answer == GATE_NOT_ASKED ? TURN_EMPTY : TURN_SPENT;
}

static enum turn read_endings(struct transport *transport)
{
    if (!frame_receive(transport->endings.socket, &transport->body))
        return TURN_EMPTY;
    transport->counters[COUNTER_CONNECTIONS_ENDED] += !libzmq.msg_more(&transport->body);
    return TURN_SPENT;
}

static enum turn read_listener(struct transport *transport, struct peer *from)
{
    if (!frame_receive(transport->listener.socket, &transport->routing_id))
        return TURN_EMPTY;
    if (read_body(transport, transport->listener.socket) != TURN_MESSAGE)
        return TURN_SPENT;
    const member_id sender = gate_sender(&transport->body);
    if (!sender)
        return TURN_SPENT;
    struct contact *contact = contact_of(transport, sender);
    *from =
        (struct peer){sender, contact_heard_inbound(contact, frame_bytes(&transport->routing_id),
                                                    ++transport->last_route)};
    contact->prefers_link = false;
    patience_heard(&contact->patience, &transport->pace, clock_now_ms());
    return TURN_MESSAGE;
}

static enum turn read_link(struct transport *transport, struct contact *contact, struct peer *from)
{
    const enum turn turn = read_body(transport, contact->link.socket);
    if (turn != TURN_MESSAGE)
        return turn;
    contact->prefers_link = true;
    patience_heard(&contact->patience, &transport->pace, clock_now_ms());
    link_touch(transport, contact);
    *from = (struct peer){contact->id, contact->link_route};
    return TURN_MESSAGE;
}

static enum turn take_turn(struct transport *transport, struct channel *channel, struct peer *from)
{
    if (channel == &transport->gate)
        return read_gate(transport);
    if (channel == &transport->endings)
        return read_endings(transport);
    if (channel == &transport->listener)
        return read_listener(transport, from);
    return read_link(transport, (struct contact *)channel, from);
}

bool transport_receive(struct transport *transport, struct peer *from, byte_span *payload)
{
    struct channel *channel;
    for (int spent = 0;
         spent < MAX_SPENT_TURNS && (channel = poller_dequeue(&transport->poller));) {
        const enum turn turn = take_turn(transport, channel, from);
        spent += turn == TURN_SPENT;
        if (turn != TURN_EMPTY)
            poller_enqueue(&transport->poller, channel);
        if (turn == TURN_MESSAGE) {
            *payload = frame_bytes(&transport->body);
            return true;
        }
    }
    return false;
}

bool transport_wait(struct transport *transport, uint64_t timeout_ms)
{
    return poller_wait(&transport->poller, timeout_ms);
}

/* Setting up. */

bool transport_wake_on(struct transport *transport, int fd, struct error *error)
{
    return poller_wake_on(&transport->poller, fd) || error_set_errno(error, "cannot wait");
}

bool transport_stir_on(struct transport *transport, int fd, struct error *error)
{
    return poller_stir_on(&transport->poller, fd) || error_set_errno(error, "cannot wait");
}

void transport_limit_links(struct transport *transport, size_t limit)
{
    transport->link_limit = MIN(limit, transport->max_links);
    while (transport->link_count > transport->link_limit)
        link_close(transport, TAILQ_FIRST(&transport->links));
}

void transport_follow(struct transport *transport, const struct charter *charter,
                      uint64_t *counters)
{
    transport->charter = charter;
    transport->counters = counters;
}

static bool take_listener(struct transport *transport, void *router)
{
    if (!router || !poller_add(&transport->poller, &transport->listener, router))
        return false;
    void *endings = curve_watch_endings(transport->context, router);
    return endings && poller_add(&transport->poller, &transport->endings, endings);
}

bool transport_listen(struct transport *transport, int fd, struct error *error)
{
    void *router = curve_listen(transport->context, &transport->self, fd);
    return take_listener(transport, router) || error_set_errno(error, "cannot listen");
}

bool transport_listen_locally(struct transport *transport, struct error *error)
{
    const struct local_address address = address_of_agent(transport->self.id);
    transport->listens_locally = true;
    void *router = curve_listen_locally(transport->context, &transport->self, address.text);
    return take_listener(transport, router) ||
           error_set_errno(error, "cannot listen on %s (is this tenant's agent running already?)",
                           address.text);
}

uint64_t transport_dials(const struct transport *transport)
{
    return transport->dials;
}

static bool start_zeromq(struct transport *transport, struct error *error)
{
    /* A closed socket keeps its place until ZeroMQ's own thread has got round to it. */
    const size_t max_sockets = 2 * transport->max_links + SPARE_FILES;
    transport->context = libzmq.ctx_new();
    void *gate = NULL;
    if (transport->context &&
        libzmq.ctx_set(transport->context, ZMQ_MAX_SOCKETS, (int)max_sockets) == 0)
        gate = gate_open(transport->context);
    return (gate && poller_add(&transport->poller, &transport->gate, gate)) ||
           error_set_errno(error, "cannot start ZeroMQ");
}

struct transport *transport_new(const struct identity *self, size_t max_links, struct error *error)
{
    if (!libzmq_load(error))
        return NULL;
    const uint64_t files = MAX(open_files_raise(), SPARE_FILES + FILES_PER_LINK);
    struct transport *transport = alloc_zeroed(1, sizeof *transport);
    transport->self = *self;
    transport->max_links = MIN(max_links, (files - SPARE_FILES) / FILES_PER_LINK);
    transport->link_limit = transport->max_links;
    TAILQ_INIT(&transport->links);
    libzmq.msg_init(&transport->routing_id);
    libzmq.msg_init(&transport->body);
    if (!poller_open(&transport->poller, error) || !start_zeromq(transport, error))
        transport_destroy(&transport);
    return transport;
}

void transport_destroy(struct transport **transport)
{
    struct transport *ending = *transport;
    if (!ending)
        return;
    VEC_EACH(contact, &ending->contacts) {
        link_close(ending, *contact);
        contact_forget_all(*contact);
        free(*contact);
    }
    vec_free(&ending->contacts);
    id_index_free(&ending->positions);
    libzmq.msg_close(&ending->routing_id);
    libzmq.msg_close(&ending->body);
    /* First, or ZeroMQ's thread could wait for ever to tell a socket that is gone. */
    if (ending->listener.socket)
        libzmq.socket_monitor(ending->listener.socket, NULL, 0);
    poller_remove(&ending->poller, &ending->endings);
    poller_remove(&ending->poller, &ending->listener);
    poller_remove(&ending->poller, &ending->gate);
    while (ending->context && libzmq.ctx_term(ending->context) != 0 && errno == EINTR)
        continue;
    poller_close(&ending->poller);
    sodium_memzero(&ending->self, sizeof ending->self);
    free(ending);
    *transport = NULL;
}
