#include "host/session/fork.h"

#include <inttypes.h>

#include "base/text.h"
#include "proto/codec.h"

/* Why no charter can follow both; NULL if one can. */
static const char *obstacle(const wire_charter *ours, const struct charter *rival)
{
    const wire_charter *theirs = rival->terms;
    for (size_t i = 0; i < MIN(ours->n_mandates, theirs->n_mandates); i++)
        if (!bytes_equal(ours->mandates[i]->body, theirs->mandates[i]->body))
            return "both sides changed the administrators";
    for (size_t i = 0; i < ours->n_members; i++) {
        const wire_member *twin = charter_member(rival, member_id_of(ours->members[i]));
        if (twin && twin->role != ours->members[i]->role)
            return "the two sides gave one key different roles";
    }
    return NULL;
}

static void note_obstacle(struct session *session, const struct charter *rival, const char *cause)
{
    SESSION_NOTE(session,
                 "some nodes hold a rival charter %" PRIu64 ", and this fork cannot be mended, as "
                 "%s: switch those nodes off, fence them, and let them join again under new keys",
                 rival->terms->number, cause);
}

bool fork_check(struct session *session, struct error *error)
{
    VEC_EACH(rival, &session->rivals) {
        const char *cause = obstacle(session->charter->terms, *rival);
        if (!cause)
            return error_set(error, ERROR_ANSWER_IS_NO,
                             "the charter has forked: this is number %" PRIu64 ", and some nodes "
                             "hold a number %" PRIu64 " that was signed apart from it; an "
                             "administrator must run `colloc charter --mend`",
                             session->charter->terms->number, (*rival)->terms->number);
        note_obstacle(session, *rival, cause);
    }
    return true;
}

static bool name_is_taken(const struct draft *draft, const wire_member *newcomer)
{
    VEC_EACH(member, &draft->members)
        if ((*member)->role == newcomer->role && !(*member)->removed &&
            strcmp((*member)->name, newcomer->name) == 0)
            return true;
    return false;
}

static void take_newcomer(struct session *session, struct draft *draft, const wire_member *theirs,
                          bool is_trusted)
{
    wire_member entry = *theirs;
    entry.removed |= !is_trusted;
    if (!entry.removed && name_is_taken(draft, &entry)) {
        entry.name =
            arena_format(&draft->arena, "%s-%016" PRIx64,
                         strlen(entry.name) < 200 ? entry.name : "member", member_id_of(&entry));
        SESSION_NOTE(session, "both sides added a %s %s; the other side's is now %s",
                     member_role_name(entry.role), text_quoted(theirs->name).text,
                     text_quoted(entry.name).text);
    }
    SESSION_NOTE(session, "%s %s comes from the other side%s", member_role_name(entry.role),
                 text_quoted(entry.name).text,
                 is_trusted ? ""
                            : ", and is removed, as is the administrator who signed that side");
    *draft_add_member(draft, entry.role, entry.name, entry.key.data, entry.link_key.data) =
        *(wire_member *)codec_copy(&draft->arena, &entry.base);
}

static bool are_equal(struct arena *arena, const ProtobufCMessage *first,
                      const ProtobufCMessage *second)
{
    return bytes_equal(codec_encode(arena, first), codec_encode(arena, second));
}

static void reconcile(struct session *session, wire_member *ours, const wire_member *theirs)
{
    if (theirs->removed && !ours->removed)
        SESSION_NOTE(session, "%s %s is removed, as on the other side",
                     member_role_name(ours->role), text_quoted(ours->name).text);
    ours->removed |= theirs->removed;
    if (!ours->removed && !are_equal(&session->arena, &ours->base, &theirs->base))
        SESSION_NOTE(session, "the sides differ on the terms of %s %s; this side's are kept",
                     member_role_name(ours->role), text_quoted(ours->name).text);
}

static void compare_settings(struct session *session, wire_charter ours, wire_charter theirs)
{
    ours.number = theirs.number = 0;
    ours.n_members = theirs.n_members = ours.n_mandates = theirs.n_mandates = 0;
    if (!are_equal(&session->arena, &ours.base, &theirs.base))
        SESSION_NOTE(session, "the sides differ on rules, arrivals, failures, scales, limits "
                              "or a pause; this side's are kept");
}

static void merge(struct session *session, struct draft *draft, const struct charter *rival)
{
    wire_charter *ours = draft->terms;
    const wire_charter *theirs = rival->terms;
    ours->number = MAX(ours->number, theirs->number + 1);
    if (theirs->n_mandates > ours->n_mandates) {
        ours->mandates = theirs->mandates;
        ours->n_mandates = theirs->n_mandates;
    }
    compare_settings(session, *ours, *theirs);

    /* Removals first, as they free names. */
    for (size_t i = 0; i < theirs->n_members; i++) {
        wire_member *known = draft_member(draft, member_id_of(theirs->members[i]));
        if (known)
            reconcile(session, known, theirs->members[i]);
    }
    /* A removed administrator can still sign a rival, but must get nobody in by it. */
    const wire_signed *sealed = DECODE(&draft->arena, signed, rival->bytes);
    const wire_member *signer = charter_member(session->charter, key_id(sealed->signer.data));
    for (size_t i = 0; i < theirs->n_members; i++)
        if (!draft_member(draft, member_id_of(theirs->members[i])))
            take_newcomer(session, draft, theirs->members[i], !signer || !signer->removed);
}

bool fork_mend(struct session *session, struct draft *draft, struct error *error)
{
    size_t merged = 0;
    VEC_EACH(rival, &session->rivals) {
        const char *cause = obstacle(draft->terms, *rival);
        if (cause) {
            note_obstacle(session, *rival, cause);
            continue;
        }
        const wire_member *self = charter_member(*rival, session->identity.id);
        if (self && self->removed)
            return error_set(error, ERROR_ANSWER_IS_NO,
                             "the other side of the fork removed this administrator, so one of "
                             "that side must mend it");
        merge(session, draft, *rival);
        merged++;
    }
    return merged || error_set(error, ERROR_ANSWER_IS_NO, "%s",
                               session->rivals.count
                                   ? "the fork cannot be mended"
                                   : "there is no fork to mend among the nodes that answer");
}
