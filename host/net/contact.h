/* What the transport knows of one member: the connections to it, each with its route. */
#pragma once

#include "base/vec.h"
#include "host/net/patience.h"
#include "host/net/poller.h"
#include "proto/wire.h"

/* A connection that the member dialled. */
struct inbound {
    uint64_t route;
    byte_span routing_id; /* the ROUTER's name for it; owned */
};

struct contact {
    /* The connection that we dialled, if any. It is first, so that a channel leads to its contact.
     */
    struct channel link;
    uint64_t link_route;
    char *link_address;
    bool is_looked_up, is_ipv6_only;
    TAILQ_ENTRY(contact) by_use;

    member_id id;
    VEC(struct inbound) inbound; /* the last is the one last heard on */
    bool prefers_link;           /* it was last heard on the link */
    struct patience patience;
};

/* The route of the connection with that routing id. One that is new gets `fresh_route`. */
uint64_t contact_heard_inbound(struct contact *contact, byte_span routing_id, uint64_t fresh_route);

/* NULL if that route is not one of this member's. */
struct inbound *contact_inbound(struct contact *contact, uint64_t route);

void contact_forget(struct contact *contact, struct inbound *inbound);
void contact_forget_all(struct contact *contact);
