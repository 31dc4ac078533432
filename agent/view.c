#include "agent/state.h"

enum {
    CONFLICTS_FORGIVEN = 2,
    FIRST_SHUN_MS = 100,
    LONGEST_SHUN_MS = 30000,
    /* A node that has changed says so unasked, so a probe is needed only if it does not. */
    PROBE_AFTER_REFUSAL_MS = 50,
    PROBE_AFTER_CHANGE_MS = 500,
    CHORES_WHILE_WAITING_MS = 10,
    CHORES_AFTER_CHANGE_MS = 200,
};

static uint64_t shape_of(const struct machine *machine)
{
    uint64_t shape = mix64((uint64_t)machine->price_micro);
    for (size_t r = 0; r < MAX_RESOURCES; r++)
        shape = mix64(shape + (uint64_t)machine->capacity_milli[r]);
    for (size_t i = 0; i < machine->labels.count; i++)
        shape += mix64(machine->labels.items[i]);
    return shape;
}

static bool any_is_ours(const struct agent *agent, wire_resident *const *residents, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (is_ours(agent, residents[i]))
            return true;
    return false;
}

static bool any_is_movable(const struct agent *agent, const wire_snapshot *wire)
{
    for (size_t i = 0; i < wire->n_residents; i++)
        if (is_ours(agent, wire->residents[i]) && !wire->residents[i]->pinned)
            return true;
    return false;
}

/* Every pair that the node is part of is to be tried again. */
static void mark_changed(struct agent *agent, const struct surveyed *node)
{
    struct view *view = &agent->view;
    struct note *note = note_of(view, node);
    view->changes[view->clock++ % view->survey.count] = (uint32_t)(node - view->survey.nodes);
    note->cleared_at = 0;
    if (node->sighting) {
        const wire_snapshot *wire = node->sighting->wire;
        note->shape = shape_of(&node->sighting->machine);
        note->has_ours = any_is_ours(agent, wire->residents, wire->n_residents) ||
                         any_is_ours(agent, wire->passing, wire->n_passing);
        note->has_movable = any_is_movable(agent, wire);
        view->spare_appeared |= snapshot_is_empty(&node->sighting->snapshot);
    }
    agent->has_no_move = false;
    chores_within(agent, agent->waiting_count ? CHORES_WHILE_WAITING_MS : CHORES_AFTER_CHANGE_MS);
    role_wake_at(&agent->role, agent->role.now_ms);
}

void view_follow_charter(struct agent *agent)
{
    struct view *view = &agent->view;
    survey_follow_charter(&view->survey, &agent->role);
    free(view->notes);
    free(view->changes);
    view->notes = alloc_zeroed(view->survey.count, sizeof *view->notes);
    view->changes = alloc_zeroed(view->survey.count, sizeof *view->changes);
    view->shunned_count = 0;
    view->clock++;
    for (size_t i = 0; i < view->survey.count; i++)
        mark_changed(agent, &view->survey.nodes[i]);
}

void view_free(struct view *view)
{
    survey_free(&view->survey);
    free(view->notes);
    free(view->changes);
}

void view_receive(struct agent *agent, const struct letter *letter)
{
    struct surveyed *node = survey_receive(&agent->view.survey, &agent->role, letter);
    if (!node)
        return;
    struct note *note = note_of(&agent->view, node);
    /* It refused because others were quicker, which is nothing to hold against it. */
    if (note->was_conflict && !letter->envelope->snapshot->unchanged)
        note->strikes = 0;
    mark_changed(agent, node);
    node->longest_interval_ms = note->has_ours ? MAX(agent->config.lost_after_ms / 4, 250) : 0;
}

void view_follow_closure(struct agent *agent, member_id member)
{
    const struct surveyed *node = survey_follow_closure(&agent->view.survey, &agent->role, member);
    if (node)
        mark_changed(agent, node);
}

void view_tick(struct agent *agent)
{
    struct view *view = &agent->view;
    survey_tick(&view->survey, &agent->role);
    for (size_t i = 0; i < view->survey.count && view->shunned_count; i++) {
        struct note *note = &view->notes[i];
        if (note->shunned_until_ms && role_is_time(&agent->role, note->shunned_until_ms)) {
            note->shunned_until_ms = 0;
            view->shunned_count--;
            mark_changed(agent, &view->survey.nodes[i]);
        }
    }
}

bool view_holds_replicas(const struct agent *agent)
{
    const struct charter *charter = agent->role.charter;
    const struct survey *survey = &agent->view.survey;
    for (size_t i = 0; charter->terms->replica_gap_ms && i < survey->count; i++) {
        const struct surveyed *node = &survey->nodes[i];
        if ((!node->sighting || node->is_unwell || surveyed_is_silent(node)) &&
            !charter_member(charter, node->id)->draining)
            return true;
    }
    return false;
}

void view_list_usable(const struct view *view, snapshot_list *nodes)
{
    nodes->count = 0;
    for (size_t i = 0; i < view->survey.count; i++)
        if (view_is_usable(view, i))
            vec_push(nodes, &view->survey.nodes[i].sighting->snapshot);
}

void view_engage(struct agent *agent, member_id id)
{
    const struct surveyed *node = survey_find(&agent->view.survey, id);
    if (node)
        note_of(&agent->view, node)->is_engaged = true;
}

/* `version` is one that the node is known to have left behind by doing as we asked; else zero. */
void view_disengage(struct agent *agent, member_id id, uint64_t version)
{
    struct surveyed *node = survey_find(&agent->view.survey, id);
    if (!node)
        return;
    struct note *note = note_of(&agent->view, node);
    note->is_engaged = false;
    if (version) {
        note->strikes = 0;
        if (node->version <= version)
            survey_doubt(&agent->view.survey, &agent->role, node, PROBE_AFTER_CHANGE_MS);
    }
    mark_changed(agent, node);
}

void view_refused(struct agent *agent, member_id id, wire_refusal refusal)
{
    struct view *view = &agent->view;
    struct surveyed *node = survey_find(&view->survey, id);
    if (!node)
        return;
    struct note *note = note_of(view, node);
    note->was_conflict = refusal_is_conflict(refusal);
    agent->role.counters[COUNTER_CONFLICTS] += note->was_conflict;
    survey_doubt(&view->survey, &agent->role, node, PROBE_AFTER_REFUSAL_MS);
    if (++note->strikes <= CONFLICTS_FORGIVEN && note->was_conflict)
        return;

    const uint64_t shun_ms =
        MIN((uint64_t)FIRST_SHUN_MS << MIN(note->strikes - 1, 16), LONGEST_SHUN_MS);
    view->shunned_count += !note->shunned_until_ms;
    note->shunned_until_ms = agent->role.now_ms + role_jitter_ms(&agent->role, shun_ms);
    role_wake_at(&agent->role, note->shunned_until_ms);
}
