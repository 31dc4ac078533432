/* Looking after the wanted tasks: where is each, and is it time to give one up for lost?
 *
 * A view can miss a task that is on the move, so being missing proves nothing. It only decides
 * when to retire a generation, which is safe at any time. */
#include "agent/state.h"

enum {
    WHILE_UNSETTLED_MS = 250,
    AT_REST_MS = 5000,    /* a node that falls silent does not say so */
    SHORT_WAIT_MS = 3000, /* for a task that is cancelled, or whose node was fenced */
};

void chores_within(struct agent *agent, uint64_t delay_ms)
{
    agent->chores_ms = MIN(agent->chores_ms, agent->role.now_ms + delay_ms);
    role_wake_at(&agent->role, agent->chores_ms);
}

static void see(struct agent *agent, const struct surveyed *node, wire_resident *const *residents,
                size_t count, bool are_passing)
{
    for (size_t i = 0; i < count; i++) {
        struct wanted *wanted =
            is_ours(agent, residents[i]) ? wanted_find(agent, residents[i]->task) : NULL;
        if (!wanted || wanted->spec->generation != residents[i]->generation)
            continue;
        /* The last word of a silent node may be older than the task's move away from it. */
        if (!wanted->seen_on || (!are_passing && !surveyed_is_silent(node)))
            wanted->seen_on = node;
    }
}

void chores_locate(struct agent *agent)
{
    const struct view *view = &agent->view;
    VEC_EACH(wanted, &agent->wanted) {
        (*wanted)->seen_on = (*wanted)->runs_on = NULL;
        (*wanted)->run = NULL;
    }
    for (size_t i = 0; i < view->survey.count; i++) {
        if (!view->notes[i].has_ours)
            continue;
        const struct surveyed *node = &view->survey.nodes[i];
        const wire_snapshot *wire = node->sighting->wire;
        see(agent, node, wire->residents, wire->n_residents, false);
        see(agent, node, wire->passing, wire->n_passing, true);
    }
    runs_locate(agent);
}

static uint64_t doubt_ms(const struct agent *agent, struct wanted *wanted)
{
    if (!wanted->is_in_doubt)
        wanted->doubt_since_ms = agent->role.now_ms;
    wanted->is_in_doubt = true;
    return agent->role.now_ms - wanted->doubt_since_ms;
}

static bool restarts_unfenced(const struct wanted *wanted)
{
    return wanted->spec->failover == WIRE__FAILOVER__RESTART && !wanted->is_cancelled;
}

static void tend_submitting(struct agent *agent, struct wanted *wanted)
{
    if (needs_settle_with_closed(agent, wanted))
        return;
    if (!charter_active(agent->role.charter, wanted->node)) {
        /* It may have been accepted, and even have moved on. */
        wanted->standing = WIRE__STANDING__PLACED;
        wanted->is_in_doubt = false;
        wanted_save_lazily(agent, wanted);
    } else if (restarts_unfenced(wanted) &&
               doubt_ms(agent, wanted) >= agent->config.lost_after_ms) {
        view_disengage(agent, wanted->node, 0);
        retiring_begin(agent, wanted);
    } else if (!wanted->is_in_batch) {
        placing_repeat(agent, wanted);
    }
}

/* Retiring a `fenced` task while a node is silent would gain nothing, as it must wait for that
 * node, and would kill the task when the node comes back with it. */
static bool may_give_up(const struct wanted *wanted, bool all_answer)
{
    if (wanted_is_leaving(wanted) || wanted->spec->failover == WIRE__FAILOVER__RESTART)
        return true;
    return wanted->spec->failover == WIRE__FAILOVER__FENCED && all_answer;
}

/* Only a task that cannot move is known to have been on the node that is fenced. */
static bool is_lost_job(const struct agent *agent, const struct wanted *wanted)
{
    const wire_spec *spec = wanted->spec;
    return spec_is_job(spec) && spec->pinned && spec->failover == WIRE__FAILOVER__NEVER &&
           !charter_active(agent->role.charter, wanted->node);
}

/* True if there is nothing to do for it. */
static bool tend_missing(struct agent *agent, struct wanted *wanted, bool all_answer)
{
    if (is_lost_job(agent, wanted)) {
        wire_run_end *end =
            WIRE(run_end, .cause = WIRE__END_CAUSE__LOST, .reason = "its node was fenced");
        runs_finish(agent, wanted, wanted->node, WIRE(result, .end = end));
        return false;
    }
    const bool is_soon =
        wanted_is_leaving(wanted) || !charter_active(agent->role.charter, wanted->node);
    const uint64_t wait_ms = MIN(is_soon ? SHORT_WAIT_MS : UINT64_MAX, agent->config.lost_after_ms);
    if (doubt_ms(agent, wanted) < wait_ms)
        return false;
    if (!may_give_up(wanted, all_answer))
        return wanted->spec->failover == WIRE__FAILOVER__NEVER;
    retiring_begin(agent, wanted);
    return false;
}

static bool tend_placed(struct agent *agent, struct wanted *wanted, bool all_answer)
{
    const struct surveyed *node = wanted->seen_on;
    if (!node)
        return tend_missing(agent, wanted, all_answer);
    wanted->is_in_doubt = false;
    wanted->node = node->id;
    if (wanted_is_leaving(wanted) && retry_is_due(&agent->role, &wanted->retry))
        SEND(&agent->role, peer_of(node->id), cancel, .task = wanted->spec->task,
             .generation = wanted->spec->generation, .adviser = consulting_adviser(agent));
    if (restarts_unfenced(wanted) && surveyed_is_silent(node) &&
        surveyed_silence_ms(node, &agent->role) >= agent->config.lost_after_ms) {
        retiring_begin(agent, wanted);
        return false;
    }
    return !wanted_is_leaving(wanted) && !surveyed_is_silent(node);
}

void chores_cancelled(struct agent *agent, const struct letter *letter)
{
    const wire_cancelled *answer = letter->envelope->cancelled;
    struct wanted *wanted = wanted_find(agent, answer->task);
    if (!wanted || !wanted_is_leaving(wanted) || wanted->standing != WIRE__STANDING__PLACED ||
        wanted->spec->generation != answer->generation)
        return;
    struct surveyed *node = survey_find(&agent->view.survey, letter->from.id);
    if (answer->refusal == WIRE__REFUSAL__NONE) {
        wanted->standing = WIRE__STANDING__WAITING;
        wanted_save_lazily(agent, wanted);
        chores_within(agent, 0);
    } else if (node) {
        survey_doubt(&agent->view.survey, &agent->role, node, WHILE_UNSETTLED_MS);
    }
}

/* True if there is nothing to do for it. It may be dropped. */
static bool tend(struct agent *agent, struct wanted *wanted, bool all_answer)
{
    if (wanted->standing == WIRE__STANDING__PLACED)
        return tend_placed(agent, wanted, all_answer) && !wanted->retire_sequence;
    if (wanted->standing == WIRE__STANDING__SUBMITTING)
        tend_submitting(agent, wanted);
    const bool is_nowhere = wanted->standing == WIRE__STANDING__WAITING || wanted->result;
    if (is_nowhere && wanted->is_replacing) {
        rollouts_succeed(agent, wanted);
        return false;
    }
    if (!is_nowhere || wanted->retire_sequence)
        return false;
    if (!wanted->is_cancelled)
        return wanted->result || (wanted->tried_at == agent->view.clock && !wanted->referral.host);
    role_save(&agent->role, RECORD_WANTED, wanted->spec->task, NULL);
    wanted_drop(agent, wanted);
    return true;
}

static bool all_nodes_answer(const struct survey *survey)
{
    for (size_t i = 0; i < survey->count; i++)
        if (!survey->nodes[i].sighting || surveyed_is_silent(&survey->nodes[i]))
            return false;
    return true;
}

/* An agent that was paused, or whose clock jumped, has not been looking. Its view may be from the
 * middle of a move, so that time is no evidence that a task is lost. */
static void discount_lateness(struct agent *agent)
{
    const uint64_t now_ms = agent->role.now_ms, late_ms = now_ms - agent->chores_ms;
    if (late_ms <= WHILE_UNSETTLED_MS)
        return;
    VEC_EACH(wanted, &agent->wanted)
        (*wanted)->doubt_since_ms = MIN((*wanted)->doubt_since_ms + late_ms, now_ms);
}

void chores_tick(struct agent *agent)
{
    if (!role_is_time(&agent->role, agent->chores_ms))
        return;
    discount_lateness(agent);
    agent->chores_ms = UINT64_MAX;
    restarts_notice_silence(agent);
    runs_collect_results(agent);
    retiring_advance(agent);
    placing_submit_waiting(agent);
    consulting_tick(agent);
    batches_send(agent);
    chores_locate(agent);

    const bool all_answer = all_nodes_answer(&agent->view.survey);
    bool is_in_order = rollouts_advance(agent);
    for (size_t i = agent->wanted.count; i-- > 0;)
        is_in_order &= tend(agent, agent->wanted.items[i], all_answer);
    agent->chores_at = is_in_order ? agent->view.clock : 0;
    chores_within(agent, is_in_order ? AT_REST_MS : WHILE_UNSETTLED_MS);
}
