#include "proto/role.h"

#include <assert.h>
#include <inttypes.h>
#include <sodium.h>

#include "proto/codec.h"

enum { UNWELL_MS = 2000, LONGEST_WAIT_MS = 3600 * 1000 };

bool record_is_damaged(const struct record *record, struct error *error)
{
    return error_set(error, ERROR_INPUT, "the record of kind %d and key %" PRIu64 " is damaged",
                     (int)record->kind, record->key);
}

bool role_init(struct role *role, const struct role_kind *kind, const struct role_setup *setup,
               struct error *error)
{
    *role = (struct role){.kind = kind,
                          .identity = *setup->identity,
                          .rng = rng_from_seed(setup->seed),
                          .keeps_notes = setup->keeps_notes,
                          .start_ms = setup->writes_fail ? UNWELL_MS : 0};
    const struct record *stored = records_find(setup->saved, RECORD_CHARTER, 0);
    if (!stored && !setup->shared_charter)
        return error_set(error, ERROR_RUNTIME, "there is no charter");
    role->charter =
        stored ? charter_open(stored->value, error) : charter_share(setup->shared_charter);
    return role->charter && gossip_load(role, setup, error);
}

void role_destroy(struct role **handle)
{
    struct role *role = *handle;
    if (!role)
        return;
    role->kind->free(role);
    gossip_free(&role->gossip);
    charter_destroy(&role->charter);
    arena_free(&role->scratch);
    records_free(&role->unwritten);
    vec_free(&role->to_self);
    vec_free(&role->effects.sends);
    vec_free(&role->effects.workloads);
    vec_free(&role->effects.switches);
    vec_free(&role->effects.notes);
    sodium_memzero(&role->identity, sizeof role->identity);
    free(role);
    *handle = NULL;
}

const struct charter *role_charter(const struct role *role)
{
    return role->charter;
}

uint64_t *role_counters(struct role *role)
{
    return role->counters;
}

bool role_is_enrolled(const struct role *role)
{
    return charter_active(role->charter, role->identity.id) != NULL;
}

const char *role_name_of(const struct role *role, member_id member)
{
    const wire_member *entry = charter_member(role->charter, member);
    return entry ? entry->name : "a stranger";
}

void role_send(struct role *role, struct peer to, const ProtobufCMessage *body)
{
    if (!charter_active(role->charter, to.id))
        return;
    const byte_span payload = envelope_encode(&role->scratch, role->charter, body);
    if (to.id == role->identity.id && to.route == 0) {
        vec_push(&role->to_self, payload);
        return;
    }
    role->counters[COUNTER_MESSAGES_SENT]++;
    vec_push(&role->effects.sends, (struct send){to, payload, message_expects_answer(body)});
}

void role_save_lazily(struct role *role, enum record_kind kind, uint64_t key,
                      const ProtobufCMessage *message)
{
    assert(role->has_started);
    /* Only the last value matters, and a record that is often saved lazily must not pile up. */
    if (!role->must_write) {
        struct record *earlier = (struct record *)records_find(&role->unwritten, kind, key);
        if (earlier) {
            free(earlier->value.data);
            vec_remove(&role->unwritten, earlier);
        }
    }
    if (message)
        records_put(&role->unwritten, kind, key, message);
    else
        records_erase(&role->unwritten, kind, key);
}

void role_save(struct role *role, enum record_kind kind, uint64_t key,
               const ProtobufCMessage *message)
{
    role->must_write = true;
    role_save_lazily(role, kind, key, message);
}

void role_save_bytes(struct role *role, enum record_kind kind, uint64_t key, byte_span value)
{
    assert(role->has_started);
    role->must_write = true;
    records_put_bytes(&role->unwritten, kind, key, value);
}

void role_order(struct role *role, struct workload_order order)
{
    /* The role may drop the task before the step is over. */
    order.copy = codec_copy(&role->scratch, &order.copy->base);
    vec_push(&role->effects.workloads, order);
}

void role_look_up(struct role *role, struct lookup lookup)
{
    role->effects.lookup = lookup;
}

void role_wake_at(struct role *role, uint64_t time_ms)
{
    role->wake_ms = MIN(role->wake_ms, time_ms);
}

bool role_is_time(struct role *role, uint64_t time_ms)
{
    if (role->now_ms >= time_ms)
        return true;
    role_wake_at(role, time_ms);
    return false;
}

uint64_t role_jitter_ms(struct role *role, uint64_t delay_ms)
{
    return delay_ms - rng_below(&role->rng, delay_ms / 2 + 1);
}

void role_adopt(struct role *role, struct charter *charter)
{
    charter_destroy(&role->charter);
    role->charter = charter;
    role->effects.charter_changed = true;
    role->counters[COUNTER_CHARTERS_ADOPTED]++;
    role_save_bytes(role, RECORD_CHARTER, 0, charter->bytes);
    NOTE(role, "adopted charter %" PRIu64, charter->terms->number);
    role->kind->charter_changed(role);
}

static void send_counters(struct role *role, struct peer to)
{
    SEND(role, to, counters, .n_names = COUNTER_COUNT, .names = (char **)counter_names,
         .n_values = COUNTER_COUNT, .values = role->counters);
}

/* The counter for what is wrong with the message, or COUNTER_COUNT if nothing is. */
static enum counter open_letter(struct role *role, struct peer from, byte_span payload,
                                struct letter *letter)
{
    /* Removing a key does not close its connections, so every message is checked. */
    const wire_member *sender = charter_member(role->charter, from.id);
    if (!sender || sender->removed)
        return sender ? COUNTER_REFUSED_REMOVED : COUNTER_REFUSED_STRANGERS;
    if (payload.len > MAX_MESSAGE_BYTES)
        return COUNTER_REFUSED_OVERSIZED;
    const wire_envelope *envelope = envelope_decode(&role->scratch, payload);
    if (!envelope || envelope->format == 0)
        return COUNTER_REFUSED_MALFORMED;
    const ProtobufCMessage *body = envelope_body(envelope);
    if (!body)
        return COUNTER_REFUSED_FORMAT;
    if (!message_is_allowed(body, sender->role, from.id == role->identity.id))
        return COUNTER_REFUSED_FORBIDDEN;
    /* Parts of it are stored. Padding could make a record too large to read at the next start. */
    if (sender->role == WIRE__ROLE__TENANT)
        codec_drop_unknown_fields((ProtobufCMessage *)body);
    *letter = (struct letter){from, sender->role, envelope};
    return COUNTER_COUNT;
}

static void receive(struct role *role, struct peer from, byte_span payload)
{
    struct letter letter;
    const enum counter fault = open_letter(role, from, payload, &letter);
    if (fault != COUNTER_COUNT) {
        role->counters[fault]++;
    } else if (letter.envelope->body_case == WIRE__ENVELOPE__BODY_ASK_COUNTERS) {
        send_counters(role, from);
    } else if (letter.envelope->body_case == WIRE__ENVELOPE__BODY_ASK_CLOCK) {
        SEND(role, from, clock, .round = letter.envelope->ask_clock->round,
             .unix_ms = role->unix_ms);
    } else if (letter.envelope->body_case == WIRE__ENVELOPE__BODY_ASK_LOGS) {
        role->effects.asked_log = letter.envelope->ask_logs;
    } else if (!role->has_started) {
        if (role->kind->receive_unwell && role_is_enrolled(role))
            role->kind->receive_unwell(role, &letter);
    } else if (!gossip_receive(role, &letter) && role_is_enrolled(role) &&
               !role->kind->receive(role, &letter)) {
        role->counters[COUNTER_REFUSED_FORBIDDEN]++;
    }
}

static void tick(struct role *role)
{
    role->wake_ms = role->now_ms + LONGEST_WAIT_MS;
    if (!role->has_started) {
        if (!role_is_time(role, role->start_ms))
            return;
        role->has_started = true;
        role->kind->start(role);
        gossip_start(role);
    }
    gossip_tick(role);
    if (role_is_enrolled(role))
        role->kind->tick(role);
}

static void begin_step(struct role *role, uint64_t driver_ms)
{
    if (role->has_clock && driver_ms > role->driver_ms)
        role->now_ms += driver_ms - role->driver_ms;
    role->has_clock = true;
    role->driver_ms = driver_ms;

    if (role->must_write)
        records_clear(&role->unwritten);
    role->must_write = false;
    role->effects.sends.count = role->effects.workloads.count = role->effects.notes.count = 0;
    role->effects.switches.count = 0;
    role->effects.charter_changed = false;
    role->effects.lookup = (struct lookup){0};
    role->effects.asked_log = NULL;
    arena_reset(&role->scratch);
}

const struct effects *role_step(struct role *role, const struct event *event)
{
    begin_step(role, event->now_ms);
    role->unix_ms = event->unix_ms;
    role->found = event->found;
    switch (event->kind) {
    case EVENT_TICK: tick(role); break;
    case EVENT_MESSAGE:
        role->counters[COUNTER_MESSAGES_RECEIVED] += !event->found.data;
        receive(role, event->from, event->payload);
        break;
    case EVENT_STOPPED:
        if (role->has_started && role->kind->stopped)
            role->kind->stopped(role, event->copy);
        break;
    case EVENT_SWITCHED:
        if (role->has_started && role->kind->switched)
            role->kind->switched(role, event->switched);
        break;
    case EVENT_CONDITION:
        if (role->has_started && role->kind->condition)
            role->kind->condition(role, event->copy, event->condition);
        break;
    }
    for (size_t i = 0; i < role->to_self.count; i++)
        receive(role, peer_of(role->identity.id), role->to_self.items[i]);
    role->to_self.count = 0;
    if (role->has_started && role->kind->finish_step)
        role->kind->finish_step(role);

    role->effects.write = role->must_write ? &role->unwritten : NULL;
    role->effects.wait_ms = role->wake_ms > role->now_ms ? role->wake_ms - role->now_ms : 0;
    return &role->effects;
}
