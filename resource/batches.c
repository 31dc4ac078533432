/* A submit that names a version waits for every other change to the node. A batch names a ticket
 * instead: any serial that the node has reached since it started, and since it last decided a batch
 * or took a list of retirements from that tenant. So only the tenant itself spends its tickets, and
 * of all its batches that are on their way, at most one is ever decided.
 *
 * Spent tickets need no record, as a restart spends them all. */
#include "proto/codec.h"
#include "resource/state.h"

void batches_keep_receipt(struct account *account, byte_span receipt)
{
    free(account->batch_receipt.data);
    account->batch_receipt = (byte_span){receipt.len, alloc_copy(receipt.data, receipt.len)};
}

/* The batch of that ticket is answered as before, even if its tasks have moved on. */
static void answer_spent(struct node *node, const struct account *account, wire_admitted *answer)
{
    const wire_admitted *receipt = DECODE(&node->role.scratch, admitted, account->batch_receipt);
    if (receipt->n_tasks && receipt->ticket == answer->ticket) {
        *answer = *receipt;
        node_count(node, COUNTER_BATCHES_REPEATED);
    } else {
        answer->refusal = WIRE__REFUSAL__STALE;
        node_count(node, COUNTER_REFUSED_STALE);
    }
}

/* So that it stops counting its advice, and counts what came of it. */
static void tell_adviser(struct node *node, member_id tenant, const wire_batch *batch)
{
    uint64_t *decided = arena_alloc(&node->role.scratch, batch->n_specs, sizeof *decided);
    for (size_t i = 0; i < batch->n_specs; i++)
        decided[i] = adviser_key(tenant, batch->specs[i]);
    rumours_tell_adviser(node, batch->adviser, decided, batch->n_specs);
}

static void admit_each(struct node *node, member_id tenant, const wire_batch *batch,
                       wire_admitted *answer)
{
    struct role *role = &node->role;
    bool has_placed = false;
    answer->tasks = arena_alloc(&role->scratch, batch->n_specs, sizeof *answer->tasks);
    for (size_t i = 0; i < batch->n_specs; i++) {
        const wire_spec *spec = batch->specs[i];
        const wire_submitted *verdict =
            WIRE(submitted, .task = spec->task, .generation = spec->generation,
                 .refusal = submits_admit(node, tenant, spec));
        answer->tasks[answer->n_tasks++] = arena_copy(&role->scratch, verdict, sizeof *verdict);
        has_placed |= verdict->refusal == WIRE__REFUSAL__NONE;
    }
    if (has_placed) {
        const byte_span receipt = codec_encode(&role->scratch, &answer->base);
        batches_keep_receipt(account_open(node, tenant), receipt);
        role_save_bytes(role, RECORD_BATCH_RECEIPT, tenant, receipt);
        probes_expect_more_changes(node);
    }
    tell_adviser(node, tenant, batch);
}

static void decide(struct node *node, member_id tenant, const wire_batch *batch,
                   wire_admitted *answer)
{
    struct account *account = account_open(node, tenant);
    if (batch->ticket < MAX(account->least_ticket, node->first_version) ||
        batch->ticket > node->serial) {
        answer_spent(node, account, answer);
        return;
    }
    if (!node_allows_request(node, tenant, batch->n_specs)) {
        answer->refusal = WIRE__REFUSAL__RATE;
        return;
    }
    account->least_ticket = node_next_serial(node);
    if (node->lock.leader)
        answer->refusal = WIRE__REFUSAL__BUSY;
    else
        admit_each(node, tenant, batch, answer);
}

void batches_receive(struct node *node, const struct letter *letter)
{
    const wire_batch *batch = letter->envelope->batch;
    if (batch->n_specs > MAX_BATCH_TASKS ||
        !specs_are_valid(batch->specs, batch->n_specs, node->role.charter)) {
        node_count(node, COUNTER_REFUSED_MALFORMED);
        return;
    }
    wire_admitted *answer = WIRE(admitted, .ticket = batch->n_specs ? batch->ticket : 0);
    if (!node->role.has_started)
        answer->refusal = WIRE__REFUSAL__DISK;
    else if (batch->n_specs)
        decide(node, letter->from.id, batch, answer);
    answer->next_ticket = node->role.has_started ? node->serial : 0;
    role_send(&node->role, letter->from, &answer->base);
}
