/* The administrator's part of enrolment.h. */
#include <sodium.h>
#include <time.h>

#include "base/text.h"
#include "formats/document.h"
#include "host/session/amendment.h"
#include "host/session/amounts.h"
#include "host/session/enrolment.h"
#include "host/session/roster.h"
#include "host/session/token.h"
#include "proto/codec.h"

enum { DEFAULT_PRICE_MICRO = 1000000 };

static bool check_vacancy(const struct charter *charter, wire_role role, const char *name,
                          struct error *error)
{
    return !charter_named(charter, role, name) ||
           error_set(error, ERROR_ANSWER_IS_NO,
                     "the name of %s %s is taken; choose another, or first %s that member",
                     member_role_name(role), text_quoted(name).text,
                     role == WIRE__ROLE__NODE ? "fence" : "revoke");
}

static bool check_invitee(const struct charter *charter, const struct invitee *invitee,
                          struct error *error)
{
    if (!text_is_name(invitee->name))
        return error_set(error, ERROR_INPUT,
                         "--%s: %s is not a name; use 1 to 253 bytes, with no control characters",
                         member_role_name(invitee->role), text_quoted(invitee->name).text);
    if (invitee->role != WIRE__ROLE__NODE && charter->nodes.count == 0)
        return error_set(error, ERROR_ANSWER_IS_NO,
                         "the pool has no node through which a newcomer could find it; invite "
                         "and accept a node first");
    return check_vacancy(charter, invitee->role, invitee->name, error);
}

bool enrolment_invite(struct session *session, const struct invitee *invitee, json_t *document,
                      struct error *error)
{
    const struct charter *charter = session->charter;
    struct arena *arena = &session->arena;
    const time_t expires = time(NULL) + (time_t)MIN(invitee->valid_seconds, 1e9);
    wire_offer *offer =
        WIRE(offer, .pool = charter->pool, .expires_unix_seconds = (uint64_t)expires,
             .role = invitee->role, .name = (char *)invitee->name,
             .price_micro = invitee->role == WIRE__ROLE__NODE ? DEFAULT_PRICE_MICRO : 0);
    if (!check_invitee(charter, invitee, error) ||
        (invitee->price && !price_read(invitee->price, &offer->price_micro, error)) ||
        !quota_read(arena, invitee->quota, charter->terms, &offer->quota, error))
        return false;
    while (!offer->invitation)
        randombytes_buf(&offer->invitation, sizeof offer->invitation);

    const wire_invitation *invitation =
        WIRE(invitation, .offer = signed_make(arena, &session->identity, &offer->base),
             .news = session_news(session));
    roster_describe_pool(charter, document);
    document_set(document, "role", json_string(member_role_name(invitee->role)));
    document_set(document, "name", json_string(invitee->name));
    document_set(document, "expires", document_time((uint64_t)expires * 1000));
    document_set(document, "invitation",
                 json_string(token_text(arena, TOKEN_INVITATION, &invitation->base)));
    return true;
}

const wire_offer *offer_open(struct arena *arena, const wire_signed *sealed,
                             const struct charter *charter, struct error *error)
{
    const wire_offer *offer = sealed ? signed_open(arena, sealed, &wire__offer__descriptor) : NULL;
    const wire_member *signer = offer ? charter_active(charter, key_id(sealed->signer.data)) : NULL;
    if (!offer || !offer->invitation || !member_role_name(offer->role) ||
        !text_is_name(offer->name))
        error_format(error, ERROR_INPUT, "the invitation is damaged or forged");
    else if (offer->pool != charter->pool)
        error_format(error, ERROR_INPUT, "the invitation is to another pool than this %s",
                     text_quoted(charter->terms->name).text);
    else if (!signer || signer->role != WIRE__ROLE__ADMINISTRATOR ||
             !bytes_equal(signer->key, sealed->signer))
        error_format(error, ERROR_ANSWER_IS_NO,
                     "the invitation is not from one of the pool's present administrators");
    else if ((uint64_t)time(NULL) >= offer->expires_unix_seconds)
        error_format(error, ERROR_ANSWER_IS_NO, "the invitation has expired; it takes a new one");
    else
        return offer;
    return NULL;
}

static bool check_unused(const struct charter *charter, const wire_offer *offer, member_id newcomer,
                         struct error *error)
{
    for (size_t i = 0; i < charter->terms->n_members; i++) {
        const wire_member *member = charter->terms->members[i];
        if (member->invitation != offer->invitation)
            continue;
        return error_set(error, ERROR_ANSWER_IS_NO, "the invitation for %s has been used; %s",
                         text_quoted(offer->name).text,
                         member_id_of(member) == newcomer && !member->removed
                             ? "this reply is accepted already, and `colloc charter --publish` "
                               "hands the charter out again"
                             : "each new key takes a new one");
    }
    return check_vacancy(charter, offer->role, offer->name, error);
}

/* Most often it is a default that two members on one machine share. */
static bool check_address_is_free(struct session *session, const char *address, struct error *error)
{
    const wire_charter *terms = session->charter->terms;
    for (size_t i = 0; i < terms->n_members; i++) {
        const wire_member *member = terms->members[i];
        if (!member->removed &&
            strcmp(session_address_of(session, member_id_of(member)), address) == 0)
            return error_set(error, ERROR_ANSWER_IS_NO,
                             "%s %s is at %s already; remove it first, or join again with another "
                             "--listen",
                             member_role_name(member->role), text_quoted(member->name).text,
                             address);
    }
    return true;
}

bool enrolment_accept(struct session *session, const wire_signed *sealed, json_t *document,
                      struct error *error)
{
    const wire_reply *reply = signed_open(&session->arena, sealed, &wire__reply__descriptor);
    uint8_t link_key[KEY_BYTES];
    if (!reply || !key_to_link_key(sealed->signer.data, link_key))
        return error_set(error, ERROR_INPUT,
                         "the reply is damaged or forged: its signature does not hold");
    const member_id id = key_id(sealed->signer.data);
    const wire_offer *offer = offer_open(&session->arena, reply->offer, session->charter, error);
    if (!offer || !check_unused(session->charter, offer, id, error))
        return false;
    if (member_role_listens(offer->role) &&
        !(enrolment_check_address("the reply", reply->address, error) &&
          check_address_is_free(session, reply->address, error)))
        return false;

    struct draft draft = draft_amend(session->charter);
    wire_member *member =
        draft_add_member(&draft, offer->role, offer->name, sealed->signer.data, link_key);
    member->invitation = offer->invitation;
    member->price_micro = offer->price_micro;
    member->quota = offer->quota;
    if (member_role_listens(offer->role))
        member->address = reply->address;
    if (!amendment_sign(session, &draft, error))
        return false;

    document_set(document, "member", roster_member(session, charter_member(session->charter, id)));
    if (member_role_listens(offer->role) && !tidings_hand_to(session, id))
        SESSION_NOTE(session,
                     "%s does not answer at %s; start it, and then run `colloc charter --publish`",
                     text_quoted(offer->name).text, reply->address);
    return true;
}
