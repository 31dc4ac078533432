#include "core/arrivals/tally.h"

#include <assert.h>

static struct type_count *count_of(struct tally *tally, uint32_t type)
{
    VEC_EACH(count, &tally->types)
        if (count->type == type)
            return count;
    vec_push(&tally->types, (struct type_count){.type = type});
    return vec_last(&tally->types);
}

static void drop_if_unused(struct tally *tally, struct type_count *count)
{
    if (count->tasks == 0 && count->tokens == 0)
        *count = tally->types.items[--tally->types.count];
}

static void drop_token(struct tally *tally, struct token *token)
{
    struct type_count *count = count_of(tally, token->type);
    count->tokens--;
    drop_if_unused(tally, count);
    for (size_t r = 0; r < MAX_RESOURCES; r++)
        tally->held_milli[r] -= token->demand_milli[r];
    vec_remove(&tally->tokens, token);
}

static bool holds_too_much(const struct tally *tally, const struct snapshot *node)
{
    for (size_t r = 0; r < node->resource_count; r++)
        if (tally->held_milli[r] > node->free_milli[r])
            return true;
    return false;
}

void tally_add(struct tally *tally, const struct snapshot *node, uint32_t type)
{
    count_of(tally, type)->tasks++;
    VEC_EACH(token, &tally->tokens)
        if (token->type == type) {
            drop_token(tally, token);
            break;
        }
    while (tally->tokens.count && holds_too_much(tally, node))
        drop_token(tally, tally->tokens.items);
}

void tally_remove(struct tally *tally, uint32_t type)
{
    struct type_count *count = count_of(tally, type);
    assert(count->tasks > 0);
    count->tasks--;
    drop_if_unused(tally, count);
}

void tally_keep_token(struct tally *tally, const struct task *task, uint32_t type,
                      uint64_t expires_ms)
{
    struct token token = {.type = type, .expires_ms = expires_ms};
    for (size_t r = 0; r < MAX_RESOURCES; r++) {
        token.demand_milli[r] = task->demand_milli[r];
        tally->held_milli[r] += task->demand_milli[r];
    }
    vec_push(&tally->tokens, token);
    count_of(tally, type)->tokens++;
}

bool tally_expire(struct tally *tally, uint64_t now_ms)
{
    const size_t before = tally->tokens.count;
    while (tally->tokens.count && tally->tokens.items[0].expires_ms <= now_ms)
        drop_token(tally, tally->tokens.items);
    return tally->tokens.count < before;
}

struct look tally_look(const struct tally *tally, const struct snapshot *node)
{
    return (struct look){node, tally->tokens.count ? tally->held_milli : NULL, tally->types.items,
                         tally->types.count};
}

void tally_free(struct tally *tally)
{
    vec_free(&tally->types);
    vec_free(&tally->tokens);
}
