#include "base/clock.h"
#include "core/history.h"
#include "formats/document.h"
#include "host/dashboard/wallboard.h"
#include "host/session/amounts.h"
#include "host/session/roster.h"
#include "proto/envelope.h"

enum { MOST_WAITING_LISTED = 200 };

struct tenant_sums {
    size_t tasks;
    int128 cost_micro;
};

struct writer {
    const struct wallboard *board;
    const struct mirror *mirror;
    const wire_pool *pool;
    double unix_offset_ms;     /* from the clock that the board uses */
    struct id_index positions; /* of the pool's tenants */
    struct tenant_sums *sums;  /* beside them */
};

static json_t *time_document(const struct writer *writer, uint64_t time_ms)
{
    return json_real(((double)time_ms + writer->unix_offset_ms) / 1000);
}

static json_t *name_document(const struct writer *writer, member_id member)
{
    return member ? json_string(mirror_name_of(writer->mirror, member)) : json_null();
}

static json_t *quantities_document(const int64_t *milli, size_t count, json_t *row)
{
    for (size_t r = 0; r < count; r++)
        document_append(row, milli[r] % 1000 ? json_real((double)milli[r] / 1000)
                                             : json_integer(milli[r] / 1000));
    return row;
}

/* A row for each tenant that is there: its position, and then what it takes of each resource. */
static json_t *uses_document(const struct writer *writer, const wire_snapshot *snapshot)
{
    struct use {
        uint32_t tenant;
        int64_t milli[MAX_RESOURCES];
    };
    VEC(struct use) uses = {0};
    for (size_t i = 0; i < snapshot->n_residents; i++) {
        const wire_resident *resident = snapshot->residents[i];
        const uint32_t tenant = id_index_get(&writer->positions, resident->tenant);
        size_t at = 0;
        while (at < uses.count && uses.items[at].tenant != tenant)
            at++;
        if (at == uses.count)
            vec_push(&uses, (struct use){tenant});
        for (size_t r = 0; r < resident->n_demand_milli; r++)
            uses.items[at].milli[r] += resident->demand_milli[r];
    }
    json_t *rows = json_array();
    VEC_EACH(use, &uses)
        if (use->tenant != INDEX_NONE) /* one that is revoked, whose tasks are being stopped */
            document_append(rows, quantities_document(use->milli, snapshot->n_capacity_milli,
                                                      json_pack("[i]", (int)use->tenant)));
    vec_free(&uses);
    return rows;
}

static void add_shares(const struct writer *writer, const struct sighting *node)
{
    const size_t count = node->wire->n_residents;
    int64_t *weights = alloc_zeroed(2 * count, sizeof *weights), *shares = weights + count;
    for (size_t i = 0; i < count; i++)
        weights[i] = node->tasks[i].weight;
    if (count)
        shares_split(node->machine.price_micro, weights, count, shares);
    for (size_t i = 0; i < count; i++) {
        const uint32_t tenant = id_index_get(&writer->positions, node->wire->residents[i]->tenant);
        if (tenant != INDEX_NONE) {
            writer->sums[tenant].tasks++;
            writer->sums[tenant].cost_micro += shares[i];
        }
    }
    free(weights);
}

static json_t *node_document(const struct writer *writer, const struct mirrored *node)
{
    const wire_member *member = charter_member(writer->mirror->charter, node->id);
    const wire_snapshot *snapshot = node->sighting ? node->sighting->wire : WIRE(snapshot);
    json_t *entry = json_object();
    document_set(entry, "name", json_string(member->name));
    document_set(entry, "price", document_money(member->price_micro));
    document_set(entry, "state",
                 node->sighting ? json_string(node_state_name(node->sighting->machine.state))
                                : json_null());
    document_set(entry, "silent_since",
                 node->is_silent ? time_document(writer, node->silent_since_ms) : json_null());
    document_set(entry, "draining", json_boolean(member->draining));
    document_set(entry, "unwell", json_boolean(node->is_unwell));
    document_set(entry, "tasks", document_count(snapshot->n_residents));
    document_set(
        entry, "capacity",
        quantities_document(snapshot->capacity_milli, snapshot->n_capacity_milli, json_array()));
    document_set(entry, "uses", uses_document(writer, snapshot));
    return entry;
}

static json_t *nodes_document(const struct writer *writer)
{
    json_t *nodes = json_array();
    VEC_EACH(node, &writer->mirror->nodes) {
        document_append(nodes, node_document(writer, node));
        if (mirrored_counts(node))
            add_shares(writer, node->sighting);
    }
    return nodes;
}

/* After the nodes, which fill in the sums. */
static json_t *tenants_document(const struct writer *writer)
{
    json_t *tenants = json_array();
    for (size_t i = 0; i < writer->pool->n_tenants; i++) {
        const wire_tenant_news *news = writer->pool->tenants[i];
        json_t *entry = json_object();
        document_set(entry, "name", name_document(writer, news->tenant));
        document_set(entry, "silent", json_boolean(news->is_silent));
        document_set(entry, "tasks", document_count(writer->sums[i].tasks));
        document_set(entry, "waiting", document_count(news->waiting));
        document_set(entry, "cost", document_money(writer->sums[i].cost_micro));
        document_set(entry, "billed", document_money(writer->mirror->last->billed_micro[i]));
        document_append(tenants, entry);
    }
    return tenants;
}

static json_t *waiting_document(const struct writer *writer)
{
    json_t *tasks = json_array();
    for (size_t i = 0; i < writer->pool->n_tenants; i++) {
        const wire_tenant_news *news = writer->pool->tenants[i];
        for (size_t t = 0;
             t < news->n_first_waiting && json_array_size(tasks) < MOST_WAITING_LISTED; t++) {
            const wire_waiting_task *task = news->first_waiting[t];
            json_t *entry = json_object();
            document_set(entry, "task", json_string(task->name));
            document_set(entry, "tenant", name_document(writer, news->tenant));
            document_set(entry, "demand",
                         amounts_document(writer->mirror->charter->terms, task->demand_milli));
            document_set(entry, "reason",
                         task->waits_for ? json_string(refusal_text(task->waits_for))
                                         : json_null());
            document_append(tasks, entry);
        }
    }
    return tasks;
}

static json_t *moves_document(const struct writer *writer)
{
    const struct journeys *journeys = &writer->board->journeys;
    json_t *moves = json_array();
    for (uint64_t k = journeys->count; k > journeys->count - MIN(journeys->count, JOURNEYS_KEPT);
         k--) {
        const struct journey *journey = &journeys->latest[(k - 1) % JOURNEYS_KEPT];
        json_t *entry = json_object();
        document_set(entry, "number", document_count(k));
        document_set(entry, "time", time_document(writer, journey->time_ms));
        document_set(entry, "task", json_string(journey->task));
        document_set(entry, "tenant", name_document(writer, journey->tenant));
        document_set(entry, "from", name_document(writer, journey->from));
        document_set(entry, "to", name_document(writer, journey->to));
        document_append(moves, entry);
    }
    return moves;
}

static json_t *history_document(const struct writer *writer)
{
    const struct cost_history *history = &writer->board->history;
    json_t *points = json_array();
    for (size_t i = 0; i < history->count; i++) {
        const struct cost_point *point = &history->points[i];
        document_append(points, json_pack("[ooo]", time_document(writer, point->time_ms),
                                          document_money(point->cost_micro),
                                          point->bound_micro == NO_BOUND
                                              ? json_null()
                                              : document_money(point->bound_micro)));
    }
    return points;
}

static json_t *failover_document(const struct writer *writer)
{
    if (!writer->board->failover)
        return json_null();
    json_t *failover = alloc_require(json_copy(writer->board->failover));
    document_set(failover, "time", time_document(writer, writer->board->failover_ms));
    return failover;
}

static json_t *bills_document(const struct parcel *parcel)
{
    if (!parcel->month_unix_ms)
        return json_null();
    json_t *bills = json_object();
    document_set(bills, "from", document_count(parcel->month_unix_ms / 1000));
    document_set(bills, "nodes_missing", document_count(parcel->nodes_unbilled));
    return bills;
}

static void describe_terms(const struct charter *charter, json_t *document)
{
    json_t *resources = json_array();
    for (size_t r = 0; r < charter->terms->n_resources; r++)
        document_append(resources, json_string(charter->terms->resources[r]->name));
    roster_describe_pool(charter, document);
    document_set(document, "charter", document_count(charter->terms->number));
    document_set(document, "rules", json_string(charter->terms->rules));
    document_set(document, "paused", json_boolean(charter->terms->paused));
    document_set(document, "resources", resources);
}

static void describe_totals(const struct writer *writer, json_t *document)
{
    const struct wallboard *board = writer->board;
    const wire_pool *pool = writer->pool;
    document_set(document, "equilibrium",
                 json_string(equilibrium_name((enum equilibrium)pool->equilibrium)));
    document_set(document, "cost", document_money(board->totals.cost_micro));
    document_set(document, "lower_bound",
                 board->has_bound ? document_money(wallboard_bound_micro(board)) : json_null());
    document_set(document, "tasks", document_count(board->totals.tasks));
    document_set(document, "waiting", document_count(pool->waiting));
    document_set(document, "nodes_used", document_count(board->totals.nodes_used));
    document_set(document, "nodes_silent", document_count(board->totals.nodes_silent));
    document_set(document, "moves", document_count(pool->tally->moves));
    document_set(document, "migrations", document_count(pool->tally->migrations));
}

json_t *wallboard_document(const struct wallboard *board)
{
    const uint64_t now_ms = clock_now_ms();
    struct writer writer = {board, &board->mirror, board->mirror.last->pool,
                            (double)clock_unix_ms() - (double)now_ms};
    writer.sums = alloc_zeroed(writer.pool->n_tenants, sizeof *writer.sums);
    for (uint32_t i = 0; i < writer.pool->n_tenants; i++)
        id_index_put(&writer.positions, writer.pool->tenants[i]->tenant, i);

    json_t *document = document_new();
    describe_terms(board->mirror.charter, document);
    document_set(document, "time", time_document(&writer, now_ms));
    document_set(document, "updated", time_document(&writer, board->mirror.last_ms));
    describe_totals(&writer, document);
    document_set(document, "failover", failover_document(&writer));
    document_set(document, "nodes", nodes_document(&writer));
    document_set(document, "tenants", tenants_document(&writer));
    document_set(document, "bills", bills_document(board->mirror.last));
    document_set(document, "waiting_tasks", waiting_document(&writer));
    document_set(document, "latest_moves", moves_document(&writer));
    document_set(document, "history", history_document(&writer));
    id_index_free(&writer.positions);
    free(writer.sums);
    return document;
}
