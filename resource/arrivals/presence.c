#include "proto/codec.h"
#include "resource/state.h"

/* A profile goes to every node, so it stays small. Past these, advice is a little worse. */
enum { MAX_GROUPS_TOLD = 256, MAX_TOKENS = 64 };

static uint32_t type_of(const struct node *node, const struct task *task)
{
    return sizes_type(&node->presence.units, node->role.charter->scales.resource_count,
                      task->demand_milli);
}

/* New scales make new types, so the tokens go. */
void presence_follow_charter(struct node *node)
{
    const struct charter *charter = node->role.charter;
    struct presence *presence = &node->presence;
    presence_free(presence);
    if (!node->rumours.all.count)
        return;
    presence->is_kept = true;
    presence->units = sizes_units(&charter->scales);
    struct snapshot snapshot = holdings_snapshot(node);
    VEC_EACH(holding, &node->holdings)
        tally_add(&presence->tally, &snapshot, type_of(node, &(*holding)->task));
    snapshot_free(&snapshot);
}

void presence_add(struct node *node, const struct task *task)
{
    if (!node->presence.is_kept)
        return;
    struct snapshot snapshot = holdings_snapshot(node);
    tally_add(&node->presence.tally, &snapshot, type_of(node, task));
    snapshot_free(&snapshot);
}

void presence_remove(struct node *node, const struct task *task)
{
    if (node->presence.is_kept)
        tally_remove(&node->presence.tally, type_of(node, task));
}

void presence_note_departure(struct node *node, const struct task *task)
{
    const struct policy *policy = &node->role.charter->policy;
    struct presence *presence = &node->presence;
    if (!presence->is_kept)
        return;
    probes_expect_more_changes(node);
    if (!policy->keeps_tokens || presence->tally.tokens.count == MAX_TOKENS)
        return;
    presence_publish(node);
    if (!adviser_wants_token(node, task))
        return;
    tally_keep_token(&presence->tally, task, type_of(node, task),
                     node->role.now_ms + policy->token_timeout_ms);
    presence->published_version = 0;
    node_count(node, COUNTER_TOKENS_KEPT);
}

static int rising_types(const void *first, const void *second)
{
    return COMPARE(((const struct type_count *)first)->type,
                   ((const struct type_count *)second)->type);
}

static void describe_types(const struct tally *tally, wire_profile *profile, struct arena *arena)
{
    const size_t count = tally->types.count;
    struct type_count *sorted = arena_copy(arena, tally->types.items, count * sizeof *sorted);
    qsort(sorted, count, sizeof *sorted, rising_types);
    profile->types = arena_alloc(arena, count, sizeof *profile->types);
    profile->task_counts = arena_alloc(arena, count, sizeof *profile->task_counts);
    for (size_t i = 0; i < count; i++) {
        if (sorted[i].tasks) {
            profile->types[profile->n_types++] = sorted[i].type;
            profile->task_counts[profile->n_task_counts++] = sorted[i].tasks;
        }
    }
    profile->tokens = arena_alloc(arena, tally->tokens.count, sizeof *profile->tokens);
    VEC_EACH(token, &tally->tokens) {
        const wire_vacancy *vacancy =
            WIRE(vacancy, .type = token->type, .n_demand_milli = profile->n_capacity_milli,
                 .demand_milli = token->demand_milli);
        profile->tokens[profile->n_tokens++] = arena_copy(arena, vacancy, sizeof *vacancy);
    }
}

static byte_span encode_profile(struct node *node)
{
    const size_t resource_count = node->role.charter->scales.resource_count;
    struct snapshot snapshot = holdings_snapshot(node);
    snapshot_free(&snapshot);
    for (size_t r = 0; r < resource_count; r++)
        snapshot.free_milli[r] = MAX(snapshot.free_milli[r], 0);
    uint64_t groups[MAX_GROUPS_TOLD];
    wire_profile *profile = WIRE(
        profile, .n_capacity_milli = resource_count, .capacity_milli = node->machine.capacity_milli,
        .price_micro = node->machine.price_micro,
        .state = node->holdings.count < MAX_NODE_TASKS ? node->machine.state : NODE_CORDONED,
        .n_labels = node->labels.count, .labels = node->labels.items,
        .n_free_milli = resource_count, .free_milli = snapshot.free_milli, .apart = groups);
    VEC_EACH(holding, &node->holdings)
        for (size_t i = 0; i < (*holding)->copy->n_apart && profile->n_apart < MAX_GROUPS_TOLD; i++)
            groups[profile->n_apart++] = (*holding)->copy->apart[i];
    describe_types(&node->presence.tally, profile, &node->role.scratch);
    return codec_encode(&node->role.scratch, &profile->base);
}

void presence_publish(struct node *node)
{
    struct presence *presence = &node->presence;
    if (!presence->is_kept)
        return;
    if (tally_expire(&presence->tally, node->role.now_ms))
        presence->published_version = 0;
    if (presence->tally.tokens.count)
        role_wake_at(&node->role, presence->tally.tokens.items[0].expires_ms);
    if (presence->published_version != node->version)
        rumours_set_own(node, encode_profile(node));
    presence->published_version = node->version;
}

void presence_free(struct presence *presence)
{
    tally_free(&presence->tally);
    *presence = (struct presence){0};
}
