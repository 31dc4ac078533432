#include "host/session/session.h"

#include <errno.h>
#include <fcntl.h>
#include <sodium.h>
#include <sys/file.h>
#include <unistd.h>

#include "base/text.h"
#include "host/member/bulletin.h"
#include "host/member/key_file.h"
#include "proto/closures.h"

/* The handshakes of a large pool take turns on one thread. */
enum { PATIENCE_PER_MEMBER_MS = 5 };

/* On the key, which unlike the config is never replaced by an editor. */
static bool wait_for_turn(struct session *session, struct error *error)
{
    const char *path = session->config.key_path;
    session->lock_fd = open(path, O_RDONLY | O_CLOEXEC);
    /* Where there are no such locks, the database still refuses a second command. */
    return (session->lock_fd >= 0 && (flock(session->lock_fd, LOCK_EX) == 0 || errno != EINTR)) ||
           error_set_errno(error, "%s: cannot lock it", path);
}

static bool take_news(struct session *session, const wire_news *news, struct error *error)
{
    session->charter = charter_open(news->charter, error);
    for (size_t i = 0; session->charter && i < news->n_adverts; i++)
        adverts_offer(&session->adverts, session->charter, news->adverts[i], &(member_id){0});
    return session->charter != NULL;
}

static bool read_database(struct session *session, struct error *error)
{
    const char *path = session->config.database_path;
    session->store = store_open(path, session->identity.id, error);
    const wire_news *news =
        session->store ? bulletin_from_store(&session->arena, session->store, error) : NULL;
    if (!news)
        return false;
    if (!take_news(session, news, error))
        error_prefix(error, "%s", path);
    return session->charter != NULL;
}

static bool read_charter(struct session *session, struct error *error)
{
    if (session->config.role == WIRE__ROLE__ADMINISTRATOR)
        return wait_for_turn(session, error) && read_database(session, error);
    const char *path = session->config.database_path;
    const wire_news *news = bulletin_read(&session->arena, path);
    if (news && take_news(session, news, error))
        return true;
    bool done = read_database(session, error);
    session_release(session);
    /* A daemon that was just starting has the database, and by now has posted its bulletin. */
    if (!done && (news = bulletin_read(&session->arena, path)))
        done = take_news(session, news, &(struct error){0});
    return done;
}

bool session_open(struct session *session, const char *config_path, uint64_t patience_ms,
                  struct error *error)
{
    *session = (struct session){.patience_ms = patience_ms, .lock_fd = -1};
    if (!config_read(&session->config, config_path, error) ||
        !key_file_read(session->config.key_path, &session->identity, error) ||
        !read_charter(session, error))
        return false;
    session->client = client_new(&session->identity, session->charter, error);
    return session->client != NULL;
}

void session_release(struct session *session)
{
    store_close(&session->store);
    if (session->lock_fd >= 0)
        close(session->lock_fd);
    session->lock_fd = -1;
}

void session_close(struct session *session)
{
    session_release(session);
    client_destroy(&session->client);
    charter_destroy(&session->charter);
    VEC_EACH(rival, &session->rivals)
        charter_destroy(rival);
    vec_free(&session->rivals);
    vec_free(&session->notes);
    vec_free(&session->stations);
    id_index_free(&session->station_positions);
    id_index_free(&session->examined_digests);
    adverts_free(&session->adverts);
    config_free(&session->config);
    arena_free(&session->arena);
    sodium_memzero(&session->identity, sizeof session->identity);
}

bool session_require_role(const struct session *session, wire_role role, const char *purpose,
                          struct error *error)
{
    return session->config.role == role ||
           error_set(error, ERROR_INPUT, "%s: has [%s], but it takes a config with [%s] to %s",
                     session->config.path, config_section(session->config.role),
                     config_section(role), purpose);
}

const wire_member *session_find(const struct session *session, wire_role role, const char *name,
                                struct error *error)
{
    const wire_member *member = charter_named(session->charter, role, name);
    if (!member)
        error_format(error, ERROR_INPUT,
                     "the pool has no %s %s; `colloc charter` lists its members",
                     member_role_name(role), text_quoted(name).text);
    return member;
}

static bool save(struct session *session, record_list *write, struct error *error)
{
    const bool done = !session->store || !write->count || store_write(session->store, write, error);
    records_free(write);
    return done;
}

bool session_adopt(struct session *session, struct charter *charter, struct error *error)
{
    record_list write = {0};
    records_put_bytes(&write, RECORD_CHARTER, 0, charter->bytes);
    if (!save(session, &write, error)) {
        charter_destroy(&charter);
        return false;
    }
    client_follow(session->client, charter);
    charter_destroy(&session->charter);
    session->charter = charter;
    return true;
}

bool session_take_adverts(struct session *session, const wire_news *news, struct error *error)
{
    record_list write = {0};
    for (size_t i = 0; i < news->n_adverts; i++) {
        member_id member;
        if (adverts_offer(&session->adverts, session->charter, news->adverts[i], &member) ==
            ADVERT_NEW_WHEREABOUTS)
            records_put_bytes(&write, RECORD_ADVERT, member, news->adverts[i]);
    }
    return save(session, &write, error);
}

void session_reread(struct session *session)
{
    struct arena arena = {0};
    struct error ignored;
    const wire_news *news = bulletin_read(&arena, session->config.database_path);
    struct charter *charter = news ? charter_open(news->charter, &ignored) : NULL;
    if (charter && charter_succeeds(charter, session->charter, &ignored))
        session_adopt(session, charter, &ignored);
    else
        charter_destroy(&charter);
    arena_free(&arena);
}

wire_news *session_news(struct session *session)
{
    const struct adverts *adverts = &session->adverts;
    wire_news *news =
        WIRE(news, .charter = session->charter->bytes,
             .adverts = arena_alloc(&session->arena, adverts->all.count, sizeof(byte_span)));
    VEC_EACH(advert, &adverts->all)
        if ((*advert->body->address || advert->body->closure) &&
            charter_active(session->charter, advert->member))
            news->adverts[news->n_adverts++] = advert->bytes;
    return arena_copy(&session->arena, news, sizeof *news);
}

/* The bulletin may be older than the database. */
static bool hold_database(struct session *session, struct error *error)
{
    if (session->store)
        return true;
    struct charter *posted = session->charter;
    session->charter = NULL;
    adverts_free(&session->adverts);
    const bool done = read_database(session, error);
    if (done)
        client_follow(session->client, session->charter);
    else if (error->kind == ERROR_RUNTIME)
        error_prefix(error, "stop the daemon before importing");
    charter_destroy(&posted);
    return done;
}

bool session_import(struct session *session, const wire_news *news, struct error *error)
{
    struct charter *charter =
        hold_database(session, error) ? charter_open(news->charter, error) : NULL;
    if (!charter)
        return false;
    if (charter->digest != session->charter->digest &&
        !charter_succeeds(charter, session->charter, error)) {
        charter_destroy(&charter);
        return false;
    }
    bulletin_remove(session->config.database_path);
    return session_adopt(session, charter, error) && session_take_adverts(session, news, error);
}

struct station *session_station(struct session *session, member_id member)
{
    const uint32_t position = id_index_get(&session->station_positions, member);
    if (position != INDEX_NONE)
        return session->stations.items[position];
    id_index_put(&session->station_positions, member, (uint32_t)session->stations.count);
    return vec_push(&session->stations, arena_alloc(&session->arena, 1, sizeof(struct station)));
}

const wire_closure *session_closure(const struct session *session, member_id node)
{
    const struct advert *advert = adverts_of(&session->adverts, node);
    const wire_closure *closure =
        advert && charter_active(session->charter, node) ? advert->body->closure : NULL;
    return closure && closure_is_under(closure, session->charter) ? closure : NULL;
}

const char *session_address_of(struct session *session, member_id member)
{
    if (member == session->identity.id && session->config.advertise)
        return session->config.advertise;
    const struct advert *advert = adverts_of(&session->adverts, member);
    if (advert && *advert->body->address && !session_station(session, member)->ignores_advert)
        return advert->body->address;
    const wire_member *entry = charter_member(session->charter, member);
    return entry ? entry->address : "";
}

uint64_t session_patience_ms(const struct session *session, size_t count)
{
    return session->patience_ms + count * PATIENCE_PER_MEMBER_MS;
}

const struct question *session_ask(struct session *session, const member_id *members, size_t count,
                                   struct question question)
{
    struct question *questions = arena_alloc(&session->arena, count, sizeof *questions);
    for (size_t i = 0; i < count; i++) {
        questions[i] = question;
        questions[i].to = members[i];
        questions[i].address = arena_text(&session->arena, session_address_of(session, members[i]));
    }
    client_ask_all(session->client, questions, count, session_patience_ms(session, count));
    for (size_t i = 0; i < count; i++) {
        struct station *station = session_station(session, members[i]);
        station->asked_at = questions[i].address;
        station->has_answered = questions[i].answer != NULL;
        if (station->has_answered) {
            station->charter_number = questions[i].envelope->charter_number;
            station->charter_digest = questions[i].envelope->charter_digest;
        }
    }
    return questions;
}
