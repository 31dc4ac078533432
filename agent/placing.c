/* Finding a first node for each waiting task. The choice is stored before it is sent, and only
 * that node's answer undoes it: after silence the agent asks the same node again. */
#include "agent/state.h"
#include "base/text.h"
#include "core/arrival.h"

enum { MAX_FRESH_SUBMITS = 8, FRESH_FOR_MS = 2000, AFTER_QUOTA_REFUSAL_MS = 1000 };

static void send_submit(struct agent *agent, const struct wanted *wanted)
{
    SEND(&agent->role, peer_of(wanted->node), submit, .spec = wanted->spec,
         .version = wanted->version);
}

void placing_begin(struct agent *agent, struct wanted *wanted, member_id node, uint64_t version)
{
    wanted->standing = WIRE__STANDING__SUBMITTING;
    wanted->node = node;
    wanted->version = version;
    wanted->is_in_batch = wanted->referral.host != 0;
    wanted->is_in_doubt = true;
    wanted->doubt_since_ms = agent->role.now_ms;
    wanted_save(agent, wanted);
    view_engage(agent, node);
    play_yield_to_arrivals(agent);
}

static void submit(struct agent *agent, struct wanted *wanted, const struct surveyed *node)
{
    placing_begin(agent, wanted, node->id, node->version);
    retry_begin(&agent->role, &wanted->retry);
    send_submit(agent, wanted);
}

void placing_repeat(struct agent *agent, struct wanted *wanted)
{
    if (retry_is_due(&agent->role, &wanted->retry))
        send_submit(agent, wanted);
}

struct usage placing_usage(const struct agent *agent)
{
    struct usage usage = {0};
    VEC_EACH(wanted, &agent->wanted)
        if ((*wanted)->standing == WIRE__STANDING__SUBMITTING ||
            (*wanted)->standing == WIRE__STANDING__PLACED ||
            (wanted_is_waiting(*wanted) && (*wanted)->referral.host))
            usage_add_spec(&usage, (*wanted)->spec);
    return usage;
}

bool placing_fits_quota(const struct agent *agent, struct usage usage, const struct wanted *wanted)
{
    usage_add_spec(&usage, wanted->spec);
    return usage_is_within(&usage, agent_quota(agent));
}

/* Engages each node that has a submit in doubt, as it keeps a receipt for only one. Returns how
 * many more may go out; those that a silent node is sitting on do not count for long. */
static size_t take_stock(struct agent *agent)
{
    size_t fresh = 0;
    agent->waiting_count = 0;
    VEC_EACH(slot, &agent->wanted) {
        const struct wanted *wanted = *slot;
        agent->waiting_count += wanted_is_waiting(wanted);
        if (wanted->standing == WIRE__STANDING__SUBMITTING) {
            view_engage(agent, wanted->node);
            fresh += agent->role.now_ms < wanted->doubt_since_ms + FRESH_FOR_MS;
        }
    }
    return MAX_FRESH_SUBMITS - MIN(fresh, MAX_FRESH_SUBMITS);
}

task_list placing_queue(struct agent *agent)
{
    task_list queue = {0};
    for (uint32_t i = 0; i < agent->wanted.count; i++) {
        const struct wanted *wanted = agent->wanted.items[i];
        if (!wanted_is_waiting(wanted) || wanted->referral.host ||
            wanted->tried_at == agent->view.clock || wanted->not_before_ms > agent->role.now_ms)
            continue;
        struct task task = wanted_task(agent, wanted);
        task.id = i;
        vec_push(&queue, arena_copy(&agent->role.scratch, &task, sizeof task));
    }
    if (queue.count)
        arrival_sort(queue.items, queue.count);
    return queue;
}

void placing_submit_waiting(struct agent *agent)
{
    const struct view *view = &agent->view;
    size_t allowance = take_stock(agent);
    if (!agent->waiting_count || !allowance || charter_wants_advice(agent->role.charter) ||
        !survey_has_looked(&view->survey))
        return;
    task_list queue = placing_queue(agent);
    struct usage usage = placing_usage(agent);
    snapshot_list nodes = {0};
    view_list_usable(view, &nodes);
    for (size_t i = 0; i < queue.count && allowance; i++) {
        struct wanted *wanted = agent->wanted.items[queue.items[i]->id];
        const struct snapshot *chosen = restarts_haven(agent, wanted, queue.items[i]);
        if (chosen && !view_is_usable(view, chosen->id))
            continue;
        if (!placing_fits_quota(agent, usage, wanted))
            chosen = NULL;
        else if (!chosen)
            chosen = arrival_choose(queue.items[i], nodes.items, nodes.count, &agent->role.rng);
        wanted->tried_at = chosen ? 0 : view->clock;
        if (chosen) {
            submit(agent, wanted, &view->survey.nodes[chosen->id]);
            usage_add_spec(&usage, wanted->spec);
            view_list_usable(view, &nodes);
            allowance--;
        }
    }
    vec_free(&nodes);
    vec_free(&queue);
}

void placing_end(struct agent *agent, struct wanted *wanted, wire_refusal refusal)
{
    wanted->standing = refusal ? WIRE__STANDING__WAITING : WIRE__STANDING__PLACED;
    wanted->refusal = refusal;
    wanted->is_in_doubt = false;
    wanted->retry = (struct retry){0};
    /* If a crash undoes this, the node gives the same answer again. */
    wanted_save_lazily(agent, wanted);
    if (refusal == WIRE__REFUSAL__NONE) {
        wanted->haven = (struct haven){0};
        wanted->referral = (struct referral){0};
        agent->role.counters[COUNTER_TASKS_PLACED]++;
        NOTE(&agent->role, "placed %s on %s", text_quoted(wanted->spec->name).text,
             role_name_of(&agent->role, wanted->node));
    }
    if (refusal == WIRE__REFUSAL__QUOTA)
        wanted->not_before_ms = agent->role.now_ms + AFTER_QUOTA_REFUSAL_MS;
    chores_within(agent, 0);
}

void placing_submitted(struct agent *agent, const struct letter *letter)
{
    const wire_submitted *answer = letter->envelope->submitted;
    struct wanted *wanted = wanted_find(agent, answer->task);
    if (!wanted || wanted->standing != WIRE__STANDING__SUBMITTING || wanted->is_in_batch ||
        wanted->node != letter->from.id || wanted->version != answer->version ||
        wanted->spec->generation != answer->generation)
        return;
    if (answer->refusal == WIRE__REFUSAL__RATE || answer->refusal == WIRE__REFUSAL__DISK)
        return;

    placing_end(agent, wanted, answer->refusal);
    view_disengage(agent, wanted->node, answer->refusal ? 0 : wanted->version);
    if (answer->refusal)
        view_refused(agent, wanted->node, answer->refusal);
}

/* The test that the most nearly suitable node fails; `otherwise` if one would take it. */
static wire_refusal nearest_refusal(const struct survey *survey, struct task task,
                                    wire_refusal otherwise)
{
    struct refusal nearest = {.kind = REFUSAL_STATE};
    for (size_t i = 0; i < survey->count; i++) {
        const struct surveyed *node = &survey->nodes[i];
        if (!node->sighting || surveyed_is_silent(node))
            continue;
        const struct refusal refusal = snapshot_admit(&node->sighting->snapshot, &task);
        if (refusal.kind == REFUSAL_NONE)
            return node->is_unwell ? WIRE__REFUSAL__DISK : otherwise;
        if (refusal.kind > nearest.kind)
            nearest = refusal;
    }
    return refusal_on_wire(nearest);
}

wire_refusal placing_obstacle(struct agent *agent, const struct wanted *wanted)
{
    if (wanted->referral.host)
        return wanted->refusal;
    if (agent_quota(agent) && !placing_fits_quota(agent, placing_usage(agent), wanted))
        return WIRE__REFUSAL__QUOTA;
    const struct survey *survey = &agent->view.survey;
    struct task task = wanted_task(agent, wanted);
    const wire_refusal refusal = nearest_refusal(survey, task, wanted->refusal);
    /* A driver and a port are tags to the nodes: the last of their kinds. Is it that one alone? */
    const bool may_be_driver = refusal == WIRE__REFUSAL__NEEDS && wanted->spec->work;
    if (!may_be_driver && !(refusal == WIRE__REFUSAL__APART && spec_port(wanted->spec)))
        return refusal;
    struct tags *tags = may_be_driver ? &task.needs : &task.apart;
    *tags = (struct tags){&tags->items[tags->count - 1], 1};
    if (nearest_refusal(survey, task, WIRE__REFUSAL__NONE) != refusal)
        return refusal;
    return may_be_driver ? WIRE__REFUSAL__DRIVER : WIRE__REFUSAL__PORT;
}
