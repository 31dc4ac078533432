#include "agent/state.h"
#include "proto/codec.h"

static struct agent *agent_of(struct role *role)
{
    return (struct agent *)role;
}

static void follow_charter(struct role *role)
{
    struct agent *agent = agent_of(role);
    restarts_follow_charter(agent);
    view_follow_charter(agent);
    play_follow_charter(agent);
    report_follow_charter(agent);
    chores_within(agent, 0);
}

static bool receive_command(struct agent *agent, const struct letter *letter)
{
    switch (letter->envelope->body_case) {
    case WIRE__ENVELOPE__BODY_WANT: wants_receive(agent, letter); break;
    case WIRE__ENVELOPE__BODY_UNWANT: wants_withdraw(agent, letter); break;
    case WIRE__ENVELOPE__BODY_ASK_TASKS: listing_answer(agent, letter); break;
    default: return false;
    }
    return true;
}

static bool receive(struct role *role, const struct letter *letter)
{
    struct agent *agent = agent_of(role);
    switch (letter->envelope->body_case) {
    case WIRE__ENVELOPE__BODY_SNAPSHOT:
        view_receive(agent, letter);
        needs_welcome(agent, letter);
        break;
    case WIRE__ENVELOPE__BODY_NEEDS_TAKEN: needs_taken(agent, letter); break;
    case WIRE__ENVELOPE__BODY_RESTARTED:
        survey_hear_restart(&agent->view.survey, role, letter);
        break;
    case WIRE__ENVELOPE__BODY_OUTCOME: proposals_outcome(agent, letter); break;
    case WIRE__ENVELOPE__BODY_SUBMITTED: placing_submitted(agent, letter); break;
    case WIRE__ENVELOPE__BODY_ADVICE: consulting_advised(agent, letter); break;
    case WIRE__ENVELOPE__BODY_ADMITTED: batches_admitted(agent, letter); break;
    case WIRE__ENVELOPE__BODY_CANCELLED: chores_cancelled(agent, letter); break;
    case WIRE__ENVELOPE__BODY_RUNS: runs_receive(agent, letter); break;
    case WIRE__ENVELOPE__BODY_RETIRED: retiring_retired(agent, letter); break;
    case WIRE__ENVELOPE__BODY_REPORT_TAKEN: report_taken(agent, letter); break;
    default: return receive_command(agent, letter);
    }
    return true;
}

static void receive_unwell(struct role *role, const struct letter *letter)
{
    receive_command(agent_of(role), letter);
}

static void whereabouts_changed(struct role *role, member_id member)
{
    view_follow_closure(agent_of(role), member);
}

static void tick(struct role *role)
{
    struct agent *agent = agent_of(role);
    view_tick(agent);
    proposals_tick(agent);
    restarts_tick(agent);
    chores_tick(agent);
    draining_tick(agent);
    play_tick(agent);
    report_tick(agent);
    needs_tick(agent);
}

static void free_agent(struct role *role)
{
    struct agent *agent = agent_of(role);
    while (agent->wanted.count)
        wanted_drop(agent, agent->wanted.items[0]);
    arena_free(&agent->proposal.arena);
    vec_free(&agent->wanted);
    vec_free(&agent->consultation.tasks);
    vec_free(&agent->deal.steps);
    vec_free(&agent->best_deal.steps);
    id_index_free(&agent->positions);
    player_destroy(&agent->player);
    runs_free(agent);
    restarts_free(&agent->restarts);
    view_free(&agent->view);
}

static bool restore_record(struct agent *agent, const struct record *record)
{
    struct arena *scratch = &agent->role.scratch;
    if (record->kind == RECORD_WANTED)
        return wanted_restore(agent, DECODE(scratch, wanted, record->value));
    if (record->kind != RECORD_AGENT_STATE)
        return record->kind == RECORD_CHARTER || record->kind == RECORD_ADVERT ||
               record->kind == RECORD_CLOSURE_END;
    const wire_agent_state *state = DECODE(scratch, agent_state, record->value);
    if (state)
        agent->retire_sequence = state->retire_sequence;
    return state;
}

static bool restore(struct agent *agent, const record_list *saved, struct error *error)
{
    VEC_EACH(record, saved) {
        if (!restore_record(agent, record))
            return record_is_damaged(record, error);
        arena_reset(&agent->role.scratch);
    }
    return true;
}

/* As on a node, the first write overwrites any earlier one whose fate was unknown. */
static void start(struct role *role)
{
    role_save(role, RECORD_AGENT_STATE, 0,
              &WIRE(agent_state, .retire_sequence = agent_of(role)->retire_sequence)->base);
    follow_charter(role);
}

struct role *agent_new(const struct role_setup *setup, const struct agent_config *config,
                       struct error *error)
{
    static const struct role_kind kind = {.start = start,
                                          .receive = receive,
                                          .receive_unwell = receive_unwell,
                                          .tick = tick,
                                          .charter_changed = follow_charter,
                                          .whereabouts_changed = whereabouts_changed,
                                          .free = free_agent};
    struct agent *agent = alloc_zeroed(1, sizeof *agent);
    struct role *role = &agent->role;
    agent->config = *config;
    if (!role_init(role, &kind, setup, error) || !restore(agent, setup->saved, error))
        role_destroy(&role);
    return role;
}
