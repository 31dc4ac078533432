/* A deal on its way. A proposal names versions, so it is safe to repeat, and to forget. */
#include "agent/state.h"
#include "proto/gentleness.h"
#include "proto/outlook.h"

enum { GIVE_UP_AFTER_MS = 4000, MS_FOR_A_STEP = 100, MOST_RESTRAINT = 64, LONGEST_PAUSE_MS = 1000 };

/* A task may pass through a node, so it is looked for on all that the deal starts from. */
static uint64_t copy_of(const struct survey *survey, const struct deal *deal,
                        const struct task *task)
{
    const struct step *first = deal->steps.items;
    while (first->task != task)
        first++;
    return survey->nodes[first->from].sighting->wire->residents[task->id]->copy;
}

/* The warden decides. Asking the same of our own view spares it the deals that it would refuse, and
 * lets the agent come to rest. */
static bool keeps_reserve(const struct agent *agent, const wire_propose *message)
{
    const struct charter *charter = agent->role.charter;
    if (!charter->warden || message->reason != WIRE__REASON__GAIN)
        return true;
    struct outlook outlook;
    const bool keeps = outlook_open(&outlook, &agent->view.survey, charter) &&
                       outlook_keeps_reserve(&outlook, message);
    outlook_close(&outlook);
    return keeps;
}

static bool is_gentle(const struct agent *agent, const wire_propose *message)
{
    if (message->reason != WIRE__REASON__GAIN)
        return true;
    struct sighting **sightings = alloc_zeroed(message->n_touches, sizeof *sightings);
    for (size_t i = 0; i < message->n_touches; i++)
        sightings[i] = survey_find(&agent->view.survey, message->touches[i]->node)->sighting;
    const bool passes = proposal_is_gentle(message, sightings, agent->role.charter->terms,
                                           view_holds_replicas(agent));
    free(sightings);
    return passes;
}

static bool send_to(struct agent *agent, wire_propose *message, member_id leader)
{
    struct role *role = &agent->role;
    struct proposal *proposal = &agent->proposal;
    if (!is_gentle(agent, message) || !keeps_reserve(agent, message)) {
        role->counters[COUNTER_MOVES_HELD_BACK]++;
        arena_reset(&proposal->arena);
        return false;
    }
    message->request = rng_next(&role->rng);
    proposal->message = message;
    proposal->leader = leader;
    proposal->sent_ms = role->now_ms;
    for (size_t i = 0; i < message->n_touches; i++)
        view_engage(agent, message->touches[i]->node);
    role->counters[COUNTER_PROPOSALS]++;
    retry_begin(role, &proposal->retry);
    role_send(role, peer_of(leader), &message->base);
    return true;
}

bool proposals_send(struct agent *agent, const struct deal *deal, size_t leader)
{
    const struct survey *survey = &agent->view.survey;
    const struct surveyed *nodes = survey->nodes;
    struct arena *arena = &agent->proposal.arena;
    wire_propose *message = propose_new(deal->steps.count, arena);
    VEC_EACH(step, &deal->steps) {
        propose_touch(message, nodes[step->from].id, nodes[step->from].version, arena);
        propose_touch(message, nodes[step->to].id, nodes[step->to].version, arena);
    }
    VEC_EACH(step, &deal->steps)
        propose_step(message, copy_of(survey, deal, step->task), nodes[step->from].id,
                     nodes[step->to].id, step->kind, arena);
    return send_to(agent, message, nodes[leader].id);
}

bool proposals_send_excerpt(struct agent *agent, const struct excerpt *excerpt,
                            const struct deal *deal, size_t leader)
{
    return send_to(agent, excerpt_propose(excerpt, deal, &agent->proposal.arena),
                   excerpt->nodes.items[leader].id);
}

/* A refused deal costs nearly as much as one that is made. So, as TCP does, agents slow down
 * sharply when they collide and speed up gently, until about one proposal in four is refused. */
static void pace(struct agent *agent, const struct proposal *proposal, wire_refusal refusal)
{
    struct role *role = &agent->role;
    agent->restraint =
        refusal ? MIN(2 * agent->restraint + 1, MOST_RESTRAINT) : 0.75 * agent->restraint;
    const double length_ms = (double)(role->now_ms - proposal->sent_ms) + 1;
    const double longest_ms = MIN(agent->restraint * length_ms, LONGEST_PAUSE_MS);
    const uint64_t pause_ms = rng_below(&role->rng, (uint64_t)longest_ms);
    agent->pause_until_ms = MAX(agent->pause_until_ms, role->now_ms + pause_ms);
}

static void close_proposal(struct agent *agent, struct proposal *proposal, wire_refusal refusal,
                           member_id refuser)
{
    const wire_propose *message = proposal->message;
    bool is_explained = false;
    for (size_t i = 0; i < message->n_touches; i++) {
        const wire_touch *touch = message->touches[i];
        const struct surveyed *node = survey_find(&agent->view.survey, touch->node);
        is_explained |= node && node->id == refuser && node->version != touch->version;
        view_disengage(agent, touch->node, refusal ? 0 : touch->version);
    }
    pace(agent, proposal, refusal);
    /* If the view has caught up with the node that refused, there is nothing to ask it. */
    if (is_explained && refusal_is_conflict(refusal))
        agent->role.counters[COUNTER_CONFLICTS]++;
    else if (refusal)
        view_refused(agent, refuser ? refuser : proposal->leader, refusal);
    proposal->message = NULL;
    arena_reset(&proposal->arena);
    role_wake_at(&agent->role, agent->role.now_ms);
}

void proposals_outcome(struct agent *agent, const struct letter *letter)
{
    const wire_outcome *outcome = letter->envelope->outcome;
    struct proposal *proposal = &agent->proposal;
    if (proposal->message && proposal->message->request == outcome->request &&
        proposal->leader == letter->from.id)
        close_proposal(agent, proposal, outcome->refusal, outcome->node);
}

void proposals_tick(struct agent *agent)
{
    struct role *role = &agent->role;
    struct proposal *proposal = &agent->proposal;
    if (!proposal->message)
        return;
    if (role_is_time(role, proposal->sent_ms + GIVE_UP_AFTER_MS +
                               MS_FOR_A_STEP * proposal->message->n_steps))
        close_proposal(agent, proposal, WIRE__REFUSAL__SILENT, proposal->leader);
    else if (retry_is_due(role, &proposal->retry))
        role_send(role, peer_of(proposal->leader), &proposal->message->base);
}
