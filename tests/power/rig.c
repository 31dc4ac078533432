#include "tests/power/rig.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <stdio.h>

#include "agent/agent.h"
#include "proto/codec.h"
#include "proto/envelope.h"
#include "proto/spec.h"
#include "resource/node.h"

#define DEMAND(rig, condition, text)                                                               \
    do {                                                                                           \
        if (!(condition))                                                                          \
            cr_assert_fail("%s at %" PRIu64 " ms; replay with COLLOC_SEED=%" PRIu64, text,         \
                           (rig)->now_ms, (rig)->seed);                                            \
    } while (0)

enum { JOB_MS = 1000, HOOK_MS = 200, LOST_AFTER_MS = 5000 };

static bool happens(struct rig *rig, unsigned percent)
{
    return percent && rng_below(&rig->rng, 100) < percent;
}

static size_t position_of(const struct rig *rig, member_id id)
{
    size_t position = 0;
    while (position < RIG_MEMBERS && rig->members[position].identity.id != id)
        position++;
    return position;
}

/* What reaches the disks. */

static int home_of(struct rig *rig, uint64_t task, size_t *owner_count)
{
    struct arena arena = {0};
    int home = -1;
    for (int n = 0; n < RIG_NODES; n++) {
        VEC_EACH(record, &rig->members[n].disk) {
            if (record->kind != RECORD_HELD || rig->members[n].is_lost ||
                ((wire_held *)DECODE(&arena, held, record->value))->copy->spec->task != task)
                continue;
            home = n;
            ++*owner_count;
        }
    }
    arena_free(&arena);
    return home;
}

int rig_home(struct rig *rig, uint64_t task)
{
    return home_of(rig, task, &(size_t){0});
}

static void store(struct rig *rig, struct rig_member *member, const struct record *record)
{
    struct record *old = (struct record *)records_find(&member->disk, record->kind, record->key);
    if (old) {
        free(old->value.data);
        vec_remove(&member->disk, old);
    }
    if (!record->value.data || record->kind == RECORD_JOURNAL ||
        (int)record->kind >= FIRST_ARCHIVED_KIND)
        return;
    records_put_bytes(&member->disk, record->kind, record->key, record->value);
    rig->handovers += record->kind == RECORD_GIFT;
    if (record->kind == RECORD_HELD) {
        struct arena arena = {0};
        const wire_held *held = DECODE(&arena, held, record->value);
        size_t owner_count = 0;
        home_of(rig, held->copy->spec->task, &owner_count);
        arena_free(&arena);
        DEMAND(rig, owner_count == 1, "a task has two owners");
    }
}

static void check_releasable(struct rig *rig, const struct rig_member *node)
{
    struct arena arena = {0};
    bool is_closed = false;
    VEC_EACH(record, &node->disk) {
        DEMAND(rig,
               record->kind != RECORD_HELD && record->kind != RECORD_RESERVATION &&
                   record->kind != RECORD_GIFT && record->kind != RECORD_LED_DEAL &&
                   record->kind != RECORD_RESULT,
               "a node is released with something on it");
        if (record->kind == RECORD_DOOR)
            is_closed = ((wire_door *)DECODE(&arena, door, record->value))->is_closed;
    }
    arena_free(&arena);
    DEMAND(rig, is_closed, "a node is released that is not closed");
}

/* Effects. */

static void post(struct rig *rig, size_t from, const struct send *send)
{
    const size_t to = position_of(rig, send->to.id);
    if (to == RIG_MEMBERS || to == from)
        return;
    if (rig->lets_through) {
        struct arena arena = {0};
        const bool passes = rig->lets_through(from, to, envelope_decode(&arena, send->payload));
        arena_free(&arena);
        if (!passes)
            return;
    }
    for (int copies = !happens(rig, rig->loss) + happens(rig, rig->duplication); copies; copies--) {
        const uint64_t delay_ms =
            rng_below(&rig->rng, happens(rig, 20) ? rig->longest_delay_ms : 3);
        const byte_span payload = {send->payload.len,
                                   alloc_copy(send->payload.data, send->payload.len)};
        vec_push(&rig->parcels, (struct rig_parcel){rig->now_ms + 1 + delay_ms, from, to, payload});
    }
}

static void start_job(struct rig *rig, struct rig_member *node, const wire_copy *copy)
{
    VEC_EACH(job, &node->jobs) {
        if (job->copy == copy->id) {
            job->is_reported = false;
            return;
        }
    }
    DEMAND(rig, id_index_get(&rig->begun_jobs, copy->spec->task) == INDEX_NONE, "a job runs twice");
    id_index_put(&rig->begun_jobs, copy->spec->task, 0);
    vec_push(&node->jobs, (struct job_run){copy->id, rig->now_ms + JOB_MS});
}

static void begin_hook(struct rig *rig, struct rig_member *node, struct switch_order order)
{
    node->hook.order = order;
    node->hook.end_ms = rig->now_ms + 1 + rng_below(&rig->rng, HOOK_MS);
    node->hook.fails = happens(rig, rig->hook_failures);
    node->hook.is_awaited = true;
    if (order.kind == SWITCH_RELEASE) {
        node->releases++;
        check_releasable(rig, node);
        return;
    }
    node->acquires++;
    DEMAND(rig, !node->is_powered || !node->role || rig->release_does_nothing,
           "a machine is started twice");
    if (!node->is_powered && (!node->hook.fails || happens(rig, 50))) {
        node->is_powered = true;
        node->start_ms = rig->now_ms + RIG_SETUP_MS;
    }
    DEMAND(rig, !rig->config.max_machines || strlen(rig_powered(rig)) <= rig->config.max_machines,
           "the ceiling is passed");
}

static void order_hook(struct rig *rig, struct switch_order order)
{
    struct rig_member *node = &rig->members[position_of(rig, order.node)];
    if (node->hook.order.ticket == order.ticket) {
        node->hook.is_awaited = true;
        return;
    }
    DEMAND(rig, !node->hook.end_ms, "a hook is ordered while another runs");
    begin_hook(rig, node, order);
}

static void crash(struct rig *rig, size_t position)
{
    struct rig_member *member = &rig->members[position];
    role_destroy(&member->role);
    member->start_ms = rig->now_ms + 1 + rng_below(&rig->rng, 1500);
    for (size_t n = 0; position == RIG_POWER && n < RIG_NODES; n++)
        rig->members[n].hook.is_awaited = false;
}

static void step(struct rig *rig, size_t position, struct event event)
{
    struct rig_member *member = &rig->members[position];
    if (!member->role)
        return;
    event.now_ms = event.unix_ms = rig->now_ms;
    const struct effects *effects = role_step(member->role, &event);
    member->due_ms = rig->now_ms + MAX(effects->wait_ms, 1);
    for (size_t i = 0; effects->write && i < effects->write->count; i++)
        store(rig, member, &effects->write->items[i]);
    if (effects->write && happens(rig, rig->crashes)) {
        crash(rig, position);
        return;
    }
    VEC_EACH(send, &effects->sends)
        post(rig, position, send);
    VEC_EACH(order, &effects->switches)
        order_hook(rig, *order);
    VEC(uint64_t) stopped = {0};
    VEC_EACH(order, &effects->workloads) {
        if (order->kind == WORKLOAD_STOP)
            vec_push(&stopped, order->copy->id);
        else if (order->kind == WORKLOAD_START && spec_is_job(order->copy->spec))
            start_job(rig, member, order->copy);
    }
    VEC_EACH(copy, &stopped)
        step(rig, position, (struct event){EVENT_STOPPED, .copy = *copy});
    vec_free(&stopped);
}

void rig_restart(struct rig *rig, size_t position)
{
    struct rig_member *member = &rig->members[position];
    const struct role_setup setup = {&member->identity, &member->disk, .seed = rng_next(&rig->rng),
                                     .keeps_notes = true};
    struct error error;
    crash(rig, position);
    member->start_ms = 0;
    if (position < RIG_NODES) {
        const struct node_config config = {
            {INT64_C(1000) * RIG_CAPACITY}, (const char *[]){COMMANDS_LABEL}, 1};
        member->role = node_new(&setup, &config, &error);
    } else if (position == RIG_POWER) {
        member->role = power_new(&setup, &rig->config, &error);
    } else {
        struct agent_config config = {.lost_after_ms = LOST_AFTER_MS};
        solver_named("dp", &config.solver);
        member->role = agent_new(&setup, &config, &error);
    }
    DEMAND(rig, member->role, error.message);
    step(rig, position, (struct event){EVENT_TICK});
}

static void switch_off(struct rig_member *node)
{
    role_destroy(&node->role);
    node->is_powered = false;
    node->start_ms = 0;
}

void rig_lose(struct rig *rig, size_t node)
{
    switch_off(&rig->members[node]);
    rig->members[node].is_lost = true;
}

/* Time. */

static void tend_hook(struct rig *rig, struct rig_member *node)
{
    if (node->hook.end_ms && node->hook.end_ms <= rig->now_ms) {
        node->hook.end_ms = 0;
        if (node->hook.order.kind == SWITCH_RELEASE) {
            check_releasable(rig, node);
            if (!rig->release_does_nothing && (!node->hook.fails || happens(rig, 50)))
                switch_off(node);
        }
    }
    if (!node->hook.end_ms && node->hook.is_awaited) {
        node->hook.is_awaited = false;
        const struct switch_end end = {node->identity.id, node->hook.order.ticket,
                                       node->hook.fails ? "failed" : NULL};
        step(rig, RIG_POWER, (struct event){EVENT_SWITCHED, .switched = &end});
    }
}

/* Returns when it next needs to be tended. */
static uint64_t tend(struct rig *rig, size_t position)
{
    struct rig_member *member = &rig->members[position];
    if (!member->role && member->start_ms && member->start_ms <= rig->now_ms)
        rig_restart(rig, position);
    if (member->role && member->due_ms <= rig->now_ms)
        step(rig, position, (struct event){EVENT_TICK});
    tend_hook(rig, member);
    uint64_t due_ms = member->hook.end_ms ? member->hook.end_ms : UINT64_MAX;
    for (size_t i = 0; member->role && i < member->jobs.count; i++) {
        struct job_run *job = &member->jobs.items[i];
        if (job->end_ms > rig->now_ms) {
            due_ms = MIN(due_ms, job->end_ms);
        } else if (!job->is_reported) {
            job->is_reported = true;
            const wire_condition *ended =
                WIRE(condition, .phase = WIRE__PHASE__ENDED, .last_end = WIRE(run_end));
            step(rig, position,
                 (struct event){EVENT_CONDITION, .copy = job->copy, .condition = ended});
        }
    }
    return due_ms;
}

static void deliver(struct rig *rig, member_id from, size_t to, byte_span payload)
{
    step(rig, to, (struct event){EVENT_MESSAGE, .from = {from, 1}, .payload = payload});
}

void rig_run(struct rig *rig, uint64_t duration_ms)
{
    for (const uint64_t end_ms = rig->now_ms + duration_ms; rig->now_ms < end_ms;) {
        for (size_t i = 0; i < rig->parcels.count;) {
            const struct rig_parcel parcel = rig->parcels.items[i];
            if (parcel.due_ms > rig->now_ms) {
                i++;
                continue;
            }
            vec_remove(&rig->parcels, &rig->parcels.items[i]);
            deliver(rig, rig->members[parcel.from].identity.id, parcel.to, parcel.payload);
            free(parcel.payload.data);
        }
        uint64_t next_ms = end_ms;
        for (size_t m = RIG_MEMBERS; m-- > 0;) {
            const uint64_t due_ms = tend(rig, m);
            next_ms = MIN(next_ms, due_ms);
        }
        for (const struct rig_member *m = rig->members; m < rig->members + RIG_MEMBERS; m++)
            next_ms = MIN(next_ms, m->role ? m->due_ms : m->start_ms ? m->start_ms : UINT64_MAX);
        VEC_EACH(parcel, &rig->parcels)
            next_ms = MIN(next_ms, parcel->due_ms);
        rig->now_ms = MAX(next_ms, rig->now_ms + 1);
    }
}

/* Setting up. */

static void tell(struct rig *rig, member_id from, size_t to, const ProtobufCMessage *body)
{
    struct arena arena = {0};
    deliver(rig, from, to, envelope_encode(&arena, rig->charter, body));
    arena_free(&arena);
}

void rig_tell(struct rig *rig, size_t from, size_t to, const ProtobufCMessage *body)
{
    tell(rig, rig->members[from].identity.id, to, body);
}

void rig_publish(struct rig *rig, struct draft *draft)
{
    struct error error;
    struct charter *charter = draft_sign(draft, &rig->administrator, &error);
    cr_assert(charter, "%s", error.message);
    charter_destroy(&rig->charter);
    rig->charter = charter;
    for (size_t m = 0; m < RIG_MEMBERS; m++)
        tell(rig, rig->administrator.id, m, &WIRE(news, .charter = charter->bytes)->base);
}

void rig_open(struct rig *rig, uint64_t seed)
{
    *rig = (struct rig){seed, 1, .rng = rng_from_seed(seed), .config = power_config_default(),
                        .longest_delay_ms = 3};
    rig->config.hook_timeout_ms = 15000;
    rig->administrator = identity_from_seed((uint8_t[KEY_BYTES]){RIG_MEMBERS});
    struct draft draft = draft_found("rig", &rig->administrator, rules_named("game"), 1);
    draft_add_resource(&draft, "cpu", INT64_C(1000) * RIG_CAPACITY);
    wire_listing *listing =
        WIRE(listing, .setup_ms = RIG_SETUP_MS, .n_capacity_milli = 1,
             .capacity_milli = (int64_t[]){INT64_C(1000) * RIG_CAPACITY}, .n_labels = 1,
             .labels = (uint64_t[]){label_tag(COMMANDS_LABEL)}, .since_charter = 1);
    for (size_t m = 0; m < RIG_MEMBERS; m++) {
        const struct identity *identity = &rig->members[m].identity;
        rig->members[m].identity = identity_from_seed((uint8_t[KEY_BYTES]){(uint8_t)m});
        const wire_role role = m < RIG_NODES    ? WIRE__ROLE__NODE
                               : m == RIG_POWER ? WIRE__ROLE__POWER
                                                : WIRE__ROLE__TENANT;
        wire_member *member = draft_add_member(&draft, role, arena_format(&draft.arena, "m%zu", m),
                                               identity->key, identity->link_key);
        if (member_role_listens(role))
            member->address = arena_format(&draft.arena, "127.0.0.1:%zu", 7460 + m);
        if (role == WIRE__ROLE__NODE) {
            member->price_micro = (int64_t)(m ? m : 5) * 1000000;
            member->listing = m ? listing : NULL;
        }
    }
    rig_publish(rig, &draft);
}

void rig_start(struct rig *rig)
{
    for (size_t m = 0; m < RIG_MEMBERS; m++) {
        records_put_bytes(&rig->members[m].disk, RECORD_CHARTER, 0, rig->charter->bytes);
        rig->members[m].is_powered = true;
        rig_restart(rig, m);
    }
}

void rig_close(struct rig *rig)
{
    for (size_t m = 0; m < RIG_MEMBERS; m++) {
        role_destroy(&rig->members[m].role);
        records_free(&rig->members[m].disk);
        vec_free(&rig->members[m].jobs);
    }
    VEC_EACH(parcel, &rig->parcels)
        free(parcel->payload.data);
    vec_free(&rig->parcels);
    id_index_free(&rig->begun_jobs);
    charter_destroy(&rig->charter);
}

static void command(struct rig *rig, size_t agent, const ProtobufCMessage *body)
{
    while (!rig->members[agent].role)
        rig_run(rig, 100);
    rig_tell(rig, agent, agent, body);
}

uint64_t rig_submit(struct rig *rig, size_t agent, int64_t cpu, wire_spec *spec)
{
    char name[32];
    wire_spec whole = *spec;
    wire_spec *specs[] = {&whole};
    whole.task = ++rig->last_task;
    snprintf(name, sizeof name, "t%" PRIu64, whole.task);
    whole.name = name;
    whole.n_demand_milli = 1;
    whole.demand_milli = (int64_t[]){cpu * 1000};
    command(rig, agent, &WIRE(want, .request = whole.task, .n_specs = 1, .specs = specs)->base);
    DEMAND(rig, records_find(&rig->members[agent].disk, RECORD_WANTED, whole.task),
           "a submit is refused");
    return whole.task;
}

void rig_cancel(struct rig *rig, size_t agent, uint64_t task)
{
    command(rig, agent, &WIRE(unwant, .n_tasks = 1, .tasks = &task)->base);
}

size_t rig_count_unfinished(struct rig *rig)
{
    struct arena arena = {0};
    size_t count = 0;
    for (size_t a = FIRST_AGENT; a < RIG_POWER; a++)
        VEC_EACH(record, &rig->members[a].disk)
            count += record->kind == RECORD_WANTED &&
                     !((wire_wanted *)DECODE(&arena, wanted, record->value))->result;
    arena_free(&arena);
    return count;
}

const char *rig_powered(const struct rig *rig)
{
    static char text[RIG_NODES];
    size_t length = 0;
    for (size_t n = 1; n < RIG_NODES; n++)
        if (rig->members[n].is_powered)
            text[length++] = (char)('0' + n);
    text[length] = '\0';
    return text;
}
