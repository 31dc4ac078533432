/* The search for a move: each of our tasks against each node, but only the pairs that have changed
 * since they were last tried. */
#include "agent/state.h"

/* Then it lets messages in, since a move found on an old view is only refused. */
enum { TRIALS_PER_TICK = 20000 };

/* A move costs a thousand trials' worth of messages, so it pays to look for the best. Taking the
 * first that gains needs four times as many to reach equilibrium. */
enum { MOVES_COMPARED = 256 };

/* Whether a move keeps the reserve is a question about the whole pool, so it is asked of the best
 * move only. If that one does not, it is asked of this many others, as they come. */
enum { FALLBACKS_TRIED = 8 };

/* A search holds up the tasks that wait, and its view is soon out of date. So while the tenant's
 * tasks come and go, the agent searches only now and then. */
enum { RUSH_LASTS_MS = 300, IN_A_RUSH_EVERY_MS = 2000 };

void play_follow_charter(struct agent *agent)
{
    const struct charter *charter = agent->role.charter;
    player_destroy(&agent->player);
    agent->player = player_new(&charter->rules, &agent->config.solver, rng_next(&agent->role.rng));
    player_set_scales(agent->player, &charter->scales);
}

static const struct sighting *sighting_at(const struct view *view, size_t position)
{
    return view->survey.nodes[position].sighting;
}

/* One empty node of each shape, drawn at random so that agents seldom want the same. */
static snapshot_list choose_spares(struct agent *agent)
{
    const struct view *view = &agent->view;
    snapshot_list spares = {0};
    struct id_index shapes = {0};
    size_t position = rng_below(&agent->role.rng, view->survey.count);
    uint64_t last_shape = 0;
    for (size_t i = 0; i < view->survey.count; i++, position++) {
        if (position == view->survey.count)
            position = 0;
        const uint64_t shape = view->notes[position].shape;
        if (shape == last_shape || !view_is_usable(view, position))
            continue;
        const struct snapshot *node = &sighting_at(view, position)->snapshot;
        if (!snapshot_is_empty(node) || node->machine->state != NODE_ON)
            continue;
        last_shape = shape;
        if (id_index_get(&shapes, shape) == INDEX_NONE) {
            id_index_put(&shapes, shape, 0);
            vec_push(&spares, node);
        }
    }
    id_index_free(&shapes);
    return spares;
}

/* The moves of one source's tasks, as far as they have been looked for. */
struct shortlist {
    size_t count;
    struct rate best_rate; /* of agent->best_deal */
    bool takes_any;
};

static bool is_complete(const struct agent *agent, const struct shortlist *shortlist)
{
    return shortlist->takes_any && (agent->proposal.message || shortlist->count == FALLBACKS_TRIED);
}

static void consider_move(struct agent *agent, const struct snapshot *target,
                          struct shortlist *shortlist)
{
    struct rate rate = snapshot_rate(target);
    VEC_EACH(step, &agent->deal.steps)
        rate.weight += step->to == target->id ? step->task->weight : -step->task->weight;
    if (shortlist->count++ && rate_compare(rate, shortlist->best_rate) >= 0)
        return;
    const struct deal beaten = agent->best_deal;
    agent->best_deal = agent->deal;
    agent->deal = beaten;
    shortlist->best_rate = rate;
}

static void try_pair(struct agent *agent, size_t source, size_t target, struct spares spares,
                     struct shortlist *shortlist)
{
    struct note *note = &agent->view.notes[source];
    const struct sighting *from = sighting_at(&agent->view, source);
    const struct snapshot *to = &sighting_at(&agent->view, target)->snapshot;
    for (size_t i = 0; i < from->wire->n_residents && !is_complete(agent, shortlist); i++) {
        if (!is_ours(agent, from->wire->residents[i]) || from->tasks[i].pinned)
            continue;
        if (from->wire->residents[i]->must_stay) {
            note->gave_up = true; /* until its node says that the time has passed */
            continue;
        }
        agent->role.counters[COUNTER_TRIALS]++;
        const enum trial trial =
            game_trial(agent->player, &from->tasks[i], &from->snapshot, to, spares, &agent->deal);
        if (trial == TRIAL_MOVE && shortlist->takes_any)
            shortlist->count += !proposals_send(agent, &agent->deal, source);
        else if (trial == TRIAL_MOVE)
            consider_move(agent, to, shortlist);
        note->gave_up |= trial == TRIAL_GAVE_UP;
        note->lacked_spare |= trial != TRIAL_MOVE && player_lacked_spare(agent->player);
    }
}

/* A node that is not usable is passed over; it counts as changed when it is usable again. */
static void try_targets(struct agent *agent, size_t source, struct spares spares,
                        struct shortlist *shortlist)
{
    const struct view *view = &agent->view;
    struct note *note = &view->notes[source];
    const size_t node_count = view->survey.count;
    const bool tries_all =
        !note->cleared_at || note->was_held_back || view->clock - note->cleared_at >= node_count;
    const size_t count = tries_all ? node_count : view->clock - note->cleared_at;
    if (tries_all)
        note->gave_up = note->lacked_spare = note->was_held_back = false;

    const size_t offset = rng_below(&agent->role.rng, count);
    for (size_t i = 0; i < count && shortlist->count < MOVES_COMPARED; i++) {
        const size_t turn = (offset + i) % count;
        const size_t target =
            tries_all ? turn : view->changes[(note->cleared_at + turn) % node_count];
        if (target != source && view_is_usable(view, target))
            try_pair(agent, source, target, spares, shortlist);
    }
}

/* A change on any node may free a move that was held back, so all its pairs are then tried anew. */
static void try_source(struct agent *agent, size_t source, struct spares spares)
{
    struct note *note = &agent->view.notes[source];
    struct shortlist shortlist = {0};
    try_targets(agent, source, spares, &shortlist);
    if (shortlist.count && !proposals_send(agent, &agent->best_deal, source)) {
        try_targets(agent, source, spares, &(struct shortlist){.takes_any = true});
        note->was_held_back = true;
    }
    if (!agent->proposal.message)
        note->cleared_at = agent->view.clock;
}

static void reopen_for_new_spare(struct view *view)
{
    for (size_t i = 0; i < view->survey.count && view->spare_appeared; i++)
        if (view->notes[i].lacked_spare)
            view->notes[i].cleared_at = 0;
    view->spare_appeared = false;
}

/* Moves agent->next_source to a node whose tasks have untried pairs; false if there is none. */
static bool find_source(struct agent *agent)
{
    const struct view *view = &agent->view;
    for (size_t i = 0; i < view->survey.count; i++) {
        if (++agent->next_source >= view->survey.count)
            agent->next_source = 0;
        const struct note *note = &view->notes[agent->next_source];
        if (note->has_ours && note->cleared_at != view->clock &&
            view_is_usable(view, agent->next_source))
            return true;
    }
    return false;
}

static void try_sources(struct agent *agent)
{
    struct role *role = &agent->role;
    reopen_for_new_spare(&agent->view);
    snapshot_list spares = choose_spares(agent);
    const uint64_t last_trial = role->counters[COUNTER_TRIALS] + TRIALS_PER_TICK;
    while (!agent->proposal.message && role->counters[COUNTER_TRIALS] < last_trial) {
        agent->has_no_move = !find_source(agent);
        if (agent->has_no_move)
            break;
        try_source(agent, agent->next_source, (struct spares){spares.items, spares.count});
        if (agent->view.notes[agent->next_source].was_held_back)
            break;
    }
    if (!agent->has_no_move && !agent->proposal.message)
        role_wake_at(role, role->now_ms);
    vec_free(&spares);
}

static bool rehearses(const struct agent *agent)
{
    return agent->role.charter->rules.search == MOVES_BY_REHEARSAL;
}

void play_yield_to_arrivals(struct agent *agent)
{
    const uint64_t now_ms = agent->role.now_ms;
    if (!charter_wants_advice(agent->role.charter))
        return;
    if (now_ms >= agent->rush_until_ms)
        agent->rush_turn_ms = now_ms + IN_A_RUSH_EVERY_MS;
    agent->rush_until_ms = now_ms + RUSH_LASTS_MS;
}

void play_tick(struct agent *agent)
{
    agent->has_no_move |= agent->role.charter->terms->paused;
    const uint64_t lull_ms = MIN(agent->rush_until_ms, agent->rush_turn_ms);
    if (agent->has_no_move || agent->proposal.message ||
        !role_is_time(&agent->role, MAX(agent->pause_until_ms, lull_ms)))
        return;
    agent->rush_turn_ms = agent->role.now_ms + IN_A_RUSH_EVERY_MS;
    if (rehearses(agent))
        rehearsals_tick(agent);
    else
        try_sources(agent);
}

bool play_is_exact(const struct agent *agent)
{
    if (rehearses(agent) || agent->draining.is_needed || agent->role.charter->terms->paused)
        return false;
    for (size_t i = 0; i < agent->view.survey.count; i++) {
        const struct note *note = &agent->view.notes[i];
        if (note->has_ours && (note->gave_up || note->was_held_back))
            return false;
    }
    return true;
}
