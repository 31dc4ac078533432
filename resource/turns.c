/* One replica of a service moves at a time, with no node in charge of that.
 *
 * A reservation is a raised hand: it is stored before the task stops, and lasts until it starts
 * again. Once its own is raised, a source asks every node whether it has another for the service.
 * Of two moves that would overlap, the later to raise its hand must see the other's. A source that
 * sees one lowers its own, and tries again after a random while. */
#include "proto/closures.h"
#include "resource/state.h"

enum {
    ASKED_AT_ONCE = 16, /* fewer than the links that a node keeps */
    SILENCE_MS = 5000,
    SHORTEST_WAIT_MS = 250,
    /* After this, a replica that is still not steady no longer holds the others up. */
    LONGEST_START_MS = 60 * 1000,
};

static uint64_t service_of(const struct holding *holding)
{
    return spec_is_replica(holding->copy->spec) ? copy_resident(holding->copy).service : 0;
}

static uint64_t wait_for_ms(const struct node *node, const struct holding *rival)
{
    if (rival->standing != HOLDING_OWNED)
        return rival->standing == HOLDING_RESERVED ? SHORTEST_WAIT_MS : 0;
    const uint64_t gap_ms = node->role.charter->terms->replica_gap_ms;
    const uint64_t here_ms =
        node->role.unix_ms - MIN(rival->copy->arrived_unix_ms, node->role.unix_ms);
    if (here_ms < gap_ms)
        return gap_ms - here_ms;
    return !rival->run.is_steady && here_ms < LONGEST_START_MS ? SHORTEST_WAIT_MS : 0;
}

void turns_answer(struct node *node, const struct letter *letter)
{
    const wire_ask_turn *question = letter->envelope->ask_turn;
    uint64_t wait_ms = 0;
    VEC_EACH(holding, &node->holdings)
        if ((*holding)->copy->id != question->copy && question->service &&
            service_of(*holding) == question->service)
            wait_ms = MAX(wait_ms, wait_for_ms(node, *holding));
    SEND(&node->role, letter->from, turn, .attempt = question->attempt, .wait_ms = wait_ms,
         .off_digest = closures_digest(&node->role));
}

static void ask(struct node *node, size_t position)
{
    SEND(&node->role, peer_of(node->turn.unheard.items[position]), ask_turn,
         .attempt = node->attempt.number, .service = node->turn.service,
         .copy = node->attempt.copy);
}

static size_t asked_count(const struct node *node)
{
    return MIN(node->turn.unheard.count, ASKED_AT_ONCE);
}

static void ask_anew(struct node *node)
{
    node->turn.heard_ms = node->role.now_ms;
    retry_begin(&node->role, &node->attempt.retry);
    for (size_t i = 0; i < asked_count(node); i++)
        ask(node, i);
    if (!node->turn.unheard.count)
        source_leave(node);
}

/* A node that the charter drains is no target, and may be switched off. Nor is a closed one. A
 * source knows that its own target is open, and tells any asker who does not. */
void turns_ask(struct node *node)
{
    const struct charter *charter = node->role.charter;
    struct turn *turn = &node->turn;
    turn->unheard.count = 0;
    turn->charter_digest = charter->digest;
    const wire_member *target = charter_member(charter, node->attempt.target);
    if (target && target->listing)
        closure_end(&node->role, node->attempt.target, node->attempt.reservation);
    turn->off_digest = closures_digest(&node->role);
    turn->service =
        charter->terms->replica_gap_ms ? service_of(holding_find(node, node->attempt.copy)) : 0;
    for (size_t i = 0; turn->service && i < charter->nodes.count; i++)
        if (!charter_member(charter, charter->nodes.items[i])->draining &&
            !closure_of(&node->role, charter->nodes.items[i]))
            vec_push(&turn->unheard, charter->nodes.items[i]);
    if (turn->service)
        ask_anew(node);
    else
        source_leave(node);
}

static bool is_asking(const struct node *node)
{
    return node->attempt.reservation && !node->attempt.is_leaving;
}

static void yield(struct node *node, uint64_t wait_ms)
{
    struct role *role = &node->role;
    const uint64_t gap_ms = role->charter->terms->replica_gap_ms;
    node_count(node, COUNTER_TURNS_YIELDED);
    if (role->now_ms - node->attempt.began_ms > gap_ms + PATIENCE_MS)
        source_abandon(node);
    else
        source_try_later(node, MIN(wait_ms, gap_ms) + 1 + rng_below(&role->rng, SHORTEST_WAIT_MS));
}

/* Under another charter, or other closures, the node might know of targets that this one has not
 * asked. */
void turns_hear(struct node *node, const struct letter *letter)
{
    const wire_turn *answer = letter->envelope->turn;
    struct turn *turn = &node->turn;
    if (!is_asking(node) || answer->attempt != node->attempt.number ||
        letter->envelope->charter_digest != turn->charter_digest ||
        answer->off_digest != turn->off_digest)
        return;
    size_t position = 0;
    while (position < asked_count(node) && turn->unheard.items[position] != letter->from.id)
        position++;
    if (position == asked_count(node))
        return;
    if (answer->wait_ms) {
        yield(node, answer->wait_ms);
        return;
    }
    vec_remove(&turn->unheard, &turn->unheard.items[position]);
    turn->heard_ms = node->role.now_ms;
    if (turn->unheard.count >= ASKED_AT_ONCE)
        ask(node, ASKED_AT_ONCE - 1);
    else if (!turn->unheard.count)
        source_leave(node);
}

/* A gain can wait for a silent node. A drain cannot. */
static void give_up_on_silent(struct node *node)
{
    if (node->attempt.kind != STEP_DRAIN) {
        source_abandon(node);
        return;
    }
    for (size_t i = asked_count(node); i-- > 0;)
        vec_remove(&node->turn.unheard, &node->turn.unheard.items[i]);
    ask_anew(node);
}

void turns_tick(struct node *node)
{
    struct role *role = &node->role;
    if (!is_asking(node))
        return;
    if (node->turn.charter_digest != role->charter->digest)
        turns_ask(node);
    else if (role_is_time(role, node->turn.heard_ms + SILENCE_MS))
        give_up_on_silent(node);
    else if (retry_is_due(role, &node->attempt.retry))
        for (size_t i = 0; i < asked_count(node); i++)
            ask(node, i);
}
