/* A node's state from its records. Every retry is left zeroed, and so is due at once. */
#include "proto/codec.h"
#include "resource/state.h"

static bool restore_state(struct node *node, const wire_node_state *state)
{
    if (!state || state->epoch == UINT32_MAX)
        return false;
    node->serial = (uint64_t)state->epoch << 32;
    node->stamp = state->stamp;
    node->journal_length = state->journal_length;
    if (state->tally)
        node->tally =
            *WIRE(tally, .moves = state->tally->moves, .migrations = state->tally->migrations,
                  .broken_deals = state->tally->broken_deals);
    node->lock = (struct lock){
        .leader = state->lock_leader, .deal = state->lock_deal, .next_step = state->lock_next_step};
    return true;
}

static struct holding *restore_copy(struct node *node, const wire_copy *copy)
{
    const bool is_sound = copy_is_valid(copy, node->role.charter) && !holding_find(node, copy->id);
    return is_sound ? holding_add(node, copy) : NULL;
}

static bool restore_held(struct node *node, const wire_held *held)
{
    struct holding *holding = held ? restore_copy(node, held->copy) : NULL;
    if (holding && held->is_ending)
        holding->standing = HOLDING_ENDING;
    return holding;
}

static bool restore_reservation(struct node *node, uint64_t number, const wire_reservation *record)
{
    struct holding *holding = record ? restore_copy(node, record->copy) : NULL;
    if (!holding)
        return false;
    holding->standing = HOLDING_RESERVED;
    holding->reservation.source = record->source;
    holding->reservation.attempt = record->attempt;
    holding->reservation.number = number;
    return true;
}

static bool restore_gift(struct node *node, uint64_t attempt, const wire_gift *gift)
{
    if (gift)
        vec_push(&node->gifts, (struct gift){attempt, gift->reservation, gift->target});
    return gift;
}

/* It is run again from its first step; the sources know which ones are done. */
static bool restore_led_deal(struct node *node, const wire_led_deal *record)
{
    if (!record || !proposal_is_well_formed(record->proposal) || node->led.proposal)
        return false;
    node->led = (struct led_deal){.proposer = peer_of(record->proposer),
                                  .number = record->deal,
                                  .stamp = record->stamp,
                                  .is_running = true};
    node->led.proposal = codec_copy(&node->led.arena, &record->proposal->base);
    return true;
}

static bool restore_receipt(struct node *node, member_id tenant, const wire_submitted *receipt)
{
    if (!receipt)
        return false;
    struct account *account = account_open(node, tenant);
    account->receipt.task = receipt->task;
    account->receipt.generation = receipt->generation;
    account->receipt.version = receipt->version;
    return true;
}

static bool restore_batch_receipt(struct node *node, member_id tenant, byte_span receipt)
{
    batches_keep_receipt(account_open(node, tenant), receipt);
    return DECODE(&node->role.scratch, admitted, receipt);
}

static bool restore_retire(struct node *node, member_id tenant, const wire_retire *retire)
{
    if (!retire || retire->n_tasks != retire->n_below_generations)
        return false;
    account_set_retire(account_open(node, tenant), retire);
    return true;
}

static bool restore_result(struct node *node, const wire_result *result)
{
    if (result)
        runs_keep_result(node, result);
    return result;
}

static bool restore_record(struct node *node, const struct record *record)
{
    struct arena *scratch = &node->role.scratch;
    const uint64_t key = record->key;
    const byte_span value = record->value;
    switch (record->kind) {
    case RECORD_NODE_STATE: return restore_state(node, DECODE(scratch, node_state, value));
    case RECORD_HELD: return restore_held(node, DECODE(scratch, held, value));
    case RECORD_RESERVATION:
        return restore_reservation(node, key, DECODE(scratch, reservation, value));
    case RECORD_GIFT: return restore_gift(node, key, DECODE(scratch, gift, value));
    case RECORD_LED_DEAL: return restore_led_deal(node, DECODE(scratch, led_deal, value));
    case RECORD_RECEIPT: return restore_receipt(node, key, DECODE(scratch, submitted, value));
    case RECORD_BATCH_RECEIPT: return restore_batch_receipt(node, key, value);
    case RECORD_RETIRE: return restore_retire(node, key, DECODE(scratch, retire, value));
    case RECORD_RESULT: return restore_result(node, DECODE(scratch, result, value));
    case RECORD_DOOR:
    case RECORD_WELCOME: return door_restore(node, record);
    case RECORD_CLOSURE_END:
    case RECORD_CHARTER:
    case RECORD_ADVERT:
    case RECORD_LEDGER: /* node_ledger_restore reads these */
    case RECORD_LEDGER_PAGE:
    case RECORD_JOURNAL: return true;
    case RECORD_CUSTODY:
    case RECORD_AGENT_STATE:
    case RECORD_WANTED: break;
    }
    return false;
}

bool node_restore(struct node *node, const record_list *saved, struct error *error)
{
    VEC_EACH(record, saved) {
        if (!restore_record(node, record))
            return record_is_damaged(record, error);
        arena_reset(&node->role.scratch);
    }
    return node_ledger_restore(node, saved, error);
}
