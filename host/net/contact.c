#include "host/net/contact.h"

#include "proto/codec.h"

/* Nobody tells us when one closes, so the stalest make way. Many commands may share one key. */
enum { MAX_INBOUND = 64 };

uint64_t contact_heard_inbound(struct contact *contact, byte_span routing_id, uint64_t fresh_route)
{
    for (size_t i = contact->inbound.count; i-- > 0;) {
        const struct inbound known = contact->inbound.items[i];
        if (bytes_equal(known.routing_id, routing_id)) {
            vec_remove(&contact->inbound, &contact->inbound.items[i]);
            vec_push(&contact->inbound, known);
            return known.route;
        }
    }
    if (contact->inbound.count == MAX_INBOUND)
        contact_forget(contact, contact->inbound.items);
    routing_id.data = alloc_copy(routing_id.data, routing_id.len);
    vec_push(&contact->inbound, (struct inbound){fresh_route, routing_id});
    return fresh_route;
}

struct inbound *contact_inbound(struct contact *contact, uint64_t route)
{
    VEC_EACH(inbound, &contact->inbound)
        if (inbound->route == route)
            return inbound;
    return NULL;
}

void contact_forget(struct contact *contact, struct inbound *inbound)
{
    free(inbound->routing_id.data);
    vec_remove(&contact->inbound, inbound);
}

void contact_forget_all(struct contact *contact)
{
    VEC_EACH(inbound, &contact->inbound)
        free(inbound->routing_id.data);
    vec_free(&contact->inbound);
}
