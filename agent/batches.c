/* Submitting all the tasks that have one host together. As with a single submit, the choice is
 * stored first, and only that host's answer undoes it. A host has one batch of ours in doubt at a
 * time, as it keeps one receipt; different hosts have theirs at once. */
#include "agent/state.h"
#include "proto/codec.h"

enum {
    /* A task that is sent to a dead node waits for it. So the host must have spoken just now. */
    TICKET_FRESH_MS = 1000,
    ASK_FOR_TICKET_EVERY_MS = 400,
    AFTER_BUSY_MS = 20,
    FULL_BATCH_BYTES = MAX_MESSAGE_BYTES / 4,
};

typedef VEC(struct wanted *) wanted_list;

/* One host's tasks. */
struct errand {
    wanted_list in_doubt, ready;
};

static bool is_in_doubt(const struct wanted *wanted)
{
    return wanted->standing == WIRE__STANDING__SUBMITTING && wanted->is_in_batch;
}

static void send_batch(struct agent *agent, const wanted_list *tasks)
{
    const struct wanted *first = tasks->items[0];
    wire_spec **specs = arena_alloc(&agent->role.scratch, tasks->count, sizeof *specs);
    for (size_t i = 0; i < tasks->count; i++)
        specs[i] = tasks->items[i]->spec;
    SEND(&agent->role, peer_of(first->node), batch, .n_specs = tasks->count, .specs = specs,
         .ticket = first->version, .adviser = first->referral.adviser);
}

/* A node takes a batch whole even if that overdraws the tenant's rate, and then refuses all else
 * until it is paid off, retirements too. So a batch is at most a second's worth. */
static size_t batch_length(const struct agent *agent, const wanted_list *ready)
{
    const size_t most =
        MIN(ready->count, MIN(agent->role.charter->terms->requests_per_second, MAX_BATCH_TASKS));
    size_t count = 0;
    for (size_t size_bytes = 0; count < most && size_bytes < FULL_BATCH_BYTES; count++)
        size_bytes += wire__spec__get_packed_size(ready->items[count]->spec);
    return count;
}

static void run_errand(struct agent *agent, const struct surveyed *host, struct errand *errand)
{
    struct role *role = &agent->role;
    struct note *note = note_of(&agent->view, host);
    if (errand->in_doubt.count) {
        if (retry_is_due(role, &note->batch_retry))
            send_batch(agent, &errand->in_doubt);
    } else if (role->now_ms < note->batch_ms) {
        chores_within(agent, note->batch_ms - role->now_ms);
    } else if (!note->ticket || role->now_ms > note->ticket_ms + TICKET_FRESH_MS) {
        note->ticket = 0;
        note->batch_ms = role->now_ms + ASK_FOR_TICKET_EVERY_MS;
        role_send(role, peer_of(host->id), &WIRE(batch)->base);
    } else {
        errand->ready.count = batch_length(agent, &errand->ready);
        VEC_EACH(wanted, &errand->ready)
            placing_begin(agent, *wanted, host->id, note->ticket);
        retry_begin(role, &note->batch_retry);
        send_batch(agent, &errand->ready);
    }
}

/* The node that it is in doubt at, or is ready for; else NULL. It may give up on a host. */
static const struct surveyed *host_of(struct agent *agent, struct wanted *wanted)
{
    const struct view *view = &agent->view;
    if (is_in_doubt(wanted))
        return survey_find(&view->survey, wanted->node);
    if (!wanted_is_waiting(wanted) || !wanted->referral.host)
        return NULL;
    const struct surveyed *host = survey_find(&view->survey, wanted->referral.host);
    if (host && agent->role.now_ms < wanted->referral.give_up_ms)
        return host;
    if (host && !note_of(view, host)->shunned_until_ms)
        view_refused(agent, host->id, WIRE__REFUSAL__SILENT);
    consulting_refused(agent, wanted, WIRE__REFUSAL__SILENT);
    chores_within(agent, 0);
    return NULL;
}

void batches_send(struct agent *agent)
{
    const struct survey *survey = &agent->view.survey;
    struct errand *errands = NULL;
    VEC_EACH(wanted, &agent->wanted) {
        const struct surveyed *host = host_of(agent, *wanted);
        if (!host)
            continue;
        if (!errands)
            errands = alloc_zeroed(survey->count, sizeof *errands);
        struct errand *errand = &errands[host - survey->nodes];
        wanted_list *list = is_in_doubt(*wanted) ? &errand->in_doubt : &errand->ready;
        vec_push(list, *wanted);
    }
    for (size_t i = 0; errands && i < survey->count; i++) {
        if (errands[i].in_doubt.count || errands[i].ready.count)
            run_errand(agent, &survey->nodes[i], &errands[i]);
        vec_free(&errands[i].in_doubt);
        vec_free(&errands[i].ready);
    }
    free(errands);
}

static wire_refusal verdict_on(const struct wanted *wanted, const wire_admitted *answer)
{
    for (size_t i = 0; i < answer->n_tasks; i++)
        if (answer->tasks[i]->task == wanted->spec->task &&
            answer->tasks[i]->generation == wanted->spec->generation)
            return answer->tasks[i]->refusal;
    return answer->refusal ? answer->refusal : WIRE__REFUSAL__STALE;
}

/* A host that was only busy keeps its tasks, since the next best may be an empty node. */
static void settle(struct agent *agent, member_id host, const wire_admitted *answer)
{
    bool was_open = false, has_placed = false;
    VEC_EACH(slot, &agent->wanted) {
        struct wanted *wanted = *slot;
        if (!is_in_doubt(wanted) || wanted->node != host || wanted->version != answer->ticket)
            continue;
        const wire_refusal refusal = verdict_on(wanted, answer);
        placing_end(agent, wanted, refusal);
        if (refusal && !refusal_is_conflict(refusal))
            consulting_refused(agent, wanted, refusal);
        was_open = true;
        has_placed |= !refusal;
    }
    if (was_open)
        view_disengage(agent, host, has_placed ? answer->next_ticket : 0);
}

void batches_admitted(struct agent *agent, const struct letter *letter)
{
    const wire_admitted *answer = letter->envelope->admitted;
    const struct surveyed *host = survey_find(&agent->view.survey, letter->from.id);
    if (!host || answer->refusal == WIRE__REFUSAL__RATE || answer->refusal == WIRE__REFUSAL__DISK)
        return;
    struct note *note = note_of(&agent->view, host);
    note->ticket = MAX(note->ticket, answer->next_ticket);
    note->ticket_ms = agent->role.now_ms;
    note->batch_ms =
        agent->role.now_ms + (answer->refusal == WIRE__REFUSAL__BUSY ? AFTER_BUSY_MS : 0);
    if (answer->ticket)
        settle(agent, host->id, answer);
    chores_within(agent, 0);
}
