/* Asking a node where waiting tasks should go. The agent's own view says only whether it is worth
 * asking, so a task that fits nowhere costs no message until room appears. */
#include "agent/state.h"
#include "core/arrival.h"

enum {
    ASK_EVERY_MS = 10, /* tasks that come together are asked about together */
    WAIT_FOR_CANCELS_MS = 50,
    ANSWER_WITHIN_MS = 1000,
    AFTER_NO_ADVICE_MS = 50,
    PASS_OVER_ADVISER_MS = 30000,
    CROWDED_FOR_MS = 30000,
    WAIT_FOR_HOST_MS = 2000,
    DO_WITHOUT_AFTER_MS = 6000,
    MAX_REFERRED = 2 * MAX_ADVISED_TASKS,
};

/* Each tenant keeps to one node, which then knows all the advice that it has had. While tenants get
 * in each other's way, they all turn to the last node, which then knows everyone's. */
member_id consulting_adviser(const struct agent *agent)
{
    if (!charter_wants_advice(agent->role.charter))
        return 0;
    const struct view *view = &agent->view;
    const uint64_t now_ms = agent->role.now_ms;
    const size_t count = view->survey.count;
    const size_t first =
        now_ms < agent->consultation.crowded_until_ms ? count - 1 : agent->role.identity.id % count;
    member_id second_best = 0;
    for (size_t i = 0; i < count; i++) {
        const size_t position = (first + count - i) % count;
        const struct surveyed *node = &view->survey.nodes[position];
        if (!node->sighting || node->is_unwell || surveyed_is_silent(node) || surveyed_is_off(node))
            continue;
        if (view->notes[position].no_advice_until_ms <= now_ms)
            return node->id;
        second_best = node->id;
    }
    return second_best;
}

static void pass_over_adviser(struct agent *agent, member_id adviser)
{
    const struct surveyed *node = survey_find(&agent->view.survey, adviser);
    if (node)
        note_of(&agent->view, node)->no_advice_until_ms = agent->role.now_ms + PASS_OVER_ADVISER_MS;
    agent->role.counters[COUNTER_ADVISERS_REPLACED]++;
}

static void refer(struct agent *agent, struct wanted *wanted, member_id host, member_id adviser)
{
    wanted->referral.host = host;
    wanted->referral.adviser = adviser;
    wanted->referral.give_up_ms = agent->role.now_ms + WAIT_FOR_HOST_MS;
}

/* True if it is to be asked about. Else it has a host now, or must wait. */
static bool needs_advice(struct agent *agent, struct wanted *wanted, const struct task *task,
                         const snapshot_list *hosts)
{
    struct role *role = &agent->role;
    struct referral *referral = &wanted->referral;
    const struct snapshot *host = restarts_haven(agent, wanted, task);
    const bool is_planned = host != NULL;
    if (!host && hosts->count)
        host = arrival_choose_any(task, hosts->items, hosts->count, &role->rng);
    wanted->tried_at = host ? 0 : agent->view.clock;
    if (!host) {
        *referral = (struct referral){0};
        return false;
    }
    if (!referral->overdue_ms)
        referral->overdue_ms = role->now_ms + DO_WITHOUT_AFTER_MS;
    if (!is_planned && role->now_ms < referral->overdue_ms)
        return true;
    role->counters[COUNTER_PLACED_WITHOUT_ADVICE] += !is_planned;
    refer(agent, wanted, agent->view.survey.nodes[host->id].id, 0);
    return false;
}

/* Lists the nodes that may be named, and has the request avoid the rest. */
static snapshot_list divide_nodes(struct agent *agent, wire_ask_advice *ask)
{
    const struct survey *survey = &agent->view.survey;
    snapshot_list hosts = {0};
    ask->avoided = arena_alloc(&agent->role.scratch, survey->count, sizeof *ask->avoided);
    for (size_t i = 0; i < survey->count; i++) {
        if (view_may_host(&agent->view, i))
            vec_push(&hosts, &survey->nodes[i].sighting->snapshot);
        else
            ask->avoided[ask->n_avoided++] = survey->nodes[i].id;
    }
    return hosts;
}

static void send_request(struct agent *agent, wire_ask_advice *ask)
{
    struct role *role = &agent->role;
    struct consultation *consultation = &agent->consultation;
    consultation->adviser = consulting_adviser(agent);
    consultation->request = ask->request = rng_next(&role->rng);
    consultation->sent_ms = role->now_ms;
    consultation->next_ms = role->now_ms + ASK_EVERY_MS;
    consultation->tasks.count = 0;
    for (size_t i = 0; i < ask->n_specs; i++)
        vec_push(&consultation->tasks, ask->specs[i]->task);
    role_send(role, peer_of(consultation->adviser), &ask->base);
}

struct queued {
    struct wanted *wanted;
    const struct task *task;
    size_t rank; /* by size */
};

static int earlier_first(const void *first, const void *second)
{
    const struct queued *a = first, *b = second;
    return a->wanted->turn != b->wanted->turn ? COMPARE(a->wanted->turn, b->wanted->turn)
                                              : COMPARE(a->rank, b->rank);
}

/* Request by request, and the largest first within each. */
static const struct queued *line_up(struct agent *agent, const task_list *tasks)
{
    struct queued *line = arena_alloc(&agent->role.scratch, tasks->count, sizeof *line);
    for (size_t i = 0; i < tasks->count; i++)
        line[i] = (struct queued){agent->wanted.items[tasks->items[i]->id], tasks->items[i], i};
    qsort(line, tasks->count, sizeof *line, earlier_first);
    return line;
}

/* An adviser has no need to know what a task runs, which may be large and secret. */
static wire_spec *spec_for_adviser(struct arena *scratch, const wire_spec *spec)
{
    static byte_span some_program = {1, (uint8_t *)"-"};
    wire_spec *told = arena_copy(scratch, spec, sizeof *spec);
    if (spec->work) {
        const wire_work *work = WIRE(work, .kind = spec->work->kind, .port = spec->work->port,
                                     .n_command = 1, .command = &some_program);
        told->work = arena_copy(scratch, work, sizeof *work);
    }
    return told;
}

static void consult(struct agent *agent, const task_list *queue)
{
    const struct queued *line = line_up(agent, queue);
    wire_spec *specs[MAX_ADVISED_TASKS];
    member_id refusers[MAX_ADVISED_TASKS];
    wire_ask_advice *ask = WIRE(ask_advice, .specs = specs, .refusers = refusers);
    snapshot_list hosts = divide_nodes(agent, ask);
    struct usage usage = placing_usage(agent);
    for (size_t i = 0; i < queue->count && ask->n_specs < MAX_ADVISED_TASKS; i++) {
        struct wanted *wanted = line[i].wanted;
        if (!placing_fits_quota(agent, usage, wanted)) {
            wanted->tried_at = agent->view.clock;
            wanted->referral = (struct referral){0};
            continue;
        }
        if (needs_advice(agent, wanted, line[i].task, &hosts)) {
            specs[ask->n_specs++] = spec_for_adviser(&agent->role.scratch, wanted->spec);
            refusers[ask->n_refusers++] = wanted->referral.refuser;
        }
        if (!wanted->tried_at)
            usage_add_spec(&usage, wanted->spec);
    }
    if (ask->n_specs)
        send_request(agent, ask);
    vec_free(&hosts);
}

/* Those that a silent node is sitting on do not count for long. */
static size_t count_referred(const struct agent *agent)
{
    size_t count = 0;
    VEC_EACH(wanted, &agent->wanted)
        count += (*wanted)->referral.host && (*wanted)->referral.give_up_ms > agent->role.now_ms;
    return count;
}

/* A task that replaces another should be able to take its place. */
static bool waits_for_cancels(struct agent *agent)
{
    struct consultation *consultation = &agent->consultation;
    const uint64_t now_ms = agent->role.now_ms;
    bool is_cancelling = false;
    VEC_EACH(wanted, &agent->wanted)
        is_cancelling |= (*wanted)->is_cancelled && (*wanted)->standing == WIRE__STANDING__PLACED;
    if (!consultation->held_until_ms)
        consultation->held_until_ms = now_ms + WAIT_FOR_CANCELS_MS;
    if (is_cancelling && now_ms < consultation->held_until_ms) {
        chores_within(agent, consultation->held_until_ms - now_ms);
        return true;
    }
    consultation->held_until_ms = 0;
    return false;
}

void consulting_tick(struct agent *agent)
{
    struct consultation *consultation = &agent->consultation;
    const uint64_t now_ms = agent->role.now_ms;
    if (consultation->adviser && now_ms >= consultation->sent_ms + ANSWER_WITHIN_MS) {
        pass_over_adviser(agent, consultation->adviser);
        consultation->adviser = 0;
    }
    if (consultation->adviser || !agent->waiting_count ||
        !charter_wants_advice(agent->role.charter) || !survey_has_looked(&agent->view.survey))
        return;
    if (now_ms < consultation->next_ms) {
        chores_within(agent, consultation->next_ms - now_ms);
    } else if (count_referred(agent) < MAX_REFERRED && !waits_for_cancels(agent)) {
        task_list queue = placing_queue(agent);
        if (queue.count)
            consult(agent, &queue);
        vec_free(&queue);
    }
}

void consulting_advised(struct agent *agent, const struct letter *letter)
{
    const wire_advice *advice = letter->envelope->advice;
    struct consultation *consultation = &agent->consultation;
    const uint64_t again_ms = agent->role.now_ms + AFTER_NO_ADVICE_MS;
    if (consultation->adviser != letter->from.id || consultation->request != advice->request)
        return;
    consultation->adviser = 0;
    if (advice->refusal)
        consultation->next_ms = again_ms;
    if (advice->refusal && advice->refusal != WIRE__REFUSAL__BUSY)
        pass_over_adviser(agent, letter->from.id);
    for (size_t i = 0; i < MIN(advice->n_hosts, consultation->tasks.count); i++) {
        struct wanted *wanted = wanted_find(agent, consultation->tasks.items[i]);
        if (!wanted || !wanted_is_waiting(wanted))
            continue;
        if (advice->hosts[i]) {
            refer(agent, wanted, advice->hosts[i], letter->from.id);
        } else {
            /* One of the two views is behind, and the refuser may be the only node with room. */
            wanted->referral.refuser = 0;
            wanted->not_before_ms = again_ms;
        }
    }
    chores_within(agent, 0);
}

void consulting_refused(struct agent *agent, struct wanted *wanted, wire_refusal refusal)
{
    struct referral *referral = &wanted->referral;
    if (referral->adviser && refusal == WIRE__REFUSAL__ROOM)
        agent->consultation.crowded_until_ms = agent->role.now_ms + CROWDED_FOR_MS;
    agent->role.counters[COUNTER_ADVICE_REFUSED] += referral->adviser != 0;
    /* Nothing else paces a task that does without advice. */
    if (!referral->adviser)
        wanted->not_before_ms = MAX(wanted->not_before_ms, agent->role.now_ms + AFTER_NO_ADVICE_MS);
    /* Being over the quota is not the adviser's fault. */
    const bool is_quota = refusal == WIRE__REFUSAL__QUOTA;
    *referral =
        is_quota ? (struct referral){0}
                 : (struct referral){.refuser = referral->host, .overdue_ms = referral->overdue_ms};
}
