#include "coordinator/accounts.h"

#include <time.h>

#include "core/accrual.h"
#include "proto/closures.h"
#include "proto/ledger.h"

/* An answer costs its node a write, so only a young pool is asked often. */
enum { FIRST_INTERVAL_MS = 2000, LAST_INTERVAL_MS = 60000, SWEEP_MS = 500, MICRO_DECIMALS = 6 };

static uint64_t start_of_month(uint64_t unix_ms)
{
    struct tm parts;
    gmtime_r(&(time_t){(time_t)(MIN(unix_ms, LAST_UNIX_MS) / 1000)}, &parts);
    struct tm first = {.tm_year = parts.tm_year, .tm_mon = parts.tm_mon, .tm_mday = 1};
    return (uint64_t)timegm(&first) * 1000;
}

static struct node_account *find_account(const struct accounts *accounts, member_id node)
{
    const uint32_t position = id_index_get(&accounts->positions, node);
    return position == INDEX_NONE ? NULL : &accounts->nodes.items[position];
}

static struct node_account *open_account(struct accounts *accounts, member_id node)
{
    if (!find_account(accounts, node)) {
        id_index_put(&accounts->positions, node, (uint32_t)accounts->nodes.count);
        vec_push(&accounts->nodes, (struct node_account){.interval_ms = FIRST_INTERVAL_MS});
    }
    return find_account(accounts, node);
}

static struct accrued *entry_for(accrued_list *list, member_id tenant)
{
    VEC_EACH(entry, list)
        if (entry->tenant == tenant)
            return entry;
    vec_push(list, (struct accrued){tenant});
    return vec_last(list);
}

static void ask(struct accounts *accounts, struct role *role, member_id node)
{
    struct node_account *account = find_account(accounts, node);
    const uint64_t unix_ms = account->has_opening ? role->unix_ms : accounts->month_unix_ms;
    account->request = rng_next(&role->rng) | 1;
    account->due_ms = role->now_ms + role_jitter_ms(role, account->interval_ms);
    account->interval_ms = MIN(account->interval_ms * 3 / 2, LAST_INTERVAL_MS);
    SEND(role, peer_of(node), ask_ledger, .request = account->request, .from_unix_ms = unix_ms,
         .to_unix_ms = unix_ms);
}

/* A listed node is asked as soon as it is empty, since it may be switched off. */
static void visit(struct accounts *accounts, struct role *role, const struct surveyed *node)
{
    if (!node->sighting || surveyed_is_silent(node))
        return;
    struct node_account *account = open_account(accounts, node->id);
    const wire_closure *closure = closure_of(role, node->id);
    account->is_off_all_month = closure && closure->unix_ms <= accounts->month_unix_ms;
    const bool has_emptied = charter_member(role->charter, node->id)->listing &&
                             snapshot_is_empty(&node->sighting->snapshot) &&
                             account->asked_version != node->version;
    if (!closure && (has_emptied || account->due_ms <= role->now_ms)) {
        account->asked_version = node->version;
        ask(accounts, role, node->id);
    }
}

void accounts_tick(struct accounts *accounts, const struct survey *survey, struct role *role)
{
    if (!role_is_time(role, accounts->due_ms))
        return;
    if (accounts->month_unix_ms != start_of_month(role->unix_ms)) {
        accounts_free(accounts);
        accounts->month_unix_ms = start_of_month(role->unix_ms);
    }
    for (const struct surveyed *node = survey->nodes; node < survey->nodes + survey->count; node++)
        visit(accounts, role, node);
    accounts->due_ms = role->now_ms + SWEEP_MS;
    role_wake_at(role, accounts->due_ms);
}

static void add_to_sums(struct accounts *accounts, const struct node_account *account, int sign)
{
    VEC_EACH(entry, &account->tenants) {
        struct accrued *sum = entry_for(&accounts->sums, entry->tenant);
        sum->opening += sign * entry->opening;
        sum->latest += sign * entry->latest;
    }
}

static void take_balances(struct node_account *account, const wire_statement *statement,
                          const struct charter *charter)
{
    for (size_t i = 0; i < statement->n_balances; i++) {
        const wire_balance *balance = statement->balances[i];
        if (!charter_member(charter, balance->tenant))
            continue;
        struct accrued *entry = entry_for(&account->tenants, balance->tenant);
        entry->latest = accrual_of(balance->owed);
        if (!account->has_opening)
            entry->opening = entry->latest;
    }
}

void accounts_receive(struct accounts *accounts, struct role *role, const struct letter *letter)
{
    const wire_statement *statement = letter->envelope->statement;
    struct node_account *account = find_account(accounts, letter->from.id);
    if (!account || !account->request || statement->request != account->request ||
        !statement_is_valid(
            statement, WIRE(ask_ledger, .request = account->request, .to_unix_ms = LAST_UNIX_MS),
            role->charter->scales.resource_count))
        return;
    account->request = 0;
    /* Its clock is behind, or it cannot write, and last month is not yet closed. */
    if (statement->n_balances && statement->until_unix_ms < accounts->month_unix_ms)
        return;
    if (account->has_latest)
        add_to_sums(accounts, account, -1);
    take_balances(account, statement, role->charter);
    account->has_latest = account->has_opening;
    account->has_opening = true;
    if (account->has_latest)
        add_to_sums(accounts, account, 1);
    else
        ask(accounts, role, letter->from.id);
}

void accounts_free(struct accounts *accounts)
{
    VEC_EACH(account, &accounts->nodes)
        vec_free(&account->tenants);
    vec_free(&accounts->nodes);
    vec_free(&accounts->sums);
    id_index_free(&accounts->positions);
    *accounts = (struct accounts){0};
}

int128 accounts_billed_micro(const struct accounts *accounts, member_id tenant)
{
    VEC_EACH(sum, &accounts->sums)
        if (sum->tenant == tenant)
            return accrued_units(sum->latest, MICRO_DECIMALS) -
                   accrued_units(sum->opening, MICRO_DECIMALS);
    return 0;
}

size_t accounts_missing(const struct accounts *accounts, const struct survey *survey)
{
    size_t count = 0;
    for (size_t i = 0; i < survey->count; i++) {
        const struct node_account *account = find_account(accounts, survey->nodes[i].id);
        count += !account || !(account->has_latest || account->is_off_all_month) ||
                 surveyed_is_silent(&survey->nodes[i]);
    }
    return count;
}
