#include "resource/state.h"

static struct node *node_of(struct role *role)
{
    return (struct node *)role;
}

void node_describe_machine(struct node *node)
{
    const struct charter *charter = node->role.charter;
    const wire_member *self = charter_member(charter, node->role.identity.id);
    node->machine = (struct machine){.price_micro = self ? self->price_micro : 0,
                                     .state = node->config.state,
                                     .labels = {node->labels.items, node->labels.count}};
    if (self && self->draining && !node_must_empty(node->machine.state))
        node->machine.state = NODE_DRAINING;
    if (node->door.is_closed)
        node->machine.state = NODE_OFF;
    for (size_t r = 0; r < charter->scales.resource_count; r++) {
        /* Far past the charter's scale, its tasks' weights would not add up in 64 bits. */
        const int128 most_milli = (int128)charter->scales.scale_milli[r] * MAX_OVERLOAD;
        const int64_t capacity_milli = node->config.capacity_milli[r];
        node->machine.capacity_milli[r] =
            most_milli && capacity_milli > most_milli ? (int64_t)most_milli : capacity_milli;
    }
}

/* The pool counts a fenced node as switched off, and starts its tasks elsewhere. Its records stay
 * as they are, for whoever wants to look. */
static void stop_for_good(struct node *node)
{
    NOTE(&node->role, "this node is fenced: it runs nothing, and must join again under a new key");
    node->attempt = (struct attempt){0};
    VEC_EACH(holding, &node->holdings)
        holding_stop(node, *holding);
}

static bool is_fenced(const struct node *node)
{
    const wire_member *self = charter_member(node->role.charter, node->role.identity.id);
    return self && self->removed;
}

static void follow_policy(struct node *node)
{
    adviser_follow_charter(node);
    rumours_follow_charter(node);
    presence_follow_charter(node);
}

/* The write here comes before anything that the node says, so its serials are new, and any
 * earlier write whose fate was unknown is overwritten. */
static void start(struct role *role)
{
    struct node *node = node_of(role);
    node->serial += UINT64_C(1) << 32;
    node_save_state(node);
    node_changed(node);
    node->first_version = node->version;
    if (is_fenced(node)) {
        stop_for_good(node);
        return;
    }
    node->lock.heard_ms = node->led.heard_ms = role->now_ms;
    role->counters[COUNTER_DEALS_RESUMED] += node->led.proposal != NULL;
    VEC_EACH(holding, &node->holdings) {
        if ((*holding)->standing == HOLDING_OWNED)
            holding_start(node, *holding);
        else if ((*holding)->standing == HOLDING_ENDING)
            holding_stop(node, *holding);
    }
    endings_follow_charter(node);
    node->warden.fenced_count = role->charter->fenced_count;
    warden_follow_charter(node);
    follow_policy(node);
    door_follow_charter(node);
    if (node->serial >> 32 > 1)
        probes_announce_restart(node);
}

static bool receive(struct role *role, const struct letter *letter)
{
    struct node *node = node_of(role);
    switch (letter->envelope->body_case) {
    case WIRE__ENVELOPE__BODY_PROBE: probes_answer(node, letter); break;
    case WIRE__ENVELOPE__BODY_RESTARTED: probes_pass_on_restart(node, letter); break;
    case WIRE__ENVELOPE__BODY_SUBMIT: submits_receive(node, letter); break;
    case WIRE__ENVELOPE__BODY_BATCH: batches_receive(node, letter); break;
    case WIRE__ENVELOPE__BODY_ASK_ADVICE: adviser_answer(node, letter); break;
    case WIRE__ENVELOPE__BODY_RUMOURS:
        rumours_hear(node, letter);
        adviser_hear_decisions(node, letter);
        break;
    case WIRE__ENVELOPE__BODY_ASK_RUMOURS: rumours_answer(node, letter); break;
    case WIRE__ENVELOPE__BODY_CANCEL: endings_cancel(node, letter); break;
    case WIRE__ENVELOPE__BODY_COLLECT: runs_collect(node, letter); break;
    case WIRE__ENVELOPE__BODY_RETIRE: endings_retire(node, letter); break;
    case WIRE__ENVELOPE__BODY_PROPOSE: leader_propose(node, letter); break;
    case WIRE__ENVELOPE__BODY_LOCKED: leader_locked(node, letter); break;
    case WIRE__ENVELOPE__BODY_CLOSE: door_close(node, letter); break;
    case WIRE__ENVELOPE__BODY_OPEN: door_open(node, letter); break;
    case WIRE__ENVELOPE__BODY_WELCOME: door_welcome(node, letter); break;
    case WIRE__ENVELOPE__BODY_WITNESS: door_witness(node, letter); break;
    case WIRE__ENVELOPE__BODY_CLEARED: leader_cleared(node, letter); break;
    case WIRE__ENVELOPE__BODY_CLEAR: warden_clear(node, letter); break;
    case WIRE__ENVELOPE__BODY_SNAPSHOT: warden_see(node, letter); break;
    case WIRE__ENVELOPE__BODY_STEP_STATUS: leader_step_status(node, letter); break;
    case WIRE__ENVELOPE__BODY_ASK_DEAL: leader_ask_deal(node, letter); break;
    case WIRE__ENVELOPE__BODY_LOCK: lock_request(node, letter); break;
    case WIRE__ENVELOPE__BODY_DEAL_STATUS: lock_deal_status(node, letter); break;
    case WIRE__ENVELOPE__BODY_RUN_STEP: source_run_step(node, letter); break;
    case WIRE__ENVELOPE__BODY_RESERVED: source_reserved(node, letter); break;
    case WIRE__ENVELOPE__BODY_COMMITTED: source_committed(node, letter); break;
    case WIRE__ENVELOPE__BODY_RESERVE: target_reserve(node, letter); break;
    case WIRE__ENVELOPE__BODY_COMMIT: target_commit(node, letter); break;
    case WIRE__ENVELOPE__BODY_ASK_LEDGER: node_ledger_answer(node, letter); break;
    case WIRE__ENVELOPE__BODY_ASK_TURN: turns_answer(node, letter); break;
    case WIRE__ENVELOPE__BODY_TURN: turns_hear(node, letter); break;
    case WIRE__ENVELOPE__BODY_ABANDON: target_abandon(node, letter); break;
    default: return false;
    }
    return true;
}

/* It cannot know whether its last write will count, so it says nothing of handovers. */
static void receive_unwell(struct role *role, const struct letter *letter)
{
    struct node *node = node_of(role);
    switch (letter->envelope->body_case) {
    case WIRE__ENVELOPE__BODY_PROBE: probes_answer(node, letter); return;
    case WIRE__ENVELOPE__BODY_ASK_LEDGER: node_ledger_answer(node, letter); return;
    case WIRE__ENVELOPE__BODY_SUBMIT: submits_receive(node, letter); break;
    case WIRE__ENVELOPE__BODY_BATCH: batches_receive(node, letter); break;
    case WIRE__ENVELOPE__BODY_LOCK: lock_request(node, letter); break;
    case WIRE__ENVELOPE__BODY_PROPOSE:
        SEND(role, letter->from, outcome, .request = letter->envelope->propose->request,
             .refusal = WIRE__REFUSAL__DISK, .node = role->identity.id);
        break;
    default: return;
    }
    node_count(node, COUNTER_REFUSED_DISK);
}

static void tick(struct role *role)
{
    struct node *node = node_of(role);
    leader_tick(node);
    lock_tick(node);
    source_tick(node);
    turns_tick(node);
    target_tick(node);
    runs_tick(node);
    if (node->warden.survey.count)
        survey_tick(&node->warden.survey, role);
}

static void stopped(struct role *role, uint64_t copy)
{
    struct node *node = node_of(role);
    struct holding *holding = holding_find(node, copy);
    if (!holding || !holding->is_stopping || is_fenced(node))
        return;
    holding->is_stopping = false;
    if (holding->standing == HOLDING_ENDING)
        endings_stopped(node, holding);
    else if (!source_stopped(node, holding))
        holding_start(node, holding);
}

static void condition(struct role *role, uint64_t copy, const wire_condition *now)
{
    if (!is_fenced(node_of(role)))
        runs_hear_condition(node_of(role), copy, now);
}

static void greeted(struct role *role, const struct letter *hello)
{
    rumours_compare(node_of(role), hello);
}

static void whereabouts_changed(struct role *role, member_id member)
{
    survey_follow_closure(&node_of(role)->warden.survey, role, member);
}

static void charter_changed(struct role *role)
{
    struct node *node = node_of(role);
    door_follow_charter(node);
    node_describe_machine(node);
    node_changed(node);
    warden_follow_charter(node);
    follow_policy(node);
    if (is_fenced(node))
        stop_for_good(node);
    else
        endings_follow_charter(node);
}

static void finish_step(struct role *role)
{
    struct node *node = node_of(role);
    node_ledger_keep(node);
    if (!role_is_enrolled(role))
        return;
    stays_follow_clock(node);
    quota_advertise(node);
    presence_publish(node);
    rumours_pass_on(node);
    runs_tell_watchers(node);
    probes_tell_watchers(node);
}

static void free_node(struct role *role)
{
    struct node *node = node_of(role);
    while (node->holdings.count)
        holding_drop(node, node->holdings.items[0]);
    VEC_EACH(account, &node->accounts)
        account_free(account);
    leader_free(&node->led);
    node_ledger_free(&node->ledger);
    warden_free(&node->warden);
    presence_free(&node->presence);
    rumours_free(&node->rumours);
    adviser_free(&node->adviser);
    limiter_free(&node->requests);
    limiter_free(&node->evictions);
    vec_free(&node->holdings);
    vec_free(&node->turn.unheard);
    vec_free(&node->gifts);
    vec_free(&node->accounts);
    vec_free(&node->watchers);
    vec_free(&node->labels);
}

struct role *node_new(const struct role_setup *setup, const struct node_config *config,
                      struct error *error)
{
    static const struct role_kind kind = {.start = start,
                                          .receive = receive,
                                          .receive_unwell = receive_unwell,
                                          .tick = tick,
                                          .stopped = stopped,
                                          .condition = condition,
                                          .greeted = greeted,
                                          .whereabouts_changed = whereabouts_changed,
                                          .charter_changed = charter_changed,
                                          .finish_step = finish_step,
                                          .free = free_node};
    struct node *node = alloc_zeroed(1, sizeof *node);
    struct role *role = &node->role;
    node->tally = *WIRE(tally, .moves = 0);
    node->config = *config;
    node->config.labels = NULL;
    for (size_t i = 0; i < config->label_count; i++)
        vec_push(&node->labels, label_tag(config->labels[i]));

    if (role_init(role, &kind, setup, error) && node_restore(node, setup->saved, error))
        node_describe_machine(node);
    else
        role_destroy(&role);
    return role;
}
