/* Telling the coordinator, if there is one, against which versions this agent has no move. */
#include "agent/state.h"

enum { AT_MOST_EVERY_MS = 100, AT_LEAST_EVERY_MS = 10000, WAITING_LISTED = 8 };

void report_follow_charter(struct agent *agent)
{
    const wire_charter *terms = agent->role.charter->terms;
    agent->report.coordinator = 0;
    for (size_t i = 0; i < terms->n_members; i++)
        if (terms->members[i]->role == WIRE__ROLE__COORDINATOR && !terms->members[i]->removed)
            agent->report.coordinator = member_id_of(terms->members[i]);
    if (!agent->report.serial)
        agent->report.serial = rng_next(&agent->role.rng) << 32;
}

void report_taken(struct agent *agent, const struct letter *letter)
{
    agent->report.is_taken |= letter->envelope->report_taken->serial == agent->report.serial;
    role_wake_at(&agent->role, agent->report.sent_ms + AT_MOST_EVERY_MS);
}

static bool is_settled(const struct agent *agent)
{
    return agent->has_no_move && !agent->proposal.message && !agent->view.shunned_count &&
           agent->chores_at == agent->view.clock && draining_is_settled(agent);
}

static size_t list_waiting(struct agent *agent, wire_waiting_task **listed)
{
    size_t count = 0;
    for (size_t i = 0; i < agent->wanted.count && count < MIN(agent->waiting_count, WAITING_LISTED);
         i++) {
        const struct wanted *wanted = agent->wanted.items[i];
        if (!wanted_is_waiting(wanted))
            continue;
        const wire_spec *spec = wanted->spec;
        const wire_waiting_task *task =
            WIRE(waiting_task, .name = spec->name, .n_demand_milli = spec->n_demand_milli,
                 .demand_milli = spec->demand_milli, .waits_for = placing_obstacle(agent, wanted));
        listed[count++] = arena_copy(&agent->role.scratch, task, sizeof *task);
    }
    return count;
}

static void send_report(struct agent *agent)
{
    struct role *role = &agent->role;
    agent->report.sent_ms = role->now_ms;
    agent->report.is_taken = false;
    const bool settled = is_settled(agent);
    wire_waiting_task *waiting[WAITING_LISTED];
    const size_t listed = list_waiting(agent, waiting);
    SEND(role, peer_of(agent->report.coordinator), report, .serial = ++agent->report.serial,
         .settled_on = settled ? survey_digest(&agent->view.survey) : 0,
         .is_exact = settled && play_is_exact(agent), .waiting = agent->waiting_count,
         .trials = role->counters[COUNTER_TRIALS], .conflicts = role->counters[COUNTER_CONFLICTS],
         .messages = role->counters[COUNTER_MESSAGES_SENT], .n_first_waiting = listed,
         .first_waiting = waiting);
}

void report_tick(struct agent *agent)
{
    struct role *role = &agent->role;
    if (!agent->report.coordinator)
        return;
    /* One report is on its way at a time, so that a dead coordinator costs little. */
    if (!agent->report.is_taken && !retry_is_due(role, &agent->report.retry))
        return;
    const uint64_t signature =
        mix_pair(agent->view.clock, 2 * agent->waiting_count + is_settled(agent));
    if (agent->report.is_taken) {
        const bool has_news = signature != agent->report.signature;
        if (!role_is_time(role, agent->report.sent_ms +
                                    (has_news ? AT_MOST_EVERY_MS : AT_LEAST_EVERY_MS)))
            return;
        retry_begin(role, &agent->report.retry);
    }
    agent->report.signature = signature;
    send_report(agent);
}
