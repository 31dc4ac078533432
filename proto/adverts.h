/* The newest advert of each member that has made one. A zeroed set is empty. */
#pragma once

#include "proto/charter.h"

struct advert {
    member_id member;
    byte_span bytes; /* as signed */
    const wire_advert *body;
    struct arena arena;
};

struct adverts {
    VEC(struct advert) all;
    struct id_index positions;
    uint64_t digest; /* equal for equal sets */
};

/* A member's whereabouts are its address, and whether it is closed. They are worth storing. */
enum advert_news { ADVERT_FORGED, ADVERT_NO_NEWS, ADVERT_NEW, ADVERT_NEW_WHEREABOUTS };

/* Checks an encoded advert, and keeps it if it is its member's newest. */
enum advert_news adverts_offer(struct adverts *adverts, const struct charter *charter,
                               byte_span bytes, member_id *member);

/* NULL if it has made none. */
const struct advert *adverts_of(const struct adverts *adverts, member_id member);

/* Zero if the advert is NULL, or not that of a closed node. */
static inline uint64_t advert_closing(const struct advert *advert)
{
    return advert && advert->body->closure ? advert->body->closure->closing : 0;
}

/* Drops those of fenced members. */
void adverts_prune(struct adverts *adverts, const struct charter *charter);

void adverts_free(struct adverts *adverts);
