#include "resource/state.h"

#include "proto/codec.h"

/* A serial is the count of the node's starts, then a count within this start. So none repeats,
 * though only the first half is stored. */
uint64_t node_next_serial(struct node *node)
{
    if ((uint32_t)++node->serial == 0)
        node_save_state(node);
    return node->serial;
}

void node_changed(struct node *node)
{
    node->version = node_next_serial(node);
}

static wire_node_state state_record(struct node *node)
{
    return *WIRE(node_state, .epoch = (uint32_t)(node->serial >> 32), .stamp = node->stamp,
                 .journal_length = node->journal_length, .tally = &node->tally,
                 .lock_leader = node->lock.leader, .lock_deal = node->lock.deal,
                 .lock_next_step = node->lock.next_step);
}

void node_save_state(struct node *node)
{
    const wire_node_state state = state_record(node);
    role_save(&node->role, RECORD_NODE_STATE, 0, &state.base);
}

void node_save_state_lazily(struct node *node)
{
    const wire_node_state state = state_record(node);
    role_save_lazily(&node->role, RECORD_NODE_STATE, 0, &state.base);
}

void node_raise_stamp(struct node *node, uint64_t stamp)
{
    node->stamp = MAX(node->stamp, stamp);
    node_save_state(node);
}

void node_journal(struct node *node, const wire_copy *copy, wire_journal_entry *entry)
{
    entry->tenant = copy->tenant;
    entry->task = copy->spec->task;
    entry->generation = copy->spec->generation;
    role_save(&node->role, RECORD_JOURNAL, ++node->journal_length, &entry->base);
    const uint64_t limit = node->config.journal_limit;
    if (limit && node->journal_length > limit)
        role_save(&node->role, RECORD_JOURNAL, node->journal_length - limit, NULL);
    node_raise_stamp(node, entry->stamp);
}

bool node_is_unsettled(const struct node *node)
{
    VEC_EACH(holding, &node->holdings)
        if ((*holding)->standing != HOLDING_OWNED)
            return true;
    return node->gifts.count > 0;
}

bool node_allows_request(struct node *node, member_id tenant, uint64_t cost)
{
    const bool allowed = limiter_allows(&node->requests, tenant, node->role.now_ms,
                                        node->role.charter->terms->requests_per_second, cost);
    if (!allowed)
        node_count(node, COUNTER_REFUSED_RATE);
    return allowed;
}

struct account *account_find(const struct node *node, member_id tenant)
{
    VEC_EACH(account, &node->accounts)
        if (account->tenant == tenant)
            return account;
    return NULL;
}

struct account *account_open(struct node *node, member_id tenant)
{
    struct account *account = account_find(node, tenant);
    if (account)
        return account;
    vec_push(&node->accounts, (struct account){.tenant = tenant});
    return vec_last(&node->accounts);
}

void account_set_retire(struct account *account, const wire_retire *retire)
{
    id_index_free(&account->retired);
    arena_free(&account->arena);
    account->retire = codec_copy(&account->arena, &retire->base);
    for (uint32_t i = 0; i < retire->n_tasks; i++) {
        const uint32_t known = id_index_get(&account->retired, retire->tasks[i]);
        if (known == INDEX_NONE || retire->below_generations[known] < retire->below_generations[i])
            id_index_put(&account->retired, retire->tasks[i], i);
    }
}

void account_free(struct account *account)
{
    VEC_EACH(kept, &account->results)
        arena_free(&kept->arena);
    vec_free(&account->results);
    free(account->batch_receipt.data);
    id_index_free(&account->retired);
    arena_free(&account->arena);
}
