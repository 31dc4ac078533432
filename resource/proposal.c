/* Whether a proposal may go ahead. Nothing in it is believed: it only names the copies
 * and the nodes, and the nodes' own snapshots say the rest. */
#include "proto/drain.h"
#include "proto/excerpt.h"
#include "resource/state.h"

static bool kind_suits(uint32_t kind, wire_reason reason)
{
    if (reason == WIRE__REASON__DRAIN)
        return kind == STEP_DRAIN;
    return reason == WIRE__REASON__GAIN &&
           (kind == STEP_PLACE || kind == STEP_REPLACE || kind == STEP_EVICT);
}

static bool step_is_well_formed(const wire_step *step, const wire_propose *proposal)
{
    return step->from < proposal->n_touches && step->to < proposal->n_touches &&
           step->from != step->to && kind_suits(step->kind, proposal->reason);
}

/* Where migrations cost nothing, no other test would stop a deal from bouncing a task about. */
static bool bounces_a_task(const wire_propose *proposal)
{
    struct id_index step_counts = {0};
    uint32_t most = 0;
    for (size_t i = 0; i < proposal->n_steps; i++) {
        const uint32_t known = id_index_get(&step_counts, proposal->steps[i]->copy);
        const uint32_t count = known == INDEX_NONE ? 1 : known + 1;
        id_index_put(&step_counts, proposal->steps[i]->copy, count);
        most = MAX(most, count);
    }
    id_index_free(&step_counts);
    return most > MAX_STEPS_OF_A_TASK;
}

bool proposal_is_well_formed(const wire_propose *proposal)
{
    if (!proposal || proposal->n_steps == 0 || proposal->n_steps > MAX_DEAL_STEPS ||
        proposal->n_touches > MAX_DEAL_NODES)
        return false;
    bool is_used[MAX_DEAL_NODES] = {0};
    for (size_t i = 0; i < proposal->n_steps; i++) {
        const wire_step *step = proposal->steps[i];
        if (!step_is_well_formed(step, proposal))
            return false;
        is_used[step->from] = is_used[step->to] = true;
    }
    for (size_t i = 0; i < proposal->n_touches; i++)
        if (!is_used[i] || (i > 0 && proposal->touches[i - 1]->node >= proposal->touches[i]->node))
            return false;
    return !bounces_a_task(proposal);
}

/* A deal must take a task off its leader: one of the proposer's own, unless an administrator is
 * draining the node. */
static bool may_propose(const struct node *node, const struct letter *letter)
{
    const wire_propose *proposal = letter->envelope->propose;
    const bool is_administrator = letter->from_role == WIRE__ROLE__ADMINISTRATOR;
    if (proposal->reason == WIRE__REASON__DRAIN ? !node_must_empty(node->machine.state)
                                                : is_administrator)
        return false;
    for (size_t i = 0; i < proposal->n_steps; i++) {
        const wire_step *step = proposal->steps[i];
        if (step->kind == STEP_EVICT ||
            proposal->touches[step->from]->node != node->role.identity.id)
            continue;
        const struct holding *holding = holding_find(node, step->copy);
        if (holding && (is_administrator || holding->copy->tenant == letter->from.id))
            return true;
    }
    return false;
}

/* What the leader can tell alone, before it troubles any other node. */
wire_refusal proposal_screen(const struct node *node, const struct letter *letter)
{
    const wire_propose *proposal = letter->envelope->propose;
    if (!proposal_is_well_formed(proposal))
        return WIRE__REFUSAL__MALFORMED;
    for (size_t i = 0; i < proposal->n_touches; i++) {
        const wire_touch *touch = proposal->touches[i];
        const wire_member *member = charter_active(node->role.charter, touch->node);
        if (!member || member->role != WIRE__ROLE__NODE)
            return WIRE__REFUSAL__CHARTER;
        if (touch->node == node->role.identity.id && touch->version != node->version)
            return WIRE__REFUSAL__STALE;
    }
    if (!may_propose(node, letter))
        return WIRE__REFUSAL__FORBIDDEN;
    if (proposal->reason == WIRE__REASON__GAIN && node->role.charter->terms->paused)
        return WIRE__REFUSAL__PAUSED;
    if (node->led.proposal || node->lock.leader || node_is_unsettled(node))
        return WIRE__REFUSAL__BUSY;
    return WIRE__REFUSAL__NONE;
}

/* False if a step names a copy that none of the nodes has. */
static bool read_deal(const wire_propose *proposal, struct sighting *const *sightings,
                      struct deal *deal)
{
    task_list tasks = {0};
    struct id_index by_copy = {0};
    for (size_t n = 0; n < proposal->n_touches; n++) {
        for (size_t i = 0; i < sightings[n]->wire->n_residents; i++) {
            id_index_put(&by_copy, sightings[n]->wire->residents[i]->copy, (uint32_t)tasks.count);
            vec_push(&tasks, &sightings[n]->tasks[i]);
        }
    }
    for (size_t i = 0; i < proposal->n_steps && tasks.count; i++) {
        const wire_step *step = proposal->steps[i];
        const uint32_t position = id_index_get(&by_copy, step->copy);
        if (position == INDEX_NONE)
            break;
        vec_push(&deal->steps, (struct step){tasks.items[position], step->from, step->to,
                                             (enum step_kind)step->kind});
    }
    id_index_free(&by_copy);
    vec_free(&tasks);
    return deal->steps.count == proposal->n_steps;
}

static wire_refusal verdict_on_wire(enum verdict verdict)
{
    switch (verdict) {
    case VERDICT_ACCEPTED: break;
    case VERDICT_MALFORMED: return WIRE__REFUSAL__MALFORMED;
    case VERDICT_UNSAFE: return WIRE__REFUSAL__UNSAFE;
    case VERDICT_NO_GAIN: return WIRE__REFUSAL__NO_GAIN;
    }
    return WIRE__REFUSAL__NONE;
}

wire_refusal proposal_judge(const wire_propose *proposal, struct sighting *const *sightings,
                            const struct charter *charter)
{
    if (proposal->reason == WIRE__REASON__GAIN &&
        !proposal_is_gentle(proposal, sightings, charter->terms, false))
        return WIRE__REFUSAL__TOO_SOON;
    const struct rules *rules = &charter->rules;
    struct deal deal = {0};
    enum verdict verdict = VERDICT_MALFORMED;
    if (read_deal(proposal, sightings, &deal)) {
        struct snapshot *nodes = alloc_zeroed(proposal->n_touches, sizeof *nodes);
        for (size_t n = 0; n < proposal->n_touches; n++)
            nodes[n] = snapshot_copy(&sightings[n]->snapshot);
        verdict = proposal->reason == WIRE__REASON__DRAIN
                      ? drain_judge(&deal, nodes, proposal->n_touches)
                      : rules->judge(rules, &deal, nodes);
        snapshots_destroy(&nodes, proposal->n_touches);
    }
    vec_free(&deal.steps);
    return verdict_on_wire(verdict);
}
