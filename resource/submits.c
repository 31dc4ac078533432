/* A submit names one version of one node, so it applies at most once. The agent takes a refusal
 * as final and tries another node, so a refusal spends the version too: a late duplicate must not
 * succeed where the first failed. */
#include "base/text.h"
#include "resource/state.h"

/* The receipt outlives the task's stay, so the answer holds after the task has moved on. One is
 * enough, as an agent has one submit to a node in doubt at a time. */
static bool was_accepted(const struct node *node, member_id tenant, const wire_submit *submit)
{
    const struct account *account = account_find(node, tenant);
    return account && account->receipt.task == submit->spec->task &&
           account->receipt.generation == submit->spec->generation &&
           account->receipt.version == submit->version;
}

static bool holds_already(const struct node *node, member_id tenant, const wire_spec *spec)
{
    VEC_EACH(holding, &node->holdings) {
        const wire_copy *copy = (*holding)->copy;
        if (copy->tenant == tenant && copy->spec->task == spec->task &&
            copy->spec->generation == spec->generation)
            return true;
    }
    return false;
}

static wire_refusal examine(struct node *node, const wire_copy *copy)
{
    if (node->lock.leader)
        return WIRE__REFUSAL__BUSY;
    if (holds_already(node, copy->tenant, copy->spec))
        return WIRE__REFUSAL__FORBIDDEN;
    if (endings_bar(node, copy->tenant, copy->spec))
        return WIRE__REFUSAL__RETIRED;
    if (!quota_allows(node, copy->tenant, copy->spec)) {
        node_count(node, COUNTER_REFUSED_QUOTA);
        return WIRE__REFUSAL__QUOTA;
    }
    if (spec_is_job(copy->spec) && !runs_allow_job(node, copy->tenant))
        return WIRE__REFUSAL__ROOM;
    return holdings_admit(node, copy);
}

static void accept(struct node *node, const wire_copy *copy)
{
    struct role *role = &node->role;
    struct holding *holding = holding_add(node, copy);
    holding_save(node, holding);
    node_journal(node, copy,
                 WIRE(journal_entry, .stamp = node->stamp + 1, .leader = role->identity.id,
                      .kind = STEP_ARRIVE, .to = role->identity.id));
    holding_start(node, holding);
    node_count(node, COUNTER_ARRIVALS);
    NOTE(role, "accepted %s of %s", text_quoted(copy->spec->name).text,
         role_name_of(role, copy->tenant));
}

wire_refusal submits_admit(struct node *node, member_id tenant, const wire_spec *spec)
{
    struct role *role = &node->role;
    wire_copy *copy = copy_make(&role->scratch, 0, tenant, spec, role->charter);
    const wire_refusal refusal = examine(node, copy);
    if (refusal == WIRE__REFUSAL__NONE) {
        node_changed(node);
        copy->id = mix_pair(role->identity.id, node->version);
        copy->arrived_unix_ms = role->unix_ms;
        accept(node, copy);
    }
    return refusal;
}

static void keep_receipt(struct node *node, member_id tenant, const wire_submitted *receipt)
{
    struct account *account = account_open(node, tenant);
    account->receipt.task = receipt->task;
    account->receipt.generation = receipt->generation;
    account->receipt.version = receipt->version;
    role_save(&node->role, RECORD_RECEIPT, tenant, &receipt->base);
}

static wire_refusal decide(struct node *node, member_id tenant, const wire_submit *submit,
                           const wire_submitted *receipt)
{
    struct role *role = &node->role;
    if (spec_fault(submit->spec, role->charter)) {
        node_count(node, COUNTER_REFUSED_MALFORMED);
        return WIRE__REFUSAL__MALFORMED;
    }
    if (was_accepted(node, tenant, submit)) {
        node_count(node, COUNTER_SUBMITS_REPEATED);
        return WIRE__REFUSAL__NONE;
    }
    if (submit->version != node->version) {
        node_count(node, COUNTER_REFUSED_STALE);
        return WIRE__REFUSAL__STALE;
    }
    if (!node_allows_request(node, tenant, 1))
        return WIRE__REFUSAL__RATE;

    const wire_refusal refusal = submits_admit(node, tenant, submit->spec);
    if (refusal == WIRE__REFUSAL__NONE)
        keep_receipt(node, tenant, receipt);
    else
        node_changed(node);
    return refusal;
}

void submits_receive(struct node *node, const struct letter *letter)
{
    const wire_submit *submit = letter->envelope->submit;
    if (!submit->spec) {
        node_count(node, COUNTER_REFUSED_MALFORMED);
        return;
    }
    wire_submitted *answer =
        WIRE(submitted, .task = submit->spec->task, .generation = submit->spec->generation,
             .version = submit->version);
    answer->refusal = node->role.has_started ? decide(node, letter->from.id, submit, answer)
                                             : WIRE__REFUSAL__DISK;
    role_send(&node->role, letter->from, &answer->base);
}
