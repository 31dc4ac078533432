/* Leading a deal: lock its nodes in key order, judge it, have it cleared if the pool keeps a
 * reserve, store it, and run its steps one by one.
 * A node that is locked refuses at once instead of queueing, since it is about to change anyway;
 * the common order then lets one of any two rival deals through. */
#include "proto/codec.h"
#include "resource/state.h"

void leader_free(struct led_deal *led)
{
    VEC_EACH(sighting, &led->sightings)
        sighting_destroy(sighting);
    vec_free(&led->sightings);
    arena_free(&led->arena);
    *led = (struct led_deal){0};
}

static void finish(struct node *node, wire_refusal refusal, member_id refuser)
{
    struct role *role = &node->role;
    struct led_deal *led = &node->led;
    const wire_propose *proposal = led->proposal;
    /* The node being asked may have granted its lock, unless it is the one that refused. */
    const size_t asked = led->is_running ? proposal->n_touches : led->at + 1;
    for (size_t i = 0; i < MIN(asked, proposal->n_touches); i++)
        if (proposal->touches[i]->node != refuser || refusal == WIRE__REFUSAL__SILENT ||
            led->is_running)
            SEND(role, peer_of(proposal->touches[i]->node), deal_status, .deal = led->number);

    if (led->is_running) {
        role_save(role, RECORD_LED_DEAL, 0, NULL);
        if (refusal) {
            node->tally.broken_deals++;
            node_save_state(node);
            node_count(node, COUNTER_DEALS_BROKEN);
            NOTE(role, "a deal broke off at %s", role_name_of(role, refuser));
        }
    }
    SEND(role, led->proposer, outcome, .request = proposal->request, .refusal = refusal,
         .node = refuser);
    leader_free(led);
}

static bool awaits_warden(const struct led_deal *led)
{
    return led->proposal && !led->is_running && led->at == led->proposal->n_touches;
}

/* The node that the deal is waiting for. */
static member_id awaited(const struct node *node)
{
    const struct led_deal *led = &node->led;
    if (awaits_warden(led))
        return node->role.charter->warden;
    const uint32_t touch = led->is_running ? led->proposal->steps[led->at]->from : led->at;
    return led->proposal->touches[touch]->node;
}

static void request_lock(struct node *node)
{
    const struct led_deal *led = &node->led;
    const wire_propose *proposal = led->proposal;
    wire_lock *request =
        WIRE(lock, .deal = led->number, .version = proposal->touches[led->at]->version,
             .proposer = led->proposer.id,
             .leaving = arena_alloc(&node->role.scratch, proposal->n_steps, sizeof(uint64_t)));
    for (size_t i = 0; i < proposal->n_steps; i++)
        if (proposal->steps[i]->from == led->at)
            request->leaving[request->n_leaving++] = proposal->steps[i]->copy;
    role_send(&node->role, peer_of(awaited(node)), &request->base);
}

static void request_step(struct node *node)
{
    const struct led_deal *led = &node->led;
    const wire_step *step = led->proposal->steps[led->at];
    SEND(&node->role, peer_of(awaited(node)), run_step, .deal = led->number, .stamp = led->stamp,
         .index = led->at, .copy = step->copy, .target = led->proposal->touches[step->to]->node,
         .kind = step->kind);
}

static void request(struct node *node)
{
    if (node->led.is_running)
        request_step(node);
    else if (awaits_warden(&node->led))
        SEND(&node->role, peer_of(awaited(node)), clear, .deal = node->led.number,
             .proposal = (wire_propose *)node->led.proposal);
    else
        request_lock(node);
}

static void go_to(struct node *node, uint32_t at)
{
    node->led.at = at;
    node->led.heard_ms = node->role.now_ms;
    retry_begin(&node->role, &node->led.retry);
    request(node);
}

static void count_refusal(struct node *node, wire_refusal refusal)
{
    if (refusal == WIRE__REFUSAL__STALE)
        node_count(node, COUNTER_REFUSED_STALE);
    else if (refusal == WIRE__REFUSAL__PAUSED || refusal == WIRE__REFUSAL__TOO_SOON)
        node_count(node, COUNTER_REFUSED_MOVES);
    else if (refusal != WIRE__REFUSAL__BUSY && refusal != WIRE__REFUSAL__RATE)
        node_count(node, COUNTER_REFUSED_DEALS);
}

void leader_propose(struct node *node, const struct letter *letter)
{
    const wire_propose *proposal = letter->envelope->propose;
    struct led_deal *led = &node->led;
    if (led->proposal && led->proposer.id == letter->from.id &&
        led->proposal->request == proposal->request)
        return;
    const wire_refusal refusal = node_allows_request(node, letter->from.id, 1)
                                     ? proposal_screen(node, letter)
                                     : WIRE__REFUSAL__RATE;
    if (refusal) {
        count_refusal(node, refusal);
        SEND(&node->role, letter->from, outcome, .request = proposal->request, .refusal = refusal,
             .node = node->role.identity.id);
        return;
    }
    *led = (struct led_deal){.proposer = letter->from, .number = node_next_serial(node)};
    led->proposal = codec_copy(&led->arena, &proposal->base);
    go_to(node, 0);
}

static void run(struct node *node)
{
    struct led_deal *led = &node->led;
    led->stamp = MAX(led->stamp, node->stamp) + 1;
    led->is_running = true;
    const wire_led_deal *record =
        WIRE(led_deal, .deal = led->number, .stamp = led->stamp, .proposer = led->proposer.id,
             .proposal = (wire_propose *)led->proposal);
    role_save(&node->role, RECORD_LED_DEAL, 0, &record->base);
    node_raise_stamp(node, led->stamp);
    go_to(node, 0);
}

static void judge(struct node *node)
{
    const struct charter *charter = node->role.charter;
    const struct led_deal *led = &node->led;
    const wire_refusal refusal = proposal_judge(led->proposal, led->sightings.items, charter);
    if (refusal) {
        count_refusal(node, refusal);
        finish(node, refusal, 0);
    } else if (charter->warden && led->proposal->reason == WIRE__REASON__GAIN) {
        go_to(node, (uint32_t)led->proposal->n_touches);
    } else {
        run(node);
    }
}

void leader_cleared(struct node *node, const struct letter *letter)
{
    const wire_cleared *cleared = letter->envelope->cleared;
    if (!awaits_warden(&node->led) || node->led.number != cleared->deal ||
        letter->from.id != awaited(node))
        return;
    if (cleared->refusal)
        finish(node, cleared->refusal, 0);
    else
        run(node);
}

void leader_locked(struct node *node, const struct letter *letter)
{
    const wire_locked *locked = letter->envelope->locked;
    struct led_deal *led = &node->led;
    if (!led->proposal || led->number != locked->deal) {
        if (!locked->refusal)
            SEND(&node->role, letter->from, deal_status, .deal = locked->deal);
        return;
    }
    if (led->is_running || awaits_warden(led) || letter->from.id != awaited(node))
        return;
    if (locked->refusal) {
        finish(node, locked->refusal, letter->from.id);
        return;
    }
    struct sighting *sighting = sighting_new(locked->snapshot, node->role.charter, led->at);
    if (!sighting) {
        finish(node, WIRE__REFUSAL__MALFORMED, 0);
        return;
    }
    vec_push(&led->sightings, sighting);
    led->stamp = MAX(led->stamp, locked->stamp);
    if (led->at + 1 < led->proposal->n_touches)
        go_to(node, led->at + 1);
    else
        judge(node);
}

void leader_step_status(struct node *node, const struct letter *letter)
{
    const wire_step_status *status = letter->envelope->step_status;
    struct led_deal *led = &node->led;
    if (!led->is_running || led->number != status->deal || led->at != status->index ||
        letter->from.id != awaited(node))
        return;
    if (status->progress == WIRE__PROGRESS__STOPPING)
        led->heard_ms = node->role.now_ms;
    else if (status->progress != WIRE__PROGRESS__DONE)
        finish(node, WIRE__REFUSAL__BROKEN, letter->from.id);
    else if (led->at + 1 < led->proposal->n_steps)
        go_to(node, led->at + 1);
    else
        finish(node, WIRE__REFUSAL__NONE, 0);
}

void leader_ask_deal(struct node *node, const struct letter *letter)
{
    const uint64_t deal = letter->envelope->ask_deal->deal;
    SEND(&node->role, letter->from, deal_status, .deal = deal,
         .is_live = node->led.proposal && node->led.number == deal);
}

void leader_tick(struct node *node)
{
    struct role *role = &node->role;
    struct led_deal *led = &node->led;
    if (!led->proposal)
        return;
    if (!charter_active(role->charter, awaited(node)) ||
        role_is_time(role, led->heard_ms + (led->is_running ? PATIENCE_MS : PATIENCE_MS / 4)))
        finish(node, WIRE__REFUSAL__SILENT, awaited(node));
    else if (retry_is_due(role, &led->retry))
        request(node);
}
