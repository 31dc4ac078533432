#include "host/session/amendment.h"

#include "host/power/listing.h"
#include "host/session/amounts.h"
#include "host/session/enrolment.h"
#include "host/session/fork.h"
#include "proto/codec.h"

static bool take_office(struct session *session, enum reach reach, const char *purpose,
                        struct error *error)
{
    if (!session_require_role(session, WIRE__ROLE__ADMINISTRATOR, purpose, error) ||
        !tidings_fetch(session, reach, error))
        return false;
    const wire_member *self = charter_member(session->charter, session->identity.id);
    if (self && !self->removed)
        return true;
    return error_set(error, ERROR_ANSWER_IS_NO, "%s: %s", session->config.path,
                     self ? "this administrator has been removed"
                          : "this administrator is not on the charter yet: its reply has not been "
                            "accepted, or no node answers");
}

bool amendment_prepare(struct session *session, enum reach reach, const char *purpose,
                       struct error *error)
{
    return take_office(session, reach, purpose, error) && fork_check(session, error);
}

static bool changes_nothing(struct draft *draft, const struct charter *charter)
{
    wire_charter terms = *draft->terms;
    terms.number--;
    return bytes_equal(codec_encode(&draft->arena, &terms.base),
                       codec_encode(&draft->arena, &charter->terms->base));
}

static bool sign(struct session *session, struct draft *draft, struct error *error)
{
    struct charter *charter = draft_sign(draft, &session->identity, error);
    if (charter && charter_succeeds(charter, session->charter, error))
        return session_adopt(session, charter, error);
    charter_destroy(&charter);
    return false;
}

bool amendment_sign(struct session *session, struct draft *draft, struct error *error)
{
    if (!changes_nothing(draft, session->charter))
        return sign(session, draft, error);
    SESSION_NOTE(session, "the charter says so already");
    draft_free(draft);
    return true;
}

static bool change_scales(struct draft *draft, const char *text, struct error *error)
{
    wire_charter *terms = draft->terms;
    int64_t scale_milli[MAX_RESOURCES] = {0};
    for (size_t r = 0; r < terms->n_resources; r++)
        scale_milli[r] = terms->resources[r]->scale_milli;
    if (!amounts_read("--scales", text, terms, scale_milli, error))
        return false;
    for (size_t r = 0; r < terms->n_resources; r++) {
        if (scale_milli[r] == 0 && terms->resources[r]->scale_milli)
            return error_set(error, ERROR_INPUT, "--scales: a scale must be above zero");
        terms->resources[r]->scale_milli = scale_milli[r];
    }
    return true;
}

static bool change_member(struct session *session, struct draft *draft, wire_role role,
                          const char *name, const struct amendment *amendment, struct error *error)
{
    if (!name)
        return true;
    const wire_member *found = session_find(session, role, name, error);
    if (!found)
        return false;
    wire_member *member = draft_member(draft, member_id_of(found));
    if (role == WIRE__ROLE__TENANT)
        return quota_read(&draft->arena, amendment->quota, draft->terms, &member->quota, error);
    if (amendment->address) {
        if (!enrolment_check_address("--address", amendment->address, error))
            return false;
        member->address = arena_text(&draft->arena, amendment->address);
        session_station(session, member_id_of(member))->ignores_advert = true;
    }
    if (amendment->setup && !listing_change(session, draft, member, amendment->setup, error))
        return false;
    return !amendment->price || price_read(amendment->price, &member->price_micro, error);
}

bool amendment_change_terms(struct session *session, const struct amendment *amendment,
                            struct error *error)
{
    struct draft draft = draft_amend(session->charter);
    if (amendment->requests_per_second)
        draft.terms->requests_per_second = (uint32_t)amendment->requests_per_second;
    if (amendment->evictions_per_second)
        draft.terms->evictions_per_second = (uint32_t)amendment->evictions_per_second;
    if (amendment->rules && amendment->rules != rules_named(draft.terms->rules))
        draft_set_rules(&draft, amendment->rules);
    if (amendment->policy)
        draft.terms->arrivals = arena_text(&draft.arena, amendment->policy->name);
    if (amendment->p_milli)
        draft.terms->p_milli = amendment->p_milli;
    if (amendment->horizon_micro)
        draft.terms->horizon_micro = amendment->horizon_micro;
    if (amendment->migration_cost_micro != NO_MOVE_COST)
        draft.terms->migration_cost_micro = amendment->migration_cost_micro;
    if (amendment->failures != FAILURES_STAY)
        draft.terms->failures = (uint32_t)amendment->failures;
    gentleness_apply(amendment->gentleness, draft.terms);
    if (change_scales(&draft, amendment->scales, error) &&
        change_member(session, &draft, WIRE__ROLE__NODE, amendment->node, amendment, error) &&
        change_member(session, &draft, WIRE__ROLE__TENANT, amendment->tenant, amendment, error) &&
        change_member(session, &draft, WIRE__ROLE__COORDINATOR, amendment->coordinator, amendment,
                      error))
        return amendment_sign(session, &draft, error);
    draft_free(&draft);
    return false;
}

bool amendment_remove(struct session *session, member_id member, struct error *error)
{
    if (member == session->identity.id)
        return error_set(error, ERROR_ANSWER_IS_NO,
                         "an administrator cannot remove itself; invite another, who can");
    struct draft draft = draft_amend(session->charter);
    draft_member(&draft, member)->removed = true;
    return amendment_sign(session, &draft, error);
}

bool amendment_mend_fork(struct session *session, struct error *error)
{
    if (!take_office(session, REACH_ALL, "mend a fork", error))
        return false;
    struct draft draft = draft_amend(session->charter);
    if (fork_mend(session, &draft, error))
        return sign(session, &draft, error);
    draft_free(&draft);
    return false;
}
