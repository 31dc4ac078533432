#include "host/loop.h"

#include <sodium.h>

#include "base/clock.h"
#include "host/held.h"
#include "host/log.h"
#include "host/member/bulletin.h"
#include "host/service_manager.h"
#include "proto/envelope.h"

/* A bound in time would shrink batches on a busy machine, just when long ones are needed. */
enum { BATCH_MESSAGES = 256 };

/* So that a role that writes as soon as it is made cannot spin on a full disk. */
enum { REST_AFTER_FAILED_WRITE_MS = 100 };

/* A node dials its neighbours and the partners of its deals. All others, and the warden, dial every
 * node. */
enum { NODE_LINKS = 32 };

struct loop {
    struct loop_setup setup;
    struct role *role;
    uint64_t tick_due_ms;
    struct held held;
};

static void carry_out(struct loop *loop, const struct effects *effects)
{
    VEC_EACH(send, &effects->sends)
        transport_send(loop->setup.transport, send, role_address_of(loop->role, send->to.id));
    VEC_EACH(order, &effects->workloads)
        workloads_order(loop->setup.workloads, order, role_charter(loop->role));
    VEC_EACH(order, &effects->switches)
        switchboard_order(loop->setup.switchboard, order, loop->role);
    VEC_EACH(note, &effects->notes)
        log_line("%s", *note);
}

static void follow_role(struct loop *loop)
{
    const struct charter *charter = role_charter(loop->role);
    const member_id id = loop->setup.identity->id;
    const wire_member *self = charter_member(charter, id);
    const bool dials_few = self && self->role == WIRE__ROLE__NODE && charter->warden != id;
    transport_follow(loop->setup.transport, charter, role_counters(loop->role));
    transport_limit_links(loop->setup.transport, dials_few ? NODE_LINKS : LINKS_TO_ALL);
}

static void send_log(struct loop *loop, struct peer tenant, const wire_ask_logs *ask)
{
    struct arena arena = {0};
    const wire_logs *logs = workloads_read_log(loop->setup.workloads, tenant.id, ask, &arena);
    const struct send send = {tenant,
                              envelope_encode(&arena, role_charter(loop->role), &logs->base)};
    transport_send(loop->setup.transport, &send, NULL);
    arena_free(&arena);
}

static void step_with_lookup(struct loop *loop, struct event event, struct lookup lookup);

static void step(struct loop *loop, struct event event)
{
    event.now_ms = clock_now_ms();
    event.unix_ms = clock_unix_ms();
    const struct effects *effects = role_step(loop->role, &event);
    loop->tick_due_ms = event.now_ms + MIN(effects->wait_ms, UINT64_MAX - event.now_ms);
    if (effects->charter_changed)
        follow_role(loop);
    if (!held_take(&loop->held, effects))
        carry_out(loop, effects);
    if (effects->asked_log && loop->setup.workloads)
        send_log(loop, event.from, effects->asked_log);
    if (effects->lookup.kind)
        step_with_lookup(loop, event, effects->lookup);
}

/* An archived record never changes. One that is not committed yet is there when the asker repeats.
 */
static void step_with_lookup(struct loop *loop, struct event event, struct lookup lookup)
{
    record_list found = {0};
    struct error error;
    if (!store_find(loop->setup.store, lookup.kind, lookup.least_key, &found, &error))
        log_line("%s", error.message);
    VEC_EACH(record, &found) {
        event.found = record->value;
        step(loop, event);
    }
    records_free(&found);
}

/* Only commands read it, so the daemon goes on without. */
static void post_bulletin(const struct loop *loop)
{
    struct error error;
    if (loop->setup.database_path &&
        !bulletin_post(loop->setup.database_path, loop->setup.store, &error))
        log_line("%s", error.message);
}

static bool make_role(struct loop *loop, bool writes_fail, struct error *error)
{
    record_list saved = {0};
    struct role_setup setup = {.identity = loop->setup.identity,
                               .saved = &saved,
                               .address = loop->setup.address,
                               .writes_fail = writes_fail,
                               .keeps_notes = true};
    randombytes_buf(&setup.seed, sizeof setup.seed);
    if (store_load(loop->setup.store, STORE_WITHOUT_JOURNAL, &saved, error))
        loop->role = loop->setup.make_role(&setup, loop->setup.context, error);
    if (loop->role && loop->setup.workloads)
        workloads_begin(loop->setup.workloads, &saved);
    records_free(&saved);
    if (!loop->role)
        return false;
    follow_role(loop);
    step(loop, (struct event){EVENT_TICK});
    return true;
}

/* The role is ahead of its disk. Only its counters are worth keeping. */
static bool remake_role(struct loop *loop, struct error *error)
{
    uint64_t counters[COUNTER_COUNT];
    memcpy(counters, role_counters(loop->role), sizeof counters);
    role_destroy(&loop->role);
    held_clear(&loop->held);
    clock_sleep_ms(REST_AFTER_FAILED_WRITE_MS);
    if (!make_role(loop, true, error))
        return false;
    for (size_t i = 0; i < COUNTER_COUNT; i++)
        role_counters(loop->role)[i] += counters[i];
    return true;
}

static bool commit(struct loop *loop, struct error *error)
{
    if (!loop->held.write.count)
        return true;
    struct error failure;
    const bool is_written = store_write(loop->setup.store, &loop->held.write, &failure);
    monitor_note_write(loop->setup.monitor, is_written);
    if (!is_written) {
        log_line("%s; taking no new work until a write succeeds", failure.message);
        return remake_role(loop, error);
    }
    carry_out(loop, &loop->held.effects);
    if (bulletin_is_outdated_by(&loop->held.write, loop->setup.identity->id))
        post_bulletin(loop);
    held_clear(&loop->held);
    return true;
}

static void hear_driver(void *loop, struct event event)
{
    step(loop, event);
}

static void run_batch(struct loop *loop)
{
    struct event event = {EVENT_MESSAGE};
    for (int i = 0; i < BATCH_MESSAGES &&
                    transport_receive(loop->setup.transport, &event.from, &event.payload);
         i++)
        step(loop, event);
    if (clock_now_ms() >= loop->tick_due_ms)
        step(loop, (struct event){EVENT_TICK});
    if (loop->setup.workloads)
        workloads_tend(loop->setup.workloads, hear_driver, loop);
    if (loop->setup.switchboard)
        switchboard_tend(loop->setup.switchboard, hear_driver, loop);
}

static uint64_t idle_ms(const struct loop *loop)
{
    const uint64_t now_ms = clock_now_ms();
    uint64_t due_ms = loop->tick_due_ms;
    if (loop->setup.workloads)
        due_ms = MIN(due_ms, workloads_due_ms(loop->setup.workloads));
    if (loop->setup.switchboard)
        due_ms = MIN(due_ms, switchboard_due_ms(loop->setup.switchboard));
    return loop->held.write.count || now_ms >= due_ms ? 0 : due_ms - now_ms;
}

bool loop_run(const struct loop_setup *setup, struct error *error)
{
    struct loop loop = {*setup};
    bool is_sound = make_role(&loop, false, error) && commit(&loop, error);
    if (is_sound) {
        post_bulletin(&loop);
        service_manager_ready();
    }
    while (is_sound && !transport_wait(setup->transport, monitor_end_turn(setup->monitor, loop.role,
                                                                          idle_ms(&loop)))) {
        monitor_begin_turn(setup->monitor);
        run_batch(&loop);
        is_sound = commit(&loop, error);
    }
    role_destroy(&loop.role);
    held_free(&loop.held);
    return is_sound;
}
