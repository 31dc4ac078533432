#include "proto/envelope.h"

#include <assert.h>

#include "proto/codec.h"

enum {
    NODES = 1 << WIRE__ROLE__NODE,
    TENANTS = 1 << WIRE__ROLE__TENANT,
    COORDINATORS = 1 << WIRE__ROLE__COORDINATOR,
    ADMINISTRATORS = 1 << WIRE__ROLE__ADMINISTRATOR,
    POWER = 1 << WIRE__ROLE__POWER,
    ANYONE = NODES | TENANTS | COORDINATORS | ADMINISTRATORS | POWER,
    SELF = ANYONE + 1,
};

static const struct etiquette {
    unsigned senders;
    bool expects_answer;
} etiquettes[] = {
    [WIRE__ENVELOPE__BODY_HELLO] = {ANYONE, true},
    [WIRE__ENVELOPE__BODY_ASK_NEWS] = {ANYONE, true},
    [WIRE__ENVELOPE__BODY_NEWS] = {ANYONE},
    [WIRE__ENVELOPE__BODY_PROBE] = {ANYONE, true},
    [WIRE__ENVELOPE__BODY_SNAPSHOT] = {NODES},
    [WIRE__ENVELOPE__BODY_SUBMIT] = {TENANTS, true},
    [WIRE__ENVELOPE__BODY_SUBMITTED] = {NODES},
    [WIRE__ENVELOPE__BODY_CANCEL] = {TENANTS, true},
    [WIRE__ENVELOPE__BODY_CANCELLED] = {NODES},
    [WIRE__ENVELOPE__BODY_RETIRE] = {TENANTS, true},
    [WIRE__ENVELOPE__BODY_RETIRED] = {NODES},
    [WIRE__ENVELOPE__BODY_PROPOSE] = {TENANTS | ADMINISTRATORS, true},
    [WIRE__ENVELOPE__BODY_OUTCOME] = {NODES},
    [WIRE__ENVELOPE__BODY_LOCK] = {NODES, true},
    [WIRE__ENVELOPE__BODY_LOCKED] = {NODES},
    [WIRE__ENVELOPE__BODY_ASK_DEAL] = {NODES, true},
    [WIRE__ENVELOPE__BODY_DEAL_STATUS] = {NODES},
    [WIRE__ENVELOPE__BODY_RUN_STEP] = {NODES, true},
    [WIRE__ENVELOPE__BODY_STEP_STATUS] = {NODES},
    [WIRE__ENVELOPE__BODY_RESERVE] = {NODES, true},
    [WIRE__ENVELOPE__BODY_RESERVED] = {NODES, true},
    [WIRE__ENVELOPE__BODY_COMMIT] = {NODES, true},
    [WIRE__ENVELOPE__BODY_COMMITTED] = {NODES},
    [WIRE__ENVELOPE__BODY_ABANDON] = {NODES},
    [WIRE__ENVELOPE__BODY_REPORT] = {TENANTS, true},
    [WIRE__ENVELOPE__BODY_REPORT_TAKEN] = {COORDINATORS},
    [WIRE__ENVELOPE__BODY_WANT] = {SELF, true},
    [WIRE__ENVELOPE__BODY_UNWANT] = {SELF, true},
    [WIRE__ENVELOPE__BODY_NOTED] = {SELF},
    [WIRE__ENVELOPE__BODY_ASK_TASKS] = {SELF, true},
    [WIRE__ENVELOPE__BODY_TASKS] = {SELF},
    [WIRE__ENVELOPE__BODY_ASK_POOL] = {ANYONE, true},
    [WIRE__ENVELOPE__BODY_POOL] = {COORDINATORS},
    [WIRE__ENVELOPE__BODY_ASK_COUNTERS] = {ADMINISTRATORS | SELF, true},
    [WIRE__ENVELOPE__BODY_COUNTERS] = {ANYONE},
    [WIRE__ENVELOPE__BODY_ASK_CLOCK] = {ANYONE, true},
    [WIRE__ENVELOPE__BODY_CLOCK] = {ANYONE},
    [WIRE__ENVELOPE__BODY_CLOSE] = {POWER},
    [WIRE__ENVELOPE__BODY_OPEN] = {POWER},
    [WIRE__ENVELOPE__BODY_WELCOME] = {TENANTS},
    [WIRE__ENVELOPE__BODY_WITNESS] = {POWER, true},
    [WIRE__ENVELOPE__BODY_WITNESSED] = {NODES},
    [WIRE__ENVELOPE__BODY_NEEDS] = {TENANTS, true},
    [WIRE__ENVELOPE__BODY_NEEDS_TAKEN] = {POWER},
    [WIRE__ENVELOPE__BODY_ASK_POWER] = {NODES | COORDINATORS | ADMINISTRATORS | SELF, true},
    [WIRE__ENVELOPE__BODY_POWER_STATUS] = {POWER},
    [WIRE__ENVELOPE__BODY_CLEAR] = {NODES, true},
    [WIRE__ENVELOPE__BODY_CLEARED] = {NODES},
    [WIRE__ENVELOPE__BODY_RESTARTED] = {NODES},
    [WIRE__ENVELOPE__BODY_RUMOURS] = {NODES},
    [WIRE__ENVELOPE__BODY_ASK_RUMOURS] = {NODES},
    [WIRE__ENVELOPE__BODY_ASK_ADVICE] = {TENANTS, true},
    [WIRE__ENVELOPE__BODY_ADVICE] = {NODES},
    [WIRE__ENVELOPE__BODY_BATCH] = {TENANTS, true},
    [WIRE__ENVELOPE__BODY_ADMITTED] = {NODES},
    [WIRE__ENVELOPE__BODY_RUNS] = {NODES},
    [WIRE__ENVELOPE__BODY_COLLECT] = {TENANTS},
    [WIRE__ENVELOPE__BODY_ASK_LOGS] = {TENANTS, true},
    [WIRE__ENVELOPE__BODY_LOGS] = {NODES},
    [WIRE__ENVELOPE__BODY_ASK_LEDGER] = {TENANTS | COORDINATORS | ADMINISTRATORS, true},
    [WIRE__ENVELOPE__BODY_STATEMENT] = {NODES},
    [WIRE__ENVELOPE__BODY_ASK_TURN] = {NODES, true},
    [WIRE__ENVELOPE__BODY_TURN] = {NODES},
};

static const ProtobufCFieldDescriptor *field_of(const ProtobufCMessage *body)
{
    const ProtobufCFieldDescriptor *field = wire__envelope__descriptor.fields;
    while (field->descriptor != body->descriptor) {
        field++;
        assert(field < wire__envelope__descriptor.fields + wire__envelope__descriptor.n_fields);
    }
    assert(field->id < COUNT_OF(etiquettes));
    return field;
}

static Wire__Envelope__BodyCase case_of(const ProtobufCMessage *body)
{
    return (Wire__Envelope__BodyCase)field_of(body)->id;
}

/* The members of the oneof are pointers in one union, so `hello` stands for any of them. The
 * encoder visits every field, set or not, so it is shown only the heading's and the body's. */
byte_span envelope_encode(struct arena *arena, const struct charter *charter,
                          const ProtobufCMessage *body)
{
    const ProtobufCFieldDescriptor *all = wire__envelope__descriptor.fields;
    const ProtobufCFieldDescriptor used[] = {all[0], all[1], all[2], *field_of(body)};
    ProtobufCMessageDescriptor narrowed = wire__envelope__descriptor;
    narrowed.fields = used;
    narrowed.n_fields = COUNT_OF(used);

    wire_envelope *envelope =
        WIRE(envelope, .format = WIRE_FORMAT, .charter_number = charter->terms->number,
             .charter_digest = charter->digest, .body_case = (Wire__Envelope__BodyCase)used[3].id,
             .hello = (wire_hello *)body);
    envelope->base.descriptor = &narrowed;
    return codec_encode(arena, &envelope->base);
}

const wire_envelope *envelope_decode(struct arena *arena, byte_span bytes)
{
    return DECODE(arena, envelope, bytes);
}

const ProtobufCMessage *envelope_body(const wire_envelope *envelope)
{
    if (envelope->format != WIRE_FORMAT || envelope->body_case == WIRE__ENVELOPE__BODY__NOT_SET)
        return NULL;
    return (const ProtobufCMessage *)envelope->hello;
}

bool message_is_allowed(const ProtobufCMessage *body, wire_role sender, bool is_self)
{
    return etiquettes[case_of(body)].senders & (1U << sender | (is_self ? SELF : 0));
}

bool message_expects_answer(const ProtobufCMessage *body)
{
    if (body->descriptor == &wire__hello__descriptor)
        return !((const wire_hello *)body)->is_answer;
    return etiquettes[case_of(body)].expects_answer;
}

const char *refusal_text(wire_refusal refusal)
{
    static const char *const texts[] = {
        [WIRE__REFUSAL__NONE] = "none",
        [WIRE__REFUSAL__STALE] = "the node has changed",
        [WIRE__REFUSAL__BUSY] = "the node is busy",
        [WIRE__REFUSAL__RATE] = "too many requests",
        [WIRE__REFUSAL__DISK] = "the disk cannot be written",
        [WIRE__REFUSAL__STATE] = "no node takes tasks",
        [WIRE__REFUSAL__NEEDS] = "no node has the labels it needs",
        [WIRE__REFUSAL__APART] = "its `apart` group is in the way",
        [WIRE__REFUSAL__ROOM] = "no room",
        [WIRE__REFUSAL__QUOTA] = "over the tenant's quota",
        [WIRE__REFUSAL__RETIRED] = "this generation is retired",
        [WIRE__REFUSAL__CHARTER] = "the charters differ",
        [WIRE__REFUSAL__MALFORMED] = "the request is malformed",
        [WIRE__REFUSAL__UNSAFE] = "a step breaks a rule",
        [WIRE__REFUSAL__NO_GAIN] = "the deal does not gain",
        [WIRE__REFUSAL__FORBIDDEN] = "not allowed",
        [WIRE__REFUSAL__SILENT] = "a node does not answer",
        [WIRE__REFUSAL__BROKEN] = "the deal broke off",
        [WIRE__REFUSAL__NOT_HERE] = "no such task",
        [WIRE__REFUSAL__NAME_TAKEN] = "the name is taken",
        [WIRE__REFUSAL__RESERVE] = "the deal would break the reserve",
        [WIRE__REFUSAL__DRIVER] = "no node that takes tasks has a driver that runs commands",
        [WIRE__REFUSAL__PORT] = "its port is taken on every node that suits it",
        [WIRE__REFUSAL__PAUSED] = "moves are paused",
        [WIRE__REFUSAL__TOO_SOON] = "a task may not move again yet",
    };
    const bool is_known = (size_t)refusal < COUNT_OF(texts) && texts[refusal];
    return is_known ? texts[refusal] : "a cause unknown to this version";
}

wire_refusal refusal_on_wire(struct refusal refusal)
{
    switch (refusal.kind) {
    case REFUSAL_NONE: break;
    case REFUSAL_STATE: return WIRE__REFUSAL__STATE;
    case REFUSAL_NEEDS: return WIRE__REFUSAL__NEEDS;
    case REFUSAL_APART: return WIRE__REFUSAL__APART;
    case REFUSAL_SIZE:
    case REFUSAL_ROOM: return WIRE__REFUSAL__ROOM;
    }
    return WIRE__REFUSAL__NONE;
}
