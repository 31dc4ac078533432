/* Before a task starts anew, every node durably retires its older generations: stops them, drops
 * their reservations, and refuses them from then on. All retirements that are still open travel
 * as one numbered list, so a node stores one record for each tenant, and forgets an entry when a
 * later list leaves it out. */
#include <inttypes.h>

#include "agent/state.h"
#include "base/text.h"

static void start_new_list(struct agent *agent, uint64_t sequence)
{
    agent->retire_sequence = sequence;
    role_save(&agent->role, RECORD_AGENT_STATE, 0,
              &WIRE(agent_state, .retire_sequence = sequence)->base);
    chores_within(agent, 0);
}

void retiring_begin(struct agent *agent, struct wanted *wanted)
{
    start_new_list(agent, agent->retire_sequence + 1);
    wanted->standing = WIRE__STANDING__RETIRING;
    wanted->is_in_doubt = false;
    wanted->tried_at = 0;
    wanted->referral = (struct referral){0};
    wanted->spec->generation++;
    wanted->retire_sequence = agent->retire_sequence;
    wanted_save(agent, wanted);
    agent->role.counters[COUNTER_GENERATIONS_RAISED]++;
    NOTE(&agent->role, "retiring generation %" PRIu64 " of %s", wanted->spec->generation - 1,
         text_quoted(wanted->spec->name).text);
}

void retiring_retired(struct agent *agent, const struct letter *letter)
{
    const uint64_t sequence = letter->envelope->retired->sequence;
    const struct surveyed *node = survey_find(&agent->view.survey, letter->from.id);
    /* Under another charter, it may have handed the task to a node that we would never ask, or
     * may yet take it from one that we know to be fenced. */
    if (!node || letter->envelope->charter_digest != agent->role.charter->digest)
        return;
    if (sequence > agent->retire_sequence) {
        /* Our database is older than that list, so the node has not seen ours. */
        start_new_list(agent, sequence + 1);
        VEC_EACH(wanted, &agent->wanted) {
            if ((*wanted)->retire_sequence) {
                (*wanted)->retire_sequence = agent->retire_sequence;
                wanted_save(agent, *wanted);
            }
        }
        return;
    }
    struct note *note = note_of(&agent->view, node);
    if (sequence > note->retired_sequence) {
        note->retired_sequence = sequence;
        note->retire_retry = (struct retry){0};
        chores_within(agent, 0);
    }
}

/* The newest lists that every node has carried out, and every node that is able to answer. One
 * that counts as off holds nothing of ours, and will take nothing: proto/closures.h. */
struct confirmed {
    uint64_t by_all, by_the_able;
};

static struct confirmed confirmations(const struct view *view)
{
    struct confirmed confirmed = {UINT64_MAX, UINT64_MAX};
    for (size_t i = 0; i < view->survey.count; i++) {
        const struct surveyed *node = &view->survey.nodes[i];
        if (surveyed_is_off(node))
            continue;
        const uint64_t sequence = view->notes[i].retired_sequence;
        confirmed.by_all = MIN(confirmed.by_all, sequence);
        if (!surveyed_is_silent(node) && !node->is_unwell)
            confirmed.by_the_able = MIN(confirmed.by_the_able, sequence);
    }
    return confirmed;
}

static void advance(struct agent *agent, struct wanted *wanted, struct confirmed confirmed)
{
    const bool is_complete = wanted->retire_sequence <= confirmed.by_all;
    const bool may_skip = wanted->standing == WIRE__STANDING__RETIRING &&
                          wanted->spec->failover == WIRE__FAILOVER__RESTART &&
                          wanted->retire_sequence <= confirmed.by_the_able;
    if (!is_complete && !may_skip)
        return;
    if (is_complete)
        wanted->retire_sequence = 0;
    else
        agent->role.counters[COUNTER_SILENT_NODES_SKIPPED]++;
    if (wanted->standing == WIRE__STANDING__RETIRING)
        wanted->standing = WIRE__STANDING__WAITING;
    wanted_save(agent, wanted);
}

static void send_list(struct agent *agent, const wire_retire *list)
{
    const struct view *view = &agent->view;
    for (size_t i = 0; i < view->survey.count; i++)
        if (view->notes[i].retired_sequence < list->sequence &&
            !surveyed_is_off(&view->survey.nodes[i]) &&
            retry_is_due(&agent->role, &view->notes[i].retire_retry))
            role_send(&agent->role, peer_of(view->survey.nodes[i].id), &list->base);
}

void retiring_advance(struct agent *agent)
{
    const struct confirmed confirmed = confirmations(&agent->view);
    VEC(uint64_t) tasks = {0}, generations = {0};
    VEC_EACH(slot, &agent->wanted) {
        struct wanted *wanted = *slot;
        if (wanted->retire_sequence)
            advance(agent, wanted, confirmed);
        if (wanted->retire_sequence) {
            vec_push(&tasks, wanted->spec->task);
            vec_push(&generations, wanted->spec->generation);
        }
    }
    if (tasks.count)
        send_list(agent, WIRE(retire, .sequence = agent->retire_sequence, .n_tasks = tasks.count,
                              .tasks = tasks.items, .n_below_generations = generations.count,
                              .below_generations = generations.items));
    vec_free(&tasks);
    vec_free(&generations);
}
