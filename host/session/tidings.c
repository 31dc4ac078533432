#include "host/session/tidings.h"

#include <sodium.h>

#include "base/clock.h"
#include "formats/document.h"

enum { FEW = 8, REPUBLISH_AFTER_MS = 50 };

static bool is_rival(const struct session *session, uint64_t digest)
{
    VEC_EACH(rival, &session->rivals)
        if ((*rival)->digest == digest)
            return true;
    return false;
}

enum receipt tidings_receipt(struct session *session, member_id member)
{
    const struct station *station = session_station(session, member);
    if (!station->has_answered && session_closure(session, member))
        return RECEIPT_OFF;
    if (!station->has_answered)
        return station->asked_at &&
                       strcmp(station->asked_at, session_address_of(session, member)) == 0
                   ? RECEIPT_SILENT
                   : RECEIPT_UNASKED;
    if (station->charter_digest == session->charter->digest)
        return RECEIPT_HELD;
    return is_rival(session, station->charter_digest) ? RECEIPT_FORKED : RECEIPT_BEHIND;
}

static member_list stations_with(struct session *session, enum receipt receipt, enum reach reach)
{
    const wire_charter *terms = session->charter->terms;
    member_list found = {0};
    for (size_t i = 0; i < terms->n_members; i++) {
        const wire_member *member = terms->members[i];
        const bool is_wanted = member->role == WIRE__ROLE__NODE ||
                               (member_role_listens(member->role) && reach == REACH_ALL);
        if (is_wanted && !member->removed &&
            tidings_receipt(session, member_id_of(member)) == receipt)
            vec_push(&found, member_id_of(member));
    }
    while (reach == REACH_FEW && found.count > FEW) {
        const uint32_t dropped = randombytes_uniform((uint32_t)found.count);
        found.items[dropped] = found.items[--found.count];
    }
    return found;
}

static void drop_mended_rivals(struct session *session)
{
    for (size_t i = session->rivals.count; i-- > 0;) {
        if (charter_succeeds(session->charter, session->rivals.items[i], &(struct error){0})) {
            charter_destroy(&session->rivals.items[i]);
            vec_remove(&session->rivals, &session->rivals.items[i]);
        }
    }
}

static bool consider_charter(struct session *session, byte_span bytes, struct error *error)
{
    struct error ignored;
    struct charter *charter = bytes.len ? charter_open(bytes, &ignored) : NULL;
    if (!charter)
        return true;
    id_index_put(&session->examined_digests, charter->digest, 0);
    if (charter_succeeds(charter, session->charter, &ignored))
        return session_adopt(session, charter, error);
    if (charter->pool == session->charter->pool && charter->digest != session->charter->digest &&
        !is_rival(session, charter->digest))
        vec_push(&session->rivals, charter);
    else
        charter_destroy(&charter);
    return true;
}

/* Adds those that answer to `answered`. */
static bool ask_for_news(struct session *session, const member_id *members, size_t count,
                         bool hides_charter, size_t *answered, struct error *error)
{
    struct question question = QUESTION(WIRE(ask_news, .n_members = 0), news);
    question.hides_charter = hides_charter;
    const struct question *asked = session_ask(session, members, count, question);
    for (size_t i = 0; i < count; i++) {
        const wire_news *news = asked[i].answer;
        *answered += news != NULL;
        if (news && !(consider_charter(session, news->charter, error) &&
                      session_take_adverts(session, news, error)))
            return false;
    }
    return true;
}

static bool sample(struct session *session, enum receipt receipt, enum reach reach,
                   size_t *answered, struct error *error)
{
    member_list members = stations_with(session, receipt, reach);
    const bool done = ask_for_news(session, members.items, members.count, false, answered, error);
    vec_free(&members);
    return done;
}

/* Even a lower number may be one side of a fork, so each charter in use is read once. */
static bool examine_other_charters(struct session *session, struct error *error)
{
    member_list members = stations_with(session, RECEIPT_BEHIND, REACH_ALL);
    bool done = true;
    for (size_t i = 0; done && i < members.count; i++) {
        const uint64_t digest = session_station(session, members.items[i])->charter_digest;
        if (id_index_get(&session->examined_digests, digest) == INDEX_NONE)
            done = ask_for_news(session, &members.items[i], 1, true, &(size_t){0}, error);
    }
    vec_free(&members);
    drop_mended_rivals(session);
    return done;
}

static void greet(struct session *session, const member_id *members, size_t count)
{
    session_ask(session, members, count,
                QUESTION(WIRE(hello, .adverts_digest = session->adverts.digest), hello));
}

static size_t greet_all_with(struct session *session, enum receipt receipt)
{
    member_list members = stations_with(session, receipt, REACH_ALL);
    const size_t count = members.count;
    greet(session, members.items, count);
    vec_free(&members);
    return count;
}

bool tidings_fetch(struct session *session, enum reach reach, struct error *error)
{
    id_index_put(&session->examined_digests, session->charter->digest, 0);
    size_t answered = 0;
    /* What we last heard of closures may be long out of date. */
    if (!sample(session, RECEIPT_UNASKED, REACH_FEW, &answered, error) ||
        (!answered && !sample(session, RECEIPT_UNASKED, REACH_ALL, &answered, error)) ||
        (!answered && !sample(session, RECEIPT_OFF, REACH_ALL, &answered, error)))
        return false;
    do {
        if (!examine_other_charters(session, error))
            return false;
    } while (reach == REACH_ALL && greet_all_with(session, RECEIPT_UNASKED));
    return true;
}

void tidings_insist_on(struct session *session, member_id node)
{
    if (tidings_receipt(session, node) == RECEIPT_OFF)
        greet(session, &node, 1);
}

bool tidings_reached_a_node(struct session *session)
{
    VEC_EACH(node, &session->charter->nodes)
        if (session_station(session, *node)->has_answered)
            return true;
    return false;
}

static void push(struct session *session, const member_id *members, size_t count)
{
    session_ask(session, members, count, QUESTION(session_news(session), hello));
}

bool tidings_hand_to(struct session *session, member_id member)
{
    push(session, &member, 1);
    return tidings_receipt(session, member) == RECEIPT_HELD;
}

static size_t push_to_those_behind(struct session *session, enum reach reach)
{
    member_list members = stations_with(session, RECEIPT_BEHIND, reach);
    const size_t count = members.count;
    push(session, members.items, count);
    vec_free(&members);
    return count;
}

bool tidings_publish(struct session *session, enum reach reach, struct error *error)
{
    id_index_put(&session->examined_digests, session->charter->digest, 0);
    drop_mended_rivals(session);
    push_to_those_behind(session, REACH_FEW);
    if (reach == REACH_ALL) {
        greet_all_with(session, RECEIPT_UNASKED);
        greet_all_with(session, RECEIPT_BEHIND);
    }
    /* Whoever is still behind sent a late receipt, missed the gossip, or holds a rival. */
    const uint64_t end_ms = clock_now_ms() + session->patience_ms;
    do {
        if (!examine_other_charters(session, error))
            return false;
        if (!push_to_those_behind(session, reach))
            break;
        clock_sleep_ms(REPUBLISH_AFTER_MS);
    } while (clock_now_ms() < end_ms);
    return true;
}

void tidings_describe(struct session *session, json_t *document)
{
    const struct charter *charter = session->charter;
    json_t *names[RECEIPT_HELD + 1];
    for (size_t i = 0; i < COUNT_OF(names); i++)
        names[i] = json_array();
    for (size_t i = 0; i < charter->terms->n_members; i++) {
        const wire_member *member = charter->terms->members[i];
        if (member->role == WIRE__ROLE__NODE && !member->removed)
            document_append(names[tidings_receipt(session, member_id_of(member))],
                            json_string(member->name));
    }
    json_t *nodes = json_object();
    document_set(nodes, "count", document_count(charter->nodes.count));
    document_set(nodes, "holding", document_count(json_array_size(names[RECEIPT_HELD])));
    document_set(nodes, "unasked", document_count(json_array_size(names[RECEIPT_UNASKED])));
    document_set(nodes, "off", names[RECEIPT_OFF]);
    document_set(nodes, "behind", names[RECEIPT_BEHIND]);
    document_set(nodes, "forked", names[RECEIPT_FORKED]);
    document_set(nodes, "silent", names[RECEIPT_SILENT]);
    json_decref(names[RECEIPT_HELD]);
    json_decref(names[RECEIPT_UNASKED]);
    document_set(document, "charter", document_count(charter->terms->number));
    document_set(document, "nodes", nodes);
}
