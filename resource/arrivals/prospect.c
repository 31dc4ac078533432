#include "proto/codec.h"
#include "proto/spec.h"
#include "resource/arrivals/arrivals.h"

static bool types_are_in_bounds(const wire_profile *profile)
{
    for (size_t i = 0; i < profile->n_types; i++)
        if (profile->types[i] >= TYPE_COUNT || (i && profile->types[i] <= profile->types[i - 1]) ||
            profile->task_counts[i] == 0 || profile->task_counts[i] > MAX_NODE_TASKS)
            return false;
    return true;
}

static bool tokens_are_in_bounds(const wire_profile *profile, const struct charter *charter)
{
    int64_t held_milli[MAX_RESOURCES] = {0};
    for (size_t i = 0; i < profile->n_tokens; i++) {
        const wire_vacancy *token = profile->tokens[i];
        if (token->type >= TYPE_COUNT ||
            !quantities_are_valid(token->demand_milli, token->n_demand_milli, charter))
            return false;
        for (size_t r = 0; r < token->n_demand_milli; r++)
            if ((held_milli[r] += token->demand_milli[r]) > MAX_QUANTITY_MILLI)
                return false;
    }
    return true;
}

static bool is_in_bounds(const wire_profile *profile, const struct charter *charter)
{
    return quantities_are_valid(profile->capacity_milli, profile->n_capacity_milli, charter) &&
           quantities_are_valid(profile->free_milli, profile->n_free_milli, charter) &&
           money_is_valid(profile->price_micro) && profile->state <= NODE_OFF &&
           profile->n_types == profile->n_task_counts && types_are_in_bounds(profile) &&
           tokens_are_in_bounds(profile, charter);
}

void prospect_open(struct prospect *prospect, byte_span bytes, const struct charter *charter)
{
    const wire_profile *profile = DECODE(&prospect->arena, profile, bytes);
    prospect->is_open = profile && is_in_bounds(profile, charter);
    if (!prospect->is_open)
        return;
    const size_t resource_count = charter->scales.resource_count;
    prospect->machine = (struct machine){.price_micro = profile->price_micro,
                                         .state = (enum node_state)profile->state,
                                         .labels = {profile->labels, profile->n_labels}};
    prospect->stand_in = (struct task){.apart = {profile->apart, profile->n_apart}};
    for (size_t r = 0; r < resource_count; r++) {
        prospect->machine.capacity_milli[r] = profile->capacity_milli[r];
        prospect->stand_in.demand_milli[r] = profile->capacity_milli[r] - profile->free_milli[r];
    }
    prospect->snapshot = snapshot_empty(&prospect->machine, 0, resource_count);
    snapshot_reserve(&prospect->snapshot, &prospect->stand_in);

    for (size_t i = 0; i < profile->n_types; i++)
        vec_push(&prospect->tally.types,
                 (struct type_count){profile->types[i], profile->task_counts[i]});
    for (size_t i = 0; i < profile->n_tokens; i++) {
        struct task gone = {0};
        memcpy(gone.demand_milli, profile->tokens[i]->demand_milli,
               resource_count * sizeof(int64_t));
        /* Only its own node knows when it times out. */
        tally_keep_token(&prospect->tally, &gone, profile->tokens[i]->type, UINT64_MAX);
    }
}

void prospect_expect(struct prospect *prospect, const struct task *task, uint32_t type)
{
    /* The profile may count it already, or others may have taken its room. */
    if (!prospect->is_open || snapshot_admit(&prospect->snapshot, task).kind != REFUSAL_NONE)
        return;
    snapshot_reserve(&prospect->snapshot, task);
    tally_add(&prospect->tally, &prospect->snapshot, type);
}

void prospect_close(struct prospect *prospect)
{
    snapshot_free(&prospect->snapshot);
    tally_free(&prospect->tally);
    arena_free(&prospect->arena);
    *prospect = (struct prospect){0};
}
