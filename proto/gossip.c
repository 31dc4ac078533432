#include "proto/gossip.h"

#include "proto/closures.h"
#include "proto/codec.h"

enum {
    GREET_EVERY_MS = 10000,
    GREET_UNTIL_ENROLLED_MS = 1000,
    GREETINGS_BEFORE_REPLACING = 2,
    PASS_ON_AFTER_MS = 20, /* adverts that arrive together leave together */
    QUESTIONS_PER_SECOND = 4,
    TENANT_REQUESTS_PER_SECOND = 10,
    MAX_NEWS_ADVERT_BYTES = MAX_MESSAGE_BYTES / 5, /* the rest is for the charter */
};

bool gossip_load(struct role *role, const struct role_setup *setup, struct error *error)
{
    if (setup->address)
        role->gossip.own_address = alloc_text(setup->address);
    VEC_EACH(record, setup->saved) {
        member_id member;
        if (record->kind == RECORD_ADVERT && adverts_offer(&role->gossip.adverts, role->charter,
                                                           record->value, &member) == ADVERT_FORGED)
            return record_is_damaged(record, error);
        if (record->kind == RECORD_CLOSURE_END && !closure_restore_end(role, record))
            return record_is_damaged(record, error);
    }
    return true;
}

void gossip_free(struct gossip *gossip)
{
    adverts_free(&gossip->adverts);
    free(gossip->own_address);
    vec_free(&gossip->to_pass_on);
    limiter_free(&gossip->questions);
    limiter_free(&gossip->requests);
    id_index_free(&gossip->ended_positions);
    vec_free(&gossip->ended_closings);
}

const char *role_address_of(const struct role *role, member_id member)
{
    const struct advert *advert = adverts_of(&role->gossip.adverts, member);
    if (advert && *advert->body->address)
        return advert->body->address;
    const wire_member *entry = charter_member(role->charter, member);
    return entry && *entry->address ? entry->address : NULL;
}

static bool is_taken(const struct role *role, member_id node)
{
    for (size_t i = 0; i < NEIGHBOUR_COUNT; i++)
        if (role->gossip.neighbours[i].id == node)
            return true;
    return node == role->identity.id;
}

/* The first node from that position on that is not yet a neighbour; zero if there is none. One that
 * counts as off is the last resort. */
static member_id free_node_from(const struct role *role, size_t position)
{
    const struct charter *charter = role->charter;
    member_id first_off = 0;
    for (size_t i = 0; i < charter->nodes.count; i++) {
        const member_id node = charter->nodes.items[(position + i) % charter->nodes.count];
        if (is_taken(role, node))
            continue;
        if (!closure_of(role, node))
            return node;
        first_off = first_off ? first_off : node;
    }
    return first_off;
}

static member_id random_free_node(struct role *role)
{
    return free_node_from(role, rng_below(&role->rng, role->charter->nodes.count));
}

static void choose_neighbours(struct role *role)
{
    const struct charter *charter = role->charter;
    struct neighbour *neighbours = role->gossip.neighbours;
    size_t successor = 0;
    while (successor < charter->nodes.count && charter->nodes.items[successor] <= role->identity.id)
        successor++;
    neighbours[0] = (struct neighbour){0};
    neighbours[0].id = free_node_from(role, successor);
    for (size_t i = 1; i < NEIGHBOUR_COUNT; i++)
        if (!charter_active(charter, neighbours[i].id) || closure_of(role, neighbours[i].id))
            neighbours[i] = (struct neighbour){random_free_node(role)};
}

static void say_hello(struct role *role, struct peer to, bool is_answer)
{
    SEND(role, to, hello, .adverts_digest = role->gossip.adverts.digest, .is_answer = is_answer,
         .rumours_digest = role->gossip.rumours_digest);
}

static void greet_next_neighbour(struct role *role)
{
    struct neighbour *neighbour = &role->gossip.neighbours[role->gossip.turn++ % NEIGHBOUR_COUNT];
    if (neighbour->unanswered >= GREETINGS_BEFORE_REPLACING) {
        const member_id other = random_free_node(role);
        role->counters[COUNTER_NEIGHBOURS_REPLACED] += other != 0;
        *neighbour = (struct neighbour){other ? other : neighbour->id};
    }
    neighbour->unanswered += neighbour->id != 0;
    say_hello(role, peer_of(neighbour->id), false);
}

static void queue_to_pass_on(struct role *role, member_id member)
{
    struct gossip *gossip = &role->gossip;
    if (gossip->to_pass_on.count == 0)
        gossip->pass_on_ms = role->now_ms + PASS_ON_AFTER_MS;
    vec_push(&gossip->to_pass_on, member);
    role_wake_at(role, gossip->pass_on_ms);
}

/* What does not fit is left for the next greeting to find. */
static void add_advert(wire_news *news, size_t *size_bytes, const struct advert *advert)
{
    if (advert && (*size_bytes += advert->bytes.len + 8) <= MAX_NEWS_ADVERT_BYTES)
        news->adverts[news->n_adverts++] = advert->bytes;
}

static void pass_on(struct role *role)
{
    struct gossip *gossip = &role->gossip;
    wire_news *news = WIRE(
        news, .adverts = arena_alloc(&role->scratch, gossip->to_pass_on.count, sizeof(byte_span)));
    size_t size_bytes = 0;
    VEC_EACH(member, &gossip->to_pass_on)
        add_advert(news, &size_bytes, adverts_of(&gossip->adverts, *member));
    gossip->to_pass_on.count = 0;
    for (size_t i = 0; i < NEIGHBOUR_COUNT; i++)
        role_send(role, peer_of(gossip->neighbours[i].id), &news->base);
}

static void advertise(struct role *role, wire_usage **usage, size_t usage_count,
                      const wire_closure *closure)
{
    struct gossip *gossip = &role->gossip;
    const wire_member *self = charter_active(role->charter, role->identity.id);
    if (!self || !*self->address)
        return;
    const bool has_moved = gossip->own_address && strcmp(gossip->own_address, self->address) != 0;
    const struct advert *last = adverts_of(&gossip->adverts, role->identity.id);
    wire_advert *advert =
        WIRE(advert, .sequence = last ? last->body->sequence : 0,
             .address = has_moved ? gossip->own_address : NULL, .n_usage = usage_count,
             .usage = usage, .closure = (wire_closure *)closure);
    if (bytes_equal(codec_encode(&role->scratch, &advert->base),
                    last ? codec_encode(&role->scratch, &last->body->base) : (byte_span){0}))
        return;

    advert->sequence++;
    const wire_signed *sealed = signed_make(&role->scratch, &role->identity, &advert->base);
    const byte_span bytes = codec_encode(&role->scratch, &sealed->base);
    member_id member;
    if (adverts_offer(&gossip->adverts, role->charter, bytes, &member) == ADVERT_FORGED)
        return;
    role_save_bytes(role, RECORD_ADVERT, member, bytes);
    queue_to_pass_on(role, member);
}

void gossip_advertise(struct role *role, wire_usage **usage, size_t usage_count)
{
    const struct advert *last = adverts_of(&role->gossip.adverts, role->identity.id);
    advertise(role, usage, usage_count, last ? last->body->closure : NULL);
}

static void greet_all_neighbours(struct role *role)
{
    for (size_t i = 0; i < NEIGHBOUR_COUNT; i++)
        say_hello(role, peer_of(role->gossip.neighbours[i].id), false);
}

void gossip_advertise_closure(struct role *role, const wire_closure *closure)
{
    advertise(role, NULL, 0, closure);
    if (!closure)
        greet_all_neighbours(role);
}

/* Says where it is now, and leaves the rest of its advert as it was. */
static void advertise_address(struct role *role)
{
    const struct advert *last = adverts_of(&role->gossip.adverts, role->identity.id);
    gossip_advertise(role, last ? last->body->usage : NULL, last ? last->body->n_usage : 0);
}

void gossip_start(struct role *role)
{
    choose_neighbours(role);
    advertise_address(role);
    /* Nodes are many, and may all start at once. The others want the addresses at once. */
    const wire_member *self = charter_active(role->charter, role->identity.id);
    if (self && self->role == WIRE__ROLE__NODE)
        role->gossip.greet_ms = role->now_ms + rng_below(&role->rng, GREET_EVERY_MS);
    /* One that has been off has much to catch up on. */
    if (closure_of(role, role->identity.id))
        greet_all_neighbours(role);
}

void gossip_tick(struct role *role)
{
    struct gossip *gossip = &role->gossip;
    if (gossip->to_pass_on.count && role_is_time(role, gossip->pass_on_ms))
        pass_on(role);
    if (role_is_time(role, gossip->greet_ms)) {
        greet_next_neighbour(role);
        const bool is_known = charter_member(role->charter, role->identity.id);
        gossip->greet_ms = role->now_ms + (is_known ? GREET_EVERY_MS : GREET_UNTIL_ENROLLED_MS);
        role_wake_at(role, gossip->greet_ms);
    }
}

static void ask_for_news(struct role *role, struct peer peer)
{
    struct gossip *gossip = &role->gossip;
    if (!limiter_allows(&gossip->questions, peer.id, role->now_ms, QUESTIONS_PER_SECOND, 1))
        return;
    const size_t count = gossip->adverts.all.count;
    uint64_t *members = arena_alloc(&role->scratch, count, sizeof *members);
    uint64_t *sequences = arena_alloc(&role->scratch, count, sizeof *sequences);
    for (size_t i = 0; i < count; i++) {
        members[i] = gossip->adverts.all.items[i].member;
        sequences[i] = gossip->adverts.all.items[i].body->sequence;
    }
    SEND(role, peer, ask_news, .n_members = count, .members = members, .n_sequences = count,
         .sequences = sequences);
}

static void answer_with_news(struct role *role, const struct letter *letter)
{
    const wire_ask_news *ask = letter->envelope->ask_news;
    const struct adverts *adverts = &role->gossip.adverts;
    bool *has = arena_alloc(&role->scratch, adverts->all.count, sizeof *has);
    for (size_t i = 0; i < MIN(ask->n_members, ask->n_sequences); i++) {
        const struct advert *advert = adverts_of(adverts, ask->members[i]);
        if (advert && advert->body->sequence <= ask->sequences[i])
            has[advert - adverts->all.items] = true;
    }
    wire_news *news =
        WIRE(news, .adverts = arena_alloc(&role->scratch, adverts->all.count, sizeof(byte_span)));
    size_t size_bytes = 0;
    for (size_t i = 0; i < adverts->all.count; i++)
        if (!has[i])
            add_advert(news, &size_bytes, &adverts->all.items[i]);
    /* An equal number with another digest is a fork, which only an administrator can mend. */
    if (letter->envelope->charter_number <= role->charter->terms->number &&
        letter->envelope->charter_digest != role->charter->digest)
        news->charter = role->charter->bytes;
    role_send(role, letter->from, &news->base);
}

static void consider_charter(struct role *role, byte_span bytes)
{
    if (bytes.len == 0 || bytes_equal(bytes, role->charter->bytes))
        return;
    struct error error;
    struct charter *charter = charter_open(bytes, &error);
    if (!charter || !charter_succeeds(charter, role->charter, &error)) {
        role->counters[COUNTER_REFUSED_CHARTERS]++;
        NOTE(role, "refused a charter: %s", error.message);
        charter_destroy(&charter);
        return;
    }
    role_adopt(role, charter);
    adverts_prune(&role->gossip.adverts, charter);
    choose_neighbours(role);
    advertise_address(role);
    greet_all_neighbours(role);
    role_wake_at(role, role->now_ms);
}

member_id gossip_take_advert(struct role *role, byte_span bytes)
{
    member_id member;
    const enum advert_news news =
        adverts_offer(&role->gossip.adverts, role->charter, bytes, &member);
    role->counters[COUNTER_REFUSED_ADVERTS] += news == ADVERT_FORGED;
    if (news == ADVERT_FORGED || news == ADVERT_NO_NEWS)
        return member;
    role->counters[COUNTER_ADVERTS_ADOPTED]++;
    /* All else in an advert can be learnt again, but only from a node that can be reached. */
    if (news == ADVERT_NEW_WHEREABOUTS) {
        role_save_bytes(role, RECORD_ADVERT, member, bytes);
        choose_neighbours(role);
        if (role->kind->whereabouts_changed && role_is_enrolled(role))
            role->kind->whereabouts_changed(role, member);
    }
    queue_to_pass_on(role, member);
    return member;
}

static void read_news(struct role *role, const struct letter *letter)
{
    const wire_news *news = letter->envelope->news;
    consider_charter(role, news->charter);
    for (size_t i = 0; i < news->n_adverts; i++)
        gossip_take_advert(role, news->adverts[i]);
    if (letter->from_role == WIRE__ROLE__ADMINISTRATOR)
        say_hello(role, letter->from, true);
}

/* True if the sender has adverts that differ from ours. */
static bool read_hello(struct role *role, const struct letter *letter)
{
    const wire_hello *hello = letter->envelope->hello;
    for (size_t i = 0; i < NEIGHBOUR_COUNT; i++)
        if (role->gossip.neighbours[i].id == letter->from.id)
            role->gossip.neighbours[i].unanswered = 0;
    if (!hello->is_answer)
        say_hello(role, letter->from, true);
    if (role->kind->greeted)
        role->kind->greeted(role, letter);
    return member_role_listens(letter->from_role) &&
           hello->adverts_digest != role->gossip.adverts.digest;
}

/* News costs signatures to check, and a charter to send. */
static bool may_trade_news(struct role *role, const struct letter *letter)
{
    const bool allowed = letter->from_role != WIRE__ROLE__TENANT ||
                         limiter_allows(&role->gossip.requests, letter->from.id, role->now_ms,
                                        TENANT_REQUESTS_PER_SECOND, 1);
    role->counters[COUNTER_REFUSED_RATE] += !allowed;
    return allowed;
}

bool gossip_receive(struct role *role, const struct letter *letter)
{
    const Wire__Envelope__BodyCase body = letter->envelope->body_case;
    if (body == WIRE__ENVELOPE__BODY_NEWS) {
        /* Asking the sender of news for news could go on for ever. */
        if (may_trade_news(role, letter))
            read_news(role, letter);
        return true;
    }
    bool is_behind = letter->envelope->charter_number > role->charter->terms->number;
    if (body == WIRE__ENVELOPE__BODY_HELLO)
        is_behind |= read_hello(role, letter);
    if (body == WIRE__ENVELOPE__BODY_ASK_NEWS && may_trade_news(role, letter))
        answer_with_news(role, letter);
    if (is_behind)
        ask_for_news(role, letter->from);
    return body == WIRE__ENVELOPE__BODY_HELLO || body == WIRE__ENVELOPE__BODY_ASK_NEWS;
}
