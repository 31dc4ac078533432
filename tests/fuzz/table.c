#include "tests/fuzz/table.h"

#include <assert.h>
#include <stdio.h>

#include "agent/agent.h"
#include "coordinator/coordinator.h"
#include "power/power.h"
#include "proto/codec.h"
#include "proto/envelope.h"
#include "proto/spec.h"
#include "resource/node.h"

const struct charter *table_first_charter(void)
{
    static struct charter *charter;
    if (!charter) {
        struct error error;
        struct draft draft = roster_draft();
        draft_member(&draft, seat_id(SEAT_SHOP))->quota = WIRE(quota, .tasks = 8);
        const struct identity *power = seat_identity(SEAT_POWER);
        draft_add_member(&draft, WIRE__ROLE__POWER, "power", power->key, power->link_key)->address =
            "127.0.0.1:7462";
        charter = draft_sign(&draft, seat_identity(SEAT_ADMIN), &error);
    }
    return charter;
}

static void store(record_list *disk, const struct record *record)
{
    struct record *old = (struct record *)records_find(disk, record->kind, record->key);
    if (old) {
        free(old->value.data);
        vec_remove(disk, old);
    }
    if (record->value.data && record->kind != RECORD_JOURNAL)
        records_put_bytes(disk, record->kind, record->key, record->value);
}

/* Archived records are stored in the order of their keys. */
static byte_span look_up(const record_list *disk, struct lookup lookup)
{
    VEC_EACH(record, disk)
        if (record->kind == lookup.kind && record->key >= lookup.least_key)
            return record->value;
    return (byte_span){0};
}

static void check_write(struct table *table, const struct record *record)
{
    if (record->kind != RECORD_HELD || !record->value.data || !table->only_shop_meddled)
        return;
    const wire_held *held = DECODE(&table->arena, held, record->value);
    assert(!held->is_ending || held->copy->tenant != seat_id(SEAT_LAB));
}

static void post(struct table *table, enum seat from, const struct send *send)
{
    const wire_envelope *envelope = envelope_decode(&table->arena, send->payload);
    assert(envelope && envelope_body(envelope));
    if (envelope->body_case == WIRE__ENVELOPE__BODY_STATEMENT && send->to.id == seat_id(SEAT_SHOP))
        for (size_t i = 0; i < envelope->statement->n_stays; i++)
            assert(envelope->statement->stays[i]->task->tenant == seat_id(SEAT_SHOP));
    for (enum seat to = 0; to < (enum seat)PLAYER_COUNT; to++)
        if (seat_id(to) == send->to.id && to != from)
            vec_push(&table->parcels,
                     (struct parcel){from, to, bytes_copy(&table->arena, send->payload)});
}

static void step(struct table *table, enum seat seat, struct event event);

/* A service runs, and a job ends, at once. */
static void obey(struct table *table, enum seat seat, const struct workload_order *order)
{
    const wire_copy *copy = order->copy;
    if (order->kind == WORKLOAD_STOP)
        step(table, seat, (struct event){EVENT_STOPPED, .copy = copy->id});
    if (order->kind != WORKLOAD_START || !copy->spec->work)
        return;
    assert(!work_fault(copy->spec->work));
    const wire_condition *ended =
        WIRE(condition, .phase = WIRE__PHASE__ENDED, .last_end = WIRE(run_end, .exit_code = 3));
    const wire_condition *running = WIRE(condition, .phase = WIRE__PHASE__RUNNING);
    step(table, seat,
         (struct event){EVENT_CONDITION, .copy = copy->id,
                        .condition = spec_is_job(copy->spec) ? ended : running});
}

static void step(struct table *table, enum seat seat, struct event event)
{
    event.now_ms = event.unix_ms = table->now_ms;
    const struct effects *effects = role_step(table->roles[seat], &event);
    table->due_ms[seat] = table->now_ms + effects->wait_ms;
    for (size_t i = 0; effects->write && i < effects->write->count; i++) {
        check_write(table, &effects->write->items[i]);
        store(&table->disks[seat], &effects->write->items[i]);
    }
    VEC_EACH(send, &effects->sends)
        post(table, seat, send);
    VEC_EACH(note, &effects->notes)
        assert(!strpbrk(*note, "\n\r\x1b"));

    const struct lookup lookup = effects->lookup;
    VEC(struct switch_end) switched = {0};
    VEC_EACH(order, &effects->switches)
        vec_push(&switched, (struct switch_end){order->node, order->ticket});
    VEC(struct workload_order) orders = {0};
    VEC_EACH(order, &effects->workloads)
        vec_push(&orders, (struct workload_order){order->kind,
                                                  codec_copy(&table->arena, &order->copy->base)});
    VEC_EACH(order, &orders)
        obey(table, seat, order);
    vec_free(&orders);
    VEC_EACH(end, &switched)
        step(table, seat, (struct event){EVENT_SWITCHED, .switched = end});
    vec_free(&switched);
    event.found = look_up(&table->disks[seat], lookup);
    if (event.found.data)
        step(table, seat, event);
}

static struct role *role_for(enum seat seat, const struct role_setup *setup, struct error *error)
{
    if (seat == SEAT_COORDINATOR)
        return coordinator_new(setup, error);
    const char *const label = COMMANDS_LABEL;
    if (seat == SEAT_POWER) {
        const struct power_config config = power_config_default();
        return power_new(setup, &config, error);
    }
    if (seat <= SEAT_GAMMA)
        return node_new(
            setup, &(struct node_config){{100000, 100000}, &label, 1, .ledger_page_changes = 2},
            error);
    struct agent_config config = {.lost_after_ms = DEFAULT_LOST_AFTER_MS};
    solver_named("dp", &config.solver);
    return agent_new(setup, &config, error);
}

void table_restart(struct table *table, enum seat seat, bool writes_fail)
{
    const struct role_setup setup = {seat_identity(seat), &table->disks[seat],
                                     .seed = ++table->starts, .writes_fail = writes_fail,
                                     .keeps_notes = true};
    struct error error;
    role_destroy(&table->roles[seat]);
    table->roles[seat] = role_for(seat, &setup, &error);
    if (!table->roles[seat])
        fprintf(stderr, "member %d cannot restart: %s\n", seat, error.message);
    assert(table->roles[seat]);
    step(table, seat, (struct event){EVENT_TICK});
}

static void add_task(struct table *table, uint64_t id, enum seat tenant, int64_t size,
                     enum seat node)
{
    wire_spec *spec =
        WIRE(spec, .task = id, .generation = 1, .name = arena_format(&table->arena, "t%d", (int)id),
             .n_demand_milli = 2, .demand_milli = (int64_t[]){size * 1000, size * 1000},
             .failover = tenant == SEAT_SHOP ? WIRE__FAILOVER__RESTART : WIRE__FAILOVER__FENCED);
    wire_wanted *wanted = WIRE(wanted, .spec = spec);
    if (node != SEAT_STRANGER) {
        wire_copy *copy =
            copy_make(&table->arena, id, seat_id(tenant), spec, table_first_charter());
        records_put(&table->disks[node], RECORD_HELD, id, &WIRE(held, .copy = copy)->base);
        wanted->standing = WIRE__STANDING__PLACED;
        wanted->node = seat_id(node);
    }
    records_put(&table->disks[tenant], RECORD_WANTED, id, &wanted->base);
}

void table_open(struct table *table)
{
    *table = (struct table){.only_shop_meddled = true};
    add_task(table, 1, SEAT_SHOP, 55, SEAT_ALPHA);
    add_task(table, 2, SEAT_LAB, 40, SEAT_BETA);
    add_task(table, 3, SEAT_LAB, 20, SEAT_BETA);
    add_task(table, 4, SEAT_SHOP, 2, SEAT_STRANGER);
    for (enum seat seat = 0; seat < (enum seat)PLAYER_COUNT; seat++) {
        records_put_bytes(&table->disks[seat], RECORD_CHARTER, 0, table_first_charter()->bytes);
        table_restart(table, seat, false);
    }
}

void table_close(struct table *table)
{
    for (size_t seat = 0; seat < PLAYER_COUNT; seat++) {
        role_destroy(&table->roles[seat]);
        records_free(&table->disks[seat]);
    }
    vec_free(&table->parcels);
    arena_free(&table->arena);
}

static void deliver(struct table *table, struct parcel parcel)
{
    step(table, parcel.to,
         (struct event){EVENT_MESSAGE, .from = {seat_id(parcel.from), 1},
                        .payload = parcel.payload});
}

void table_inject(struct table *table, struct parcel parcel)
{
    table->only_shop_meddled &= parcel.from == SEAT_SHOP;
    deliver(table, parcel);
}

void table_wait(struct table *table, uint64_t duration_ms)
{
    table->now_ms += duration_ms;
    for (enum seat seat = 0; seat < (enum seat)PLAYER_COUNT; seat++)
        if (table->due_ms[seat] <= table->now_ms)
            step(table, seat, (struct event){EVENT_TICK});
}

void table_turn(struct table *table)
{
    if (table->next_parcel < table->parcels.count) {
        deliver(table, table->parcels.items[table->next_parcel++]);
        return;
    }
    uint64_t due_ms = UINT64_MAX;
    for (size_t seat = 0; seat < PLAYER_COUNT; seat++)
        due_ms = MIN(due_ms, table->due_ms[seat]);
    table_wait(table, MAX(due_ms, table->now_ms) - table->now_ms);
}

void table_lose_parcel(struct table *table)
{
    table->next_parcel += table->next_parcel < table->parcels.count;
}
