/* What tenants hear of their workloads.
 *
 * A job's result is passed on like a baton. The driver keeps it until this node has stored it, and
 * this node keeps it until the tenant's agent has. So a crash at any moment leaves it with one. */
#include "proto/codec.h"
#include "resource/state.h"

enum {
    TELL_EVERY_MS = 10,
    MAX_RESULTS_TOLD = 1024,
    MAX_UNCOLLECTED = MAX_NODE_TASKS, /* for a tenant; then it gets no more jobs here */
};

void runs_changed(struct node *node, member_id tenant)
{
    account_open(node, tenant)->has_run_news = node->has_run_news = true;
}

void runs_keep_result(struct node *node, const wire_result *result)
{
    struct account *account = account_open(node, result->tenant);
    struct kept_result kept = {0};
    kept.result = codec_copy(&kept.arena, &result->base);
    vec_push(&account->results, kept);
}

static struct kept_result *find_result(const struct account *account, uint64_t copy)
{
    if (account)
        VEC_EACH(kept, &account->results)
            if (kept->result->copy == copy)
                return kept;
    return NULL;
}

bool runs_has_result(const struct node *node, const wire_copy *copy)
{
    return find_result(account_find(node, copy->tenant), copy->id);
}

bool runs_allow_job(const struct node *node, member_id tenant)
{
    const struct account *account = account_find(node, tenant);
    return !account || account->results.count < MAX_UNCOLLECTED;
}

/* If a crash brings it back, it is collected again. */
static void drop_result(struct node *node, struct account *account, struct kept_result *kept)
{
    role_save_lazily(&node->role, RECORD_RESULT, kept->result->copy, NULL);
    arena_free(&kept->arena);
    vec_remove(&account->results, kept);
}

static void finish_job(struct node *node, struct holding *holding, const wire_condition *now)
{
    const wire_copy *copy = holding->copy;
    if (!runs_has_result(node, copy)) {
        const wire_result *result =
            WIRE(result, .copy = copy->id, .tenant = copy->tenant, .task = copy->spec->task,
                 .generation = copy->spec->generation, .end = now->last_end,
                 .ended_unix_ms = now->since_unix_ms);
        runs_keep_result(node, result);
        role_save(&node->role, RECORD_RESULT, copy->id, &result->base);
    }
    endings_end(node, holding, "it has run");
}

static uint64_t steady_at_ms(const struct holding *holding)
{
    return holding->run.since_ms + holding->copy->spec->settle_ms;
}

static void check_steady(struct node *node, struct holding *holding)
{
    struct run *run = &holding->run;
    if (!run->condition || run->condition->phase != WIRE__PHASE__RUNNING || run->is_steady ||
        !role_is_time(&node->role, steady_at_ms(holding)))
        return;
    run->is_steady = true;
    run->restarts_when_steady = run->condition->restarts;
    runs_changed(node, holding->copy->tenant);
}

void runs_reset(struct node *node, struct holding *holding)
{
    arena_free(&holding->run.arena);
    holding->run = (struct run){0};
    if (holding->copy->spec->work)
        runs_changed(node, holding->copy->tenant);
}

void runs_hear_condition(struct node *node, uint64_t copy, const wire_condition *now)
{
    struct holding *holding = holding_find(node, copy);
    if (!holding || holding->standing == HOLDING_RESERVED || !holding->copy->spec->work)
        return;
    struct run *run = &holding->run;
    const wire_condition *before = run->condition;
    if (!before || before->phase != now->phase || before->restarts != now->restarts) {
        run->since_ms = node->role.now_ms;
        run->is_steady = false;
    }
    /* One that is adopted while it runs may have had its restarts over months. */
    if (!before && now->phase == WIRE__PHASE__RUNNING)
        run->restarts_when_steady = now->restarts;
    arena_free(&run->arena);
    run->condition = codec_copy(&run->arena, &now->base);
    runs_changed(node, holding->copy->tenant);
    check_steady(node, holding);
    if (now->phase == WIRE__PHASE__ENDED && spec_is_job(holding->copy->spec))
        finish_job(node, holding, now);
}

void runs_tick(struct node *node)
{
    VEC_EACH(holding, &node->holdings)
        check_steady(node, *holding);
}

static wire_run *describe(struct node *node, const struct holding *holding)
{
    const struct run *run = &holding->run;
    const uint32_t restarts = run->condition ? run->condition->restarts : 0;
    const wire_run *wire =
        WIRE(run, .task = holding->copy->spec->task, .generation = holding->copy->spec->generation,
             .condition = run->condition, .is_steady = run->is_steady,
             .failures = restarts - MIN(run->restarts_when_steady, restarts),
             .is_stopping = holding->is_stopping);
    return arena_copy(&node->role.scratch, wire, sizeof *wire);
}

/* A result is told once its job has left, so that the tenant finds the room free. */
static wire_runs list_runs(struct node *node, const struct account *account)
{
    struct arena *scratch = &node->role.scratch;
    const size_t result_count = MIN(account->results.count, MAX_RESULTS_TOLD);
    wire_runs list = *WIRE(runs, .runs = arena_alloc(scratch, node->holdings.count, sizeof(void *)),
                           .results = arena_alloc(scratch, result_count, sizeof(void *)));
    VEC_EACH(slot, &node->holdings) {
        const struct holding *holding = *slot;
        if (holding->copy->tenant == account->tenant && holding->copy->spec->work &&
            holding->standing != HOLDING_RESERVED)
            list.runs[list.n_runs++] = describe(node, holding);
    }
    for (size_t i = 0; i < result_count; i++)
        if (!holding_find(node, account->results.items[i].result->copy))
            list.results[list.n_results++] = account->results.items[i].result;
    return list;
}

void runs_tell(struct node *node, struct peer tenant)
{
    const struct account *account = account_find(node, tenant.id);
    if (!account || !node->role.has_started)
        return;
    wire_runs list = list_runs(node, account);
    if (!list.n_runs && !list.n_results && !account->has_run_news)
        return;
    list.serial = node_next_serial(node);
    role_send(&node->role, tenant, &list.base);
}

void runs_tell_watchers(struct node *node)
{
    if (!node->has_run_news || !role_is_time(&node->role, node->tell_runs_ms))
        return;
    VEC_EACH(watcher, &node->watchers) {
        const struct account *account = account_find(node, watcher->peer.id);
        if (account && account->has_run_news && watcher->expires_ms > node->role.now_ms)
            runs_tell(node, watcher->peer);
    }
    VEC_EACH(account, &node->accounts)
        account->has_run_news = false;
    node->has_run_news = false;
    node->tell_runs_ms = node->role.now_ms + TELL_EVERY_MS;
}

void runs_collect(struct node *node, const struct letter *letter)
{
    const wire_collect *collect = letter->envelope->collect;
    struct account *account = account_find(node, letter->from.id);
    if (collect->n_copies > MAX_RESULTS_TOLD) {
        node_count(node, COUNTER_REFUSED_MALFORMED);
        return;
    }
    for (size_t i = 0; i < collect->n_copies; i++) {
        struct kept_result *kept = find_result(account, collect->copies[i]);
        if (!kept || holding_find(node, collect->copies[i]))
            continue;
        drop_result(node, account, kept);
        runs_changed(node, account->tenant);
    }
    endings_confirm_retirement(node, account);
}

void runs_drop_revoked(struct node *node)
{
    VEC_EACH(account, &node->accounts) {
        const wire_member *tenant = charter_member(node->role.charter, account->tenant);
        while (tenant && tenant->removed && account->results.count)
            drop_result(node, account, vec_last(&account->results));
    }
}
