/* The ways in which a task ends for good. It is marked durably, then stopped, then erased, and
 * only then is anyone told: an acknowledgement means that the workload is dead. */
#include "base/text.h"
#include "resource/state.h"

void endings_end(struct node *node, struct holding *holding, const char *cause)
{
    if (holding->standing == HOLDING_ENDING)
        return;
    holding->standing = HOLDING_ENDING;
    holding_save(node, holding);
    holding_stop(node, holding);
    if (node->attempt.number && node->attempt.copy == holding->copy->id)
        source_abandon(node);
    node_changed(node);
    NOTE(&node->role, "ending %s of %s: %s", text_quoted(holding->copy->spec->name).text,
         role_name_of(&node->role, holding->copy->tenant), cause);
}

static struct holding *find_owned(const struct node *node, member_id tenant,
                                  const wire_cancel *cancel)
{
    VEC_EACH(holding, &node->holdings) {
        const wire_copy *copy = (*holding)->copy;
        if ((*holding)->standing != HOLDING_RESERVED && copy->tenant == tenant &&
            copy->spec->task == cancel->task && copy->spec->generation == cancel->generation)
            return *holding;
    }
    return NULL;
}

void endings_cancel(struct node *node, const struct letter *letter)
{
    const wire_cancel *cancel = letter->envelope->cancel;
    struct holding *holding = find_owned(node, letter->from.id, cancel);
    if (!holding || node->lock.leader) {
        node->role.counters[COUNTER_REFUSED_CANCELS] += !holding;
        SEND(&node->role, letter->from, cancelled, .task = cancel->task,
             .generation = cancel->generation,
             .refusal = holding ? WIRE__REFUSAL__BUSY : WIRE__REFUSAL__NOT_HERE);
        return;
    }
    node->role.counters[COUNTER_CANCELS] += holding->standing == HOLDING_OWNED;
    holding->canceller = letter->from;
    holding->adviser = cancel->adviser;
    endings_end(node, holding, "cancelled");
}

static bool is_retired(const struct account *account, uint64_t task, uint64_t generation)
{
    const uint32_t entry = account ? id_index_get(&account->retired, task) : INDEX_NONE;
    return entry != INDEX_NONE && generation < account->retire->below_generations[entry];
}

bool endings_bar(const struct node *node, member_id tenant, const wire_spec *spec)
{
    const wire_member *member = charter_member(node->role.charter, tenant);
    return (member && member->removed) ||
           is_retired(account_find(node, tenant), spec->task, spec->generation);
}

static void end_all_barred(struct node *node, const char *cause)
{
    for (size_t i = node->holdings.count; i-- > 0;) {
        struct holding *holding = node->holdings.items[i];
        if (!endings_bar(node, holding->copy->tenant, holding->copy->spec))
            continue;
        if (holding->standing == HOLDING_RESERVED) {
            target_release(node, holding, COUNTER_RESERVATIONS_RETIRED);
        } else if (holding->standing == HOLDING_OWNED) {
            node_count(node, COUNTER_COPIES_RETIRED);
            endings_end(node, holding, cause);
        }
    }
}

void endings_confirm_retirement(struct node *node, struct account *account)
{
    if (!account || !account->retire_asker.id)
        return;
    VEC_EACH(holding, &node->holdings)
        if ((*holding)->copy->tenant == account->tenant &&
            is_retired(account, (*holding)->copy->spec->task, (*holding)->copy->spec->generation))
            return;
    /* Its agent must first learn that the job has run, or it would start it again. */
    VEC_EACH(kept, &account->results) {
        if (is_retired(account, kept->result->task, kept->result->generation)) {
            runs_tell(node, account->retire_asker);
            return;
        }
    }
    SEND(&node->role, account->retire_asker, retired, .sequence = account->retire->sequence);
    account->retire_asker = (struct peer){0};
}

void endings_retire(struct node *node, const struct letter *letter)
{
    const wire_retire *retire = letter->envelope->retire;
    if (retire->n_tasks != retire->n_below_generations || retire->n_tasks > MAX_TENANT_TASKS) {
        node_count(node, COUNTER_REFUSED_MALFORMED);
        return;
    }
    struct account *account = account_open(node, letter->from.id);
    if (!account->retire || retire->sequence > account->retire->sequence) {
        if (!node_allows_request(node, letter->from.id, 1))
            return;
        account_set_retire(account, retire);
        role_save(&node->role, RECORD_RETIRE, account->tenant, &retire->base);
        end_all_barred(node, "retired");
        /* A later list may leave these out. By then, a late submit of one must be stale. */
        node_changed(node);
        account->least_ticket = node->version;
    } else if (retire->sequence < account->retire->sequence) {
        node_count(node, COUNTER_REFUSED_STALE);
    }
    account->retire_asker = letter->from;
    endings_confirm_retirement(node, account);
}

void endings_stopped(struct node *node, struct holding *holding)
{
    const wire_copy *copy = holding->copy;
    const member_id tenant = copy->tenant;
    role_save(&node->role, RECORD_HELD, copy->id, NULL);
    if (runs_has_result(node, copy))
        role_order(&node->role, (struct workload_order){WORKLOAD_FORGET, copy});
    if (copy->spec->work)
        runs_changed(node, tenant);
    SEND(&node->role, holding->canceller, cancelled, .task = copy->spec->task,
         .generation = copy->spec->generation);
    const struct task departed =
        spec_task(&node->role.scratch, copy->tenant, copy->spec, node->role.charter);
    const member_id adviser = holding->adviser;
    holding_drop(node, holding);
    node_changed(node);
    presence_note_departure(node, &departed);
    rumours_tell_adviser(node, adviser, NULL, 0);
    runs_drop_revoked(node);
    endings_confirm_retirement(node, account_find(node, tenant));
}

void endings_follow_charter(struct node *node)
{
    end_all_barred(node, "its tenant is revoked");
    runs_drop_revoked(node);
}
