/* The checks that ask the pool. */
#include <inttypes.h>

#include "base/clock.h"
#include "host/doctor/findings.h"
#include "host/member/member.h"
#include "host/session/tidings.h"
#include "host/workload/regime.h"

/* Each may take a second. */
enum { MOST_KNOCKS = 8 };

/* Nodes bill by their own clocks. */
enum { TOLERATED_SKEW_MS = 1000 };

static const char *title_of(struct findings *findings, const struct session *session, member_id id)
{
    const wire_member *member = charter_member(session->charter, id);
    return SAY(findings, "%s %s", member_role_name(member->role), member->name);
}

static void check_membership(struct findings *findings, const struct session *session)
{
    const wire_charter *terms = session->charter->terms;
    const wire_member *self = charter_member(session->charter, session->identity.id);
    if (!self)
        finding_add(findings, "key", FINDING_PROBLEM,
                    SAY(findings, "this key is not on charter %" PRIu64 " of pool %s",
                        terms->number, terms->name),
                    "Have an administrator run `colloc invite --accept` on the reply that `join` "
                    "saved, or correct `key` in the config.");
    else if (self->removed)
        finding_add(findings, "key", FINDING_PROBLEM,
                    SAY(findings, "%s is %s", title_of(findings, session, session->identity.id),
                        self->role == WIRE__ROLE__NODE ? "fenced" : "revoked"),
                    "Ask for a new invitation, and `colloc join` into a new folder.");
    else
        finding_add(findings, "key", FINDING_OK,
                    SAY(findings, "it is that of %s, on charter %" PRIu64 " of pool %s",
                        title_of(findings, session, session->identity.id), terms->number,
                        terms->name),
                    NULL);
}

/* Takes the steps that the daemon would. A database that is in use is no fault. */
static void check_start(struct findings *findings, const struct config *config)
{
    struct member member;
    struct node_config node;
    struct error error;
    bool can_start = member_open(&member, config->path, config->role, &error);
    if (can_start && config->role == WIRE__ROLE__NODE)
        can_start = config_for_node(&member.config, member.charter, &node, &error) &&
                    regime_suits(&config->driver, member.charter, &error);
    if (!can_start && error.kind == ERROR_INPUT)
        finding_add(findings, "start", FINDING_PROBLEM, error.message,
                    "The daemon cannot start until this is mended. For a damaged database, see "
                    "\"A lost or restored database\" in docs/upkeep.md.");
    member_close(&member);
}

static bool own_agent_answers(struct findings *findings, struct session *session)
{
    const bool answers = CLIENT_ASK(session->client, session->identity.id,
                                    WIRE(ask_clock, .round = 1), clock, session->patience_ms);
    if (answers)
        finding_add(findings, "reach", FINDING_OK, "this tenant's agent answers", NULL);
    else
        finding_add(findings, "reach", FINDING_PROBLEM, "this tenant's agent does not answer",
                    "Start `colloc agent` with this config, on this machine.");
    return answers;
}

static void check_receipt(struct findings *findings, struct session *session, member_id id)
{
    const enum receipt receipt = tidings_receipt(session, id);
    const char *title = title_of(findings, session, id);
    if (receipt == RECEIPT_FORKED)
        finding_add(findings, "charter", FINDING_PROBLEM,
                    SAY(findings, "%s holds a rival charter", title),
                    "Have an administrator run `colloc charter --mend`.");
    else if (receipt == RECEIPT_BEHIND)
        finding_add(findings, "charter", FINDING_WARNING,
                    SAY(findings, "%s still holds charter %" PRIu64, title,
                        session_station(session, id)->charter_number),
                    "If this lasts, have an administrator run `colloc charter --publish`.");
}

/* Adds those that answer to the list. */
static void check_reach(struct findings *findings, struct session *session, wire_role role,
                        member_list *answering)
{
    const wire_charter *terms = session->charter->terms;
    size_t answered = 0, silent = 0;
    for (size_t i = 0; i < terms->n_members; i++) {
        const wire_member *member = terms->members[i];
        const member_id id = member_id_of(member);
        if (member->role != role || member->removed)
            continue;
        if (session_station(session, id)->has_answered) {
            answered++;
            vec_push(answering, id);
            check_receipt(findings, session, id);
        } else if (!session_closure(session, id)) {
            report_silence(findings, member, session_address_of(session, id),
                           silent++ < MOST_KNOCKS);
        }
    }
    if (answered)
        finding_add(findings, "reach", FINDING_OK,
                    SAY(findings, "%zu of %zu %ss answered", answered, answered + silent,
                        member_role_name(role)),
                    NULL);
}

/* Nobody can dial an agent, but each reports to the last coordinator on the roster. */
static void check_agents(struct findings *findings, struct session *session,
                         const member_list *answering)
{
    const member_id *last = answering->count ? vec_last(answering) : NULL;
    const wire_pool *pool =
        last && charter_member(session->charter, *last)->role == WIRE__ROLE__COORDINATOR
            ? session_ask(session, last, 1, QUESTION(WIRE(ask_pool, .lists_tenants = true), pool))
                  ->answer
            : NULL;
    if (!pool) {
        finding_add(findings, "reach", FINDING_SKIPPED,
                    "agents cannot be dialled, and no coordinator speaks for them", NULL);
        return;
    }
    size_t reporting = 0;
    for (size_t i = 0; i < pool->n_tenants; i++) {
        const wire_tenant_news *news = pool->tenants[i];
        if (news->has_reported && !news->is_silent)
            reporting++;
        else if (charter_active(session->charter, news->tenant))
            finding_add(findings, "reach", news->is_silent ? FINDING_PROBLEM : FINDING_WARNING,
                        SAY(findings, "the agent of %s %s the coordinator",
                            title_of(findings, session, news->tenant),
                            news->is_silent ? "does not report to" : "has yet to report to"),
                        "Run `colloc doctor` with that tenant's config, on its machine.");
    }
    if (reporting)
        finding_add(findings, "reach", FINDING_OK,
                    SAY(findings, "%zu of %zu agents report to the coordinator", reporting,
                        pool->n_tenants),
                    NULL);
}

/* An answer was given between the question and now, so only what lies outside that is skew. */
static void check_clocks(struct findings *findings, struct session *session,
                         const member_list *members)
{
    const double asked_ms = (double)clock_unix_ms();
    const struct question *asked = session_ask(session, members->items, members->count,
                                               QUESTION(WIRE(ask_clock, .round = 2), clock));
    const double answered_ms = (double)clock_unix_ms();
    size_t agreeing = 0, skewed = 0;
    for (size_t i = 0; i < members->count; i++) {
        const wire_clock *clock = asked[i].answer;
        if (!clock)
            continue;
        const double ahead_ms = (double)clock->unix_ms - answered_ms;
        const double behind_ms = asked_ms - (double)clock->unix_ms;
        if (MAX(ahead_ms, behind_ms) <= TOLERATED_SKEW_MS) {
            agreeing++;
            continue;
        }
        skewed++;
        finding_add(findings, "clock", FINDING_PROBLEM,
                    SAY(findings, "the clock of %s is %.1f s %s this machine's",
                        title_of(findings, session, asked[i].to), MAX(ahead_ms, behind_ms) / 1000,
                        ahead_ms > 0 ? "ahead of" : "behind"),
                    "Run NTP on both (`timedatectl set-ntp true`), as nodes bill by their own "
                    "clocks. If all differ alike, it is this machine's that is wrong.");
    }
    if (agreeing)
        finding_add(findings, "clock", FINDING_OK,
                    SAY(findings, "%zu of %zu clocks agreed with this machine's, to %.1f s",
                        agreeing, agreeing + skewed,
                        (TOLERATED_SKEW_MS + answered_ms - asked_ms) / 1000),
                    NULL);
    else if (!skewed)
        finding_add(findings, "clock", FINDING_SKIPPED, "no member told the time", NULL);
}

/* Even those that were silent so far: a node that cannot write answers nothing but this. */
static void check_nodes_disks(struct findings *findings, struct session *session)
{
    member_id *nodes = arena_alloc(&session->arena, session->charter->nodes.count, sizeof *nodes);
    size_t count = 0;
    VEC_EACH(node, &session->charter->nodes)
        if (!session_closure(session, *node))
            nodes[count++] = *node;
    const struct question *asked =
        session_ask(session, nodes, count, QUESTION(WIRE(probe, .round = 1), snapshot));
    for (size_t i = 0; i < count; i++) {
        const wire_snapshot *snapshot = asked[i].answer;
        if (snapshot && snapshot->unwell)
            finding_add(findings, "disk", FINDING_PROBLEM,
                        SAY(findings, "%s cannot write, and takes no new work",
                            title_of(findings, session, asked[i].to)),
                        "See its log, and run `colloc doctor` on that machine.");
    }
}

void check_members(struct findings *findings, struct session *session)
{
    const wire_role role = session->config.role;
    struct error error;
    /* A checkup stores nothing, and so works on a disk that is full. */
    session_release(session);
    if (!tidings_fetch(session, REACH_ALL, &error))
        finding_add(findings, "charter", FINDING_PROBLEM, error.message, "Try again.");
    check_membership(findings, session);

    member_list answering = {0};
    if (charter_active(session->charter, session->identity.id)) {
        check_nodes_disks(findings, session);
        check_reach(findings, session, WIRE__ROLE__NODE, &answering);
        check_reach(findings, session, WIRE__ROLE__POWER, &answering);
        check_reach(findings, session, WIRE__ROLE__COORDINATOR, &answering);
        if (role == WIRE__ROLE__ADMINISTRATOR || role == WIRE__ROLE__COORDINATOR)
            check_agents(findings, session, &answering);
    } else {
        finding_add(findings, "reach", FINDING_SKIPPED, "the pool answers only its members", NULL);
    }
    if (role != WIRE__ROLE__ADMINISTRATOR &&
        !(role == WIRE__ROLE__TENANT
              ? own_agent_answers(findings, session)
              : session_station(session, session->identity.id)->has_answered))
        check_start(findings, &session->config);
    check_clocks(findings, session, &answering);
    vec_free(&answering);
}
