/* One command's dealings with a pool, as the member whose config it was given.
 *
 * An administrator has no daemon, so its commands hold its database, one at a time, and store what
 * they learn. Any other member's commands read its daemon's bulletin, and store nothing. */
#pragma once

#include "host/member/config.h"
#include "host/member/store.h"
#include "host/net/client.h"
#include "proto/adverts.h"

typedef VEC(member_id) member_list;

/* A node or a coordinator, as this command last found it. */
struct station {
    const char *asked_at; /* NULL until it is asked */
    bool has_answered;
    bool ignores_advert; /* the charter has a newer address */
    uint64_t charter_number, charter_digest;
};

struct session {
    struct config config;
    struct identity identity;
    struct charter *charter;
    struct adverts adverts;
    VEC(struct charter *) rivals; /* that neither follow nor precede ours: fork.h */
    VEC(const char *) notes;      /* for the user */
    uint64_t patience_ms;         /* before a member counts as silent */
    struct arena arena;

    struct store *store; /* NULL unless this command holds the database */
    int lock_fd;
    struct client *client;
    VEC(struct station *) stations;
    struct id_index station_positions, examined_digests;
};

#define SESSION_NOTE(session, ...)                                                                 \
    vec_push(&(session)->notes, arena_format(&(session)->arena, __VA_ARGS__))

/* The session is to be closed either way. */
bool session_open(struct session *session, const char *config_path, uint64_t patience_ms,
                  struct error *error);
void session_close(struct session *session);

/* Lets the administrator's next command in. Nothing is stored after this. */
void session_release(struct session *session);

/* `purpose` ends the sentence "only ... can". */
bool session_require_role(const struct session *session, wire_role role, const char *purpose,
                          struct error *error);

/* An active member of that role and name; NULL if there is none. */
const wire_member *session_find(const struct session *session, wire_role role, const char *name,
                                struct error *error);

/* Stores the charter, and takes it over either way. Pointers into the last one are then stale. */
bool session_adopt(struct session *session, struct charter *charter, struct error *error);
bool session_take_adverts(struct session *session, const wire_news *news, struct error *error);

/* Takes a newer charter from the bulletin, if there is one. */
void session_reread(struct session *session);

/* The charter, and the adverts of those who have moved or closed: all that it takes to find the
 * pool. */
wire_news *session_news(struct session *session);

/* Takes such news into the member's database. Its daemon must be stopped. */
bool session_import(struct session *session, const wire_news *news, struct error *error);

const char *session_address_of(struct session *session, member_id member);
struct station *session_station(struct session *session, member_id member);

/* NULL unless the node has said that it is closed, and so is off or may be at any moment. */
const wire_closure *session_closure(const struct session *session, member_id node);

/* How long to wait for that many members, asked at once. */
uint64_t session_patience_ms(const struct session *session, size_t count);

/* Puts the question to each of them at once, and updates their stations. The result is beside
 * `members`, and its answers last until the next call. */
const struct question *session_ask(struct session *session, const member_id *members, size_t count,
                                   struct question question);

#define QUESTION(message, answer_name)                                                             \
    ((struct question){.body = &(message)->base, .answer_type = &wire__##answer_name##__descriptor})
