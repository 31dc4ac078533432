/* Replacing a changed service, one replica at a time.
 *
 * Each outdated replica stores its successor. Its turn comes when every replica that is up to date
 * is steady. It is then ended as by a cancel, and only after that does the successor start, as the
 * task's next generation. Whose turn it is follows from those records and from what nodes say, so
 * a restart of the agent loses nothing. */
#include "agent/state.h"
#include "base/text.h"

enum { WAIT_FOR_OLD_HOST_MS = 2000 };

static bool is_steady(const struct wanted *wanted)
{
    return wanted->standing == WIRE__STANDING__PLACED && wanted->run && wanted->run->is_steady &&
           !wanted->run->is_stopping && !surveyed_is_silent(wanted->runs_on);
}

/* It will not be steady by just waiting. */
static bool is_stuck(const struct agent *agent, const struct wanted *wanted)
{
    if (wanted_is_waiting(wanted))
        return wanted->tried_at == agent->view.clock;
    return !wanted->is_replacing && run_keeps_failing(wanted->run);
}

static void count_replica(const struct agent *agent, struct rollout *rollout, struct wanted *wanted)
{
    if (wanted->successor && !wanted->is_replacing) {
        /* One that is down already costs nothing to replace. */
        const struct wanted *rival = rollout->next;
        if (!rival || is_steady(wanted) < is_steady(rival) ||
            (is_steady(wanted) == is_steady(rival) && wanted->spec->replica < rival->spec->replica))
            rollout->next = wanted;
    } else if ((wanted->is_replacing || !is_steady(wanted)) && !rollout->is_halted) {
        rollout->awaited = wanted;
        rollout->is_halted = is_stuck(agent, wanted);
    }
}

static bool admits_in_place(const struct agent *agent, const struct sighting *node,
                            const struct wanted *replica, const struct task *successor)
{
    const wire_snapshot *wire = node->wire;
    struct snapshot rest = snapshot_empty(&node->machine, 0, node->snapshot.resource_count);
    for (size_t i = 0; i < wire->n_residents + wire->n_passing; i++)
        if (i >= wire->n_residents || !is_ours(agent, wire->residents[i]) ||
            wire->residents[i]->task != replica->spec->task)
            snapshot_reserve(&rest, &node->tasks[i]);
    const bool admits = snapshot_admit(&rest, successor).kind == REFUSAL_NONE;
    snapshot_free(&rest);
    return admits;
}

/* A replica that works is not stopped for a successor that would only wait. */
static bool has_room_for_successor(struct agent *agent, const struct wanted *wanted)
{
    struct role *role = &agent->role;
    const struct task task =
        spec_task(&role->scratch, role->identity.id, wanted->successor, role->charter);
    const struct survey *survey = &agent->view.survey;
    for (size_t i = 0; i < survey->count; i++)
        if (view_may_host(&agent->view, i) &&
            snapshot_admit(&survey->nodes[i].sighting->snapshot, &task).kind == REFUSAL_NONE)
            return true;
    const struct sighting *home = wanted->runs_on->sighting;
    return home && admits_in_place(agent, home, wanted, &task);
}

struct rollouts rollouts_survey(struct agent *agent)
{
    struct rollouts rollouts = {0};
    VEC_EACH(wanted, &agent->wanted)
        if ((*wanted)->successor)
            name_index_add(&rollouts.services,
                           arena_text(&agent->role.scratch, (*wanted)->spec->service));
    const size_t count = rollouts.services.names.count;
    rollouts.items = arena_alloc(&agent->role.scratch, count, sizeof *rollouts.items);
    for (size_t i = 0; count && i < agent->wanted.count; i++) {
        struct wanted *wanted = agent->wanted.items[i];
        struct rollout *rollout = rollouts_find(&rollouts, wanted);
        if (rollout && !wanted->is_cancelled)
            count_replica(agent, rollout, wanted);
    }
    for (struct rollout *rollout = rollouts.items; rollout < rollouts.items + count; rollout++)
        if (!rollout->awaited && rollout->next && is_steady(rollout->next))
            rollout->is_halted = !has_room_for_successor(agent, rollout->next);
    return rollouts;
}

struct rollout *rollouts_find(const struct rollouts *rollouts, const struct wanted *wanted)
{
    const uint32_t position = name_index_get(&rollouts->services, wanted->spec->service);
    return position == INDEX_NONE ? NULL : &rollouts->items[position];
}

static void begin_replacing(struct agent *agent, struct wanted *wanted)
{
    wanted->is_replacing = true;
    wanted->retry = (struct retry){0};
    wanted_save(agent, wanted);
    play_yield_to_arrivals(agent);
    NOTE(&agent->role, "replacing %s", text_quoted(wanted->spec->name).text);
}

bool rollouts_advance(struct agent *agent)
{
    VEC_EACH(wanted, &agent->wanted)
        if ((*wanted)->successor && wanted_is_waiting(*wanted))
            begin_replacing(agent, *wanted);

    struct rollouts rollouts = rollouts_survey(agent);
    bool is_at_rest = true;
    for (size_t i = 0; i < rollouts.services.names.count; i++) {
        const struct rollout *rollout = &rollouts.items[i];
        if (rollout->next && !rollout->awaited && !rollout->is_halted &&
            survey_has_looked(&agent->view.survey))
            begin_replacing(agent, rollout->next);
        is_at_rest &= rollout->is_halted;
    }
    name_index_free(&rollouts.services);
    return is_at_rest;
}

/* Its old node is asked first, and at once: the room is there, and its endpoint stays the same. */
static struct referral first_referral(const struct agent *agent, const struct wanted *wanted)
{
    const struct surveyed *node = survey_find(&agent->view.survey, wanted->node);
    if (!node || !view_may_host(&agent->view, (size_t)(node - agent->view.survey.nodes)))
        return (struct referral){0};
    return (struct referral){node->id, .give_up_ms = agent->role.now_ms + WAIT_FOR_OLD_HOST_MS};
}

void rollouts_succeed(struct agent *agent, struct wanted *wanted)
{
    /* A silent node may still run an older generation, which only `restart` puts up with. */
    if (wanted->retire_sequence && wanted->successor->failover != WIRE__FAILOVER__RESTART)
        return;
    wire_spec spec = *wanted->successor;
    spec.generation = wanted->spec->generation + 1;
    wanted_set_spec(wanted, &spec);
    wanted_set_successor(wanted, NULL);
    wanted->is_replacing = wanted->is_in_doubt = false;
    wanted->tried_at = 0;
    wanted->refusal = WIRE__REFUSAL__NONE;
    wanted->haven = (struct haven){0};
    wanted->referral = first_referral(agent, wanted);
    wanted_save(agent, wanted);
    agent->role.counters[COUNTER_REPLICAS_REPLACED]++;
    chores_within(agent, 0);
}
