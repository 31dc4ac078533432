/* Profiles spread over the links that the charter does. A node passes on what is new to it, a few
 * times a second at most, however fast tasks come and go. At rest it sends nothing: its greetings
 * carry a digest, and a node that finds another one asks for what it lacks. */
#include "proto/codec.h"
#include "resource/state.h"

enum {
    PASS_ON_AFTER_MS = 5,
    PASS_ON_EVERY_MS = 100,
    ASK_EVERY_MS = 200,
    MAX_PROFILE_BYTES = 64 * 1024,
    MAX_MESSAGE_PROFILE_BYTES = MAX_MESSAGE_BYTES / 2,
    RUMOUR_OVERHEAD_BYTES = 32,
};

static struct rumour *rumour_of(const struct rumours *rumours, member_id node)
{
    const uint32_t position = id_index_get(&rumours->positions, node);
    return position == INDEX_NONE ? NULL : &rumours->all.items[position];
}

static uint64_t digest_part(const struct rumour *rumour)
{
    return rumour->sequence ? mix_pair(rumour->node, rumour->sequence) : 0;
}

static void queue_to_pass_on(struct node *node, struct rumour *rumour)
{
    struct rumours *rumours = &node->rumours;
    if (!rumours->to_pass_on.count)
        rumours->pass_on_ms =
            MAX(node->role.now_ms + PASS_ON_AFTER_MS, rumours->passed_on_ms + PASS_ON_EVERY_MS);
    if (!rumour->is_to_pass_on)
        vec_push(&rumours->to_pass_on, (uint32_t)(rumour - rumours->all.items));
    rumour->is_to_pass_on = true;
}

static void adopt(struct node *node, struct rumour *rumour, uint64_t sequence, byte_span profile)
{
    node->role.gossip.rumours_digest -= digest_part(rumour);
    free(rumour->profile.data);
    rumour->sequence = sequence;
    rumour->profile = (byte_span){profile.len, alloc_copy(profile.data, profile.len)};
    node->role.gossip.rumours_digest += digest_part(rumour);
}

void rumours_follow_charter(struct node *node)
{
    struct role *role = &node->role;
    const wire_charter *terms = role->charter->terms;
    const bool takes_part = charter_wants_advice(role->charter) && role_is_enrolled(role);
    struct rumours before = node->rumours, *rumours = &node->rumours;
    *rumours = (struct rumours){0};
    role->gossip.rumours_digest = 0;
    for (size_t i = 0; takes_part && i < terms->n_members; i++) {
        if (terms->members[i]->role != WIRE__ROLE__NODE || terms->members[i]->removed)
            continue;
        const member_id id = member_id_of(terms->members[i]);
        const struct rumour *known = rumour_of(&before, id);
        id_index_put(&rumours->positions, id, (uint32_t)rumours->all.count);
        vec_push(&rumours->all, (struct rumour){id});
        if (known && known->sequence)
            adopt(node, vec_last(&rumours->all), known->sequence, known->profile);
        if (known && known->is_to_pass_on)
            queue_to_pass_on(node, vec_last(&rumours->all));
    }
    rumours_free(&before);
}

void rumours_set_own(struct node *node, byte_span profile)
{
    struct rumour *own = rumour_of(&node->rumours, node->role.identity.id);
    if (bytes_equal(profile, own->profile))
        return;
    adopt(node, own, node_next_serial(node), profile);
    queue_to_pass_on(node, own);
}

void rumours_hear(struct node *node, const struct letter *letter)
{
    const wire_rumours *heard = letter->envelope->rumours;
    for (size_t i = 0; i < heard->n_rumours; i++) {
        const wire_rumour *news = heard->rumours[i];
        struct rumour *rumour = rumour_of(&node->rumours, news->node);
        if (!rumour || news->sequence <= rumour->sequence || news->node == node->role.identity.id ||
            news->profile.len > MAX_PROFILE_BYTES)
            continue;
        adopt(node, rumour, news->sequence, news->profile);
        rumour->teller = letter->from.id;
        queue_to_pass_on(node, rumour);
        node_count(node, COUNTER_RUMOURS_ADOPTED);
    }
}

struct parcel {
    wire_rumours message;
    size_t size_bytes;
};

static struct parcel parcel_for(struct node *node, size_t most)
{
    return (struct parcel){
        *WIRE(rumours, .rumours = arena_alloc(&node->role.scratch, most, sizeof(void *)))};
}

/* What does not fit is left for the next greeting to find. */
static void parcel_add(struct node *node, struct parcel *parcel, const struct rumour *rumour)
{
    parcel->size_bytes += rumour->profile.len + RUMOUR_OVERHEAD_BYTES;
    if (parcel->size_bytes > MAX_MESSAGE_PROFILE_BYTES)
        return;
    const wire_rumour *entry = WIRE(rumour, .node = rumour->node, .sequence = rumour->sequence,
                                    .profile = rumour->profile);
    parcel->message.rumours[parcel->message.n_rumours++] =
        arena_copy(&node->role.scratch, entry, sizeof *entry);
}

static void parcel_send(struct node *node, const struct parcel *parcel, struct peer to)
{
    if (parcel->message.n_rumours)
        role_send(&node->role, to, &parcel->message.base);
}

void rumours_tell_adviser(struct node *node, member_id adviser, uint64_t *decided, size_t count)
{
    if (!rumour_of(&node->rumours, adviser))
        return;
    presence_publish(node);
    struct parcel parcel = parcel_for(node, 1);
    parcel_add(node, &parcel, rumour_of(&node->rumours, node->role.identity.id));
    parcel.message.decided = decided;
    parcel.message.n_decided = count;
    parcel_send(node, &parcel, peer_of(adviser));
}

void rumours_pass_on(struct node *node)
{
    struct rumours *rumours = &node->rumours;
    if (!rumours->to_pass_on.count || !role_is_time(&node->role, rumours->pass_on_ms))
        return;
    for (size_t i = 0; i < NEIGHBOUR_COUNT; i++) {
        const member_id neighbour = node->role.gossip.neighbours[i].id;
        struct parcel parcel = parcel_for(node, rumours->to_pass_on.count);
        VEC_EACH(position, &rumours->to_pass_on) {
            struct rumour *rumour = &rumours->all.items[*position];
            rumour->is_to_pass_on = false;
            if (rumour->teller != neighbour && rumour->node != neighbour)
                parcel_add(node, &parcel, rumour);
        }
        parcel_send(node, &parcel, peer_of(neighbour));
    }
    rumours->to_pass_on.count = 0;
    rumours->passed_on_ms = node->role.now_ms;
}

static void ask(struct node *node, struct peer whom)
{
    const size_t count = node->rumours.all.count;
    uint64_t *nodes = arena_alloc(&node->role.scratch, 2 * count, sizeof *nodes);
    uint64_t *sequences = nodes + count;
    for (size_t i = 0; i < count; i++) {
        nodes[i] = node->rumours.all.items[i].node;
        sequences[i] = node->rumours.all.items[i].sequence;
    }
    SEND(&node->role, whom, ask_rumours, .n_nodes = count, .nodes = nodes, .n_sequences = count,
         .sequences = sequences);
}

void rumours_compare(struct node *node, const struct letter *hello)
{
    const uint64_t digest = hello->envelope->hello->rumours_digest;
    if (node->rumours.all.count && hello->from_role == WIRE__ROLE__NODE && digest &&
        digest != node->role.gossip.rumours_digest)
        ask(node, hello->from);
}

void rumours_ask_around(struct node *node)
{
    if (node->role.now_ms < node->rumours.ask_ms)
        return;
    node->rumours.ask_ms = node->role.now_ms + ASK_EVERY_MS;
    for (size_t i = 0; i < NEIGHBOUR_COUNT; i++)
        ask(node, peer_of(node->role.gossip.neighbours[i].id));
}

void rumours_answer(struct node *node, const struct letter *letter)
{
    const wire_ask_rumours *question = letter->envelope->ask_rumours;
    const size_t count = MIN(question->n_nodes, question->n_sequences);
    struct parcel parcel = parcel_for(node, count);
    for (size_t i = 0; i < count; i++) {
        const struct rumour *rumour = rumour_of(&node->rumours, question->nodes[i]);
        if (rumour && rumour->sequence > question->sequences[i])
            parcel_add(node, &parcel, rumour);
    }
    parcel_send(node, &parcel, letter->from);
}

void rumours_free(struct rumours *rumours)
{
    VEC_EACH(rumour, &rumours->all)
        free(rumour->profile.data);
    vec_free(&rumours->all);
    vec_free(&rumours->to_pass_on);
    id_index_free(&rumours->positions);
}
