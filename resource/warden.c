/* The reserve belongs to the whole pool, and two deals that each keep it may break it together. So
 * one node, which the charter names, watches all the others and clears every deal for gain.
 *
 * It stores nothing. A deal is cleared only while it holds all its locks, so a node that has been
 * seen at rest since is past every deal cleared before: by this warden, its last run, or another.
 * Until then the node is in doubt. */
#include "proto/outlook.h"
#include "resource/state.h"

enum { WHILE_IN_DEAL_MS = 1000, LOOK_AGAIN_MS = 100 };

static void forget_doubts(struct warden *warden)
{
    for (size_t i = 0; i < warden->survey.count; i++)
        sighting_destroy(&warden->doubts[i].worst);
    free(warden->doubts);
    warden->doubts = NULL;
}

void warden_free(struct warden *warden)
{
    forget_doubts(warden);
    survey_free(&warden->survey);
}

void warden_follow_charter(struct node *node)
{
    struct role *role = &node->role;
    struct warden *warden = &node->warden;
    if (role->charter->fenced_count > warden->fenced_count)
        warden->resume_ms = role->now_ms + RESTARTS_FIRST_MS;
    warden->fenced_count = role->charter->fenced_count;
    if (role->charter->warden != role->identity.id) {
        warden_free(warden);
        return;
    }
    forget_doubts(warden);
    survey_follow_charter(&warden->survey, role);
    warden->doubts = alloc_zeroed(warden->survey.count, sizeof *warden->doubts);
    for (size_t i = 0; i < warden->survey.count; i++)
        warden->doubts[i].is_open = true;
}

static struct doubt *doubt_of(const struct warden *warden, const struct surveyed *node)
{
    return &warden->doubts[node - warden->survey.nodes];
}

void warden_see(struct node *node, const struct letter *letter)
{
    struct role *role = &node->role;
    struct warden *warden = &node->warden;
    const wire_snapshot *snapshot = letter->envelope->snapshot;
    struct surveyed *seen = survey_find(&warden->survey, letter->from.id);
    if (!seen)
        return;
    survey_receive(&warden->survey, role, letter);
    struct doubt *doubt = doubt_of(warden, seen);
    if (!doubt->is_open || snapshot->busy || snapshot->unwell || snapshot->version != seen->version)
        return;
    const bool is_later = snapshot->round == seen->round ||
                          (doubt->leader && snapshot->version > doubt->locked_version);
    /* Under an older charter, it could still be locked for a deal that another warden clears. */
    if (is_later && letter->envelope->charter_digest == role->charter->digest) {
        sighting_destroy(&doubt->worst);
        *doubt = (struct doubt){0};
    } else {
        survey_doubt(&warden->survey, role, seen, LOOK_AGAIN_MS);
    }
}

/* A node does not tell itself when it changes. */
static void see_self(struct node *node)
{
    const member_id self = node->role.identity.id;
    const wire_envelope *envelope = WIRE(envelope, .charter_digest = node->role.charter->digest,
                                         .snapshot = node_snapshot(node, self, WIRE__ROLE__NODE));
    envelope->snapshot->round = survey_find(&node->warden.survey, self)->round;
    warden_see(node, &(struct letter){peer_of(self), WIRE__ROLE__NODE, envelope});
}

static bool was_cleared(const struct warden *warden, member_id leader, const wire_clear *clear)
{
    const struct surveyed *first = survey_find(&warden->survey, clear->proposal->touches[0]->node);
    return first && doubt_of(warden, first)->leader == leader &&
           doubt_of(warden, first)->deal == clear->deal;
}

/* Do we have the very snapshots that the deal was judged on, with no other deal cleared on them?
 * We ask for those that we lack. */
static bool knows_nodes(struct node *node, const wire_propose *proposal)
{
    struct warden *warden = &node->warden;
    bool knows = true;
    for (size_t t = 0; t < proposal->n_touches; t++) {
        const wire_touch *touch = proposal->touches[t];
        struct surveyed *seen = survey_find(&warden->survey, touch->node);
        if (!seen)
            return false;
        if (seen->version < touch->version)
            survey_doubt(&warden->survey, &node->role, seen, 0);
        knows &= seen->sighting && seen->version == touch->version &&
                 doubt_of(warden, seen)->locked_version != touch->version;
    }
    return knows;
}

/* Other deals may finish, break off or never begin. With their nodes at the worst, the whole level
 * must hold. If it does not, this deal waits until it can be judged alone. */
static wire_refusal judge(const struct warden *warden, struct outlook *outlook,
                          const wire_propose *proposal)
{
    bool is_alone = true;
    for (size_t i = 0; i < warden->survey.count; i++) {
        const struct doubt *doubt = &warden->doubts[i];
        const bool is_absent = outlook->nodes[i].id == NO_NODE;
        /* The closure may be outdated, so the node gets its chance to answer. */
        const struct surveyed *seen = &warden->survey.nodes[i];
        const bool is_off = surveyed_is_off(seen) && seen->unanswered > 1;
        if (!doubt->is_open || is_off || (is_absent && !doubt->leader))
            continue;
        if (!doubt->worst)
            return WIRE__REFUSAL__BUSY;
        outlook->nodes[i] = doubt->worst->snapshot;
        is_alone = false;
    }
    if (!is_alone)
        return outlook_holds_reserve(outlook, proposal) ? WIRE__REFUSAL__NONE : WIRE__REFUSAL__BUSY;
    return outlook_keeps_reserve(outlook, proposal) ? WIRE__REFUSAL__NONE : WIRE__REFUSAL__RESERVE;
}

static void remember(struct node *node, const struct outlook *outlook, member_id leader,
                     const wire_clear *clear)
{
    struct warden *warden = &node->warden;
    for (uint32_t t = 0; t < clear->proposal->n_touches; t++) {
        struct surveyed *seen = survey_find(&warden->survey, clear->proposal->touches[t]->node);
        struct doubt *doubt = doubt_of(warden, seen);
        sighting_destroy(&doubt->worst);
        *doubt = (struct doubt){true, outlook_worst_case(outlook, clear->proposal, t), leader,
                                clear->deal, seen->version};
        surveyed_begin_round(seen, &node->role);
        survey_doubt(&warden->survey, &node->role, seen, WHILE_IN_DEAL_MS);
    }
    node_count(node, COUNTER_DEALS_CLEARED);
}

static wire_refusal decide(struct node *node, const struct letter *letter)
{
    const struct role *role = &node->role;
    const struct warden *warden = &node->warden;
    const wire_clear *clear = letter->envelope->clear;
    if (!proposal_is_well_formed(clear->proposal))
        return WIRE__REFUSAL__MALFORMED;
    if (role->charter->warden != role->identity.id ||
        letter->envelope->charter_digest != role->charter->digest)
        return WIRE__REFUSAL__CHARTER;
    if (was_cleared(warden, letter->from.id, clear))
        return WIRE__REFUSAL__NONE;
    see_self(node);
    if (role->now_ms < warden->resume_ms || !knows_nodes(node, clear->proposal))
        return WIRE__REFUSAL__BUSY;

    struct outlook outlook;
    const wire_refusal refusal = outlook_open(&outlook, &warden->survey, role->charter)
                                     ? judge(warden, &outlook, clear->proposal)
                                     : WIRE__REFUSAL__BUSY;
    if (!refusal)
        remember(node, &outlook, letter->from.id, clear);
    outlook_close(&outlook);
    return refusal;
}

void warden_clear(struct node *node, const struct letter *letter)
{
    const wire_refusal refusal = decide(node, letter);
    node->role.counters[COUNTER_REFUSED_RESERVE] += refusal == WIRE__REFUSAL__RESERVE;
    SEND(&node->role, letter->from, cleared, .deal = letter->envelope->clear->deal,
         .refusal = refusal);
}
