/* How members come to a pool. An administrator signs an offer; the newcomer makes its key where it
 * will stay, and signs a reply that holds the offer; any administrator then signs it into the
 * charter. Texts are as the user typed them, and NULL if not given. */
#pragma once

#include <jansson.h>

#include "host/session/session.h"
#include "proto/gentleness.h"

enum { DEFAULT_NODE_PORT = 7460, DEFAULT_COORDINATOR_PORT = 7461, DEFAULT_POWER_PORT = 7463 };

struct founding {
    const char *folder, *name, *resources;
    const struct rules *rules;
    uint64_t failures;
    struct gentleness gentleness;
    struct policy policy;
};

struct invitee {
    wire_role role;
    const char *name, *price, *quota;
    double valid_seconds;
};

struct joining {
    const char *invitation; /* as token_read takes it */
    const char *folder, *listen, *advertise, *capacity, *reserve, *labels, *driver;
};

/* These two make a member's files, and replace none. All four add what they did to the document. */
bool enrolment_found(const struct founding *founding, json_t *document, struct error *error);
bool enrolment_join(const struct joining *joining, json_t *document, struct error *error);

/* These two come after amendment_prepare. The reply is a token's message. */
bool enrolment_invite(struct session *session, const struct invitee *invitee, json_t *document,
                      struct error *error);
bool enrolment_accept(struct session *session, const wire_signed *reply, json_t *document,
                      struct error *error);

/* NULL unless a present administrator of that pool signed it, and it is still good. */
const wire_offer *offer_open(struct arena *arena, const wire_signed *sealed,
                             const struct charter *charter, struct error *error);

/* Could others dial it? The error starts with `place`. */
bool enrolment_check_address(const char *place, const char *address, struct error *error);
