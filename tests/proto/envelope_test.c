#include <criterion/criterion.h>

#include "proto/codec.h"
#include "proto/envelope.h"
#include "tests/support/roster.h"

static struct arena arena;

static void tear_down(void)
{
    arena_free(&arena);
}

TestSuite(envelope, .fini = tear_down, .timeout = 30);

/* An empty one; NULL for a field of the envelope that is not a body. */
static const ProtobufCMessage *body_at(size_t position)
{
    const ProtobufCFieldDescriptor *field = &wire__envelope__descriptor.fields[position];
    return field->flags & PROTOBUF_C_FIELD_FLAG_ONEOF
               ? codec_decode(&arena, field->descriptor, (byte_span){0})
               : NULL;
}

Test(envelope, every_body_travels_and_has_someone_who_may_send_it)
{
    struct charter *charter = roster_charter();
    for (size_t i = 0; i < wire__envelope__descriptor.n_fields; i++) {
        const ProtobufCMessage *body = body_at(i);
        if (!body)
            continue;
        const wire_envelope *envelope =
            envelope_decode(&arena, envelope_encode(&arena, charter, body));
        cr_assert_eq(envelope->body_case, wire__envelope__descriptor.fields[i].id);
        cr_assert_eq(envelope_body(envelope)->descriptor, body->descriptor);
        cr_assert(envelope->charter_number == 1 && envelope->charter_digest == charter->digest);
        bool has_sender = false;
        for (wire_role role = 0; member_role_name(role); role++)
            has_sender |= message_is_allowed(body, role, true);
        cr_assert(has_sender, "%s has no etiquette", body->descriptor->short_name);
    }
    charter_destroy(&charter);
}

static const char *allowed_from(wire_role role)
{
    const char *names = "";
    for (size_t i = 0; i < wire__envelope__descriptor.n_fields; i++)
        if (body_at(i) && message_is_allowed(body_at(i), role, false))
            names = arena_format(&arena, "%s %s", names, body_at(i)->descriptor->short_name);
    return names;
}

Test(envelope, tenants_and_coordinators_may_send_these_and_no_more)
{
    cr_assert_str_eq(allowed_from(WIRE__ROLE__TENANT),
                     " Hello AskNews News Probe Submit Cancel Retire Propose Report AskPool"
                     " Counters AskAdvice Batch Collect AskLogs AskLedger AskClock Clock"
                     " Welcome Needs");
    cr_assert_str_eq(
        allowed_from(WIRE__ROLE__COORDINATOR),
        " Hello AskNews News Probe ReportTaken AskPool Pool Counters AskLedger AskClock Clock"
        " AskPower");
}

Test(envelope, only_its_own_key_commands_an_agent)
{
    for (wire_role role = 0; member_role_name(role); role++) {
        cr_assert_not(message_is_allowed(&WIRE(want)->base, role, false));
        cr_assert_not(message_is_allowed(&WIRE(unwant)->base, role, false));
        cr_assert_not(message_is_allowed(&WIRE(ask_tasks)->base, role, false));
    }
    cr_assert(message_is_allowed(&WIRE(want)->base, WIRE__ROLE__TENANT, true));
}

Test(envelope, has_no_body_if_it_is_empty_or_of_another_format)
{
    cr_assert_null(envelope_body(WIRE(envelope, .format = WIRE_FORMAT)));
    cr_assert_null(envelope_body(WIRE(envelope, .format = WIRE_FORMAT + 1, .hello = WIRE(hello),
                                      .body_case = WIRE__ENVELOPE__BODY_HELLO)));
}

Test(envelope, an_answering_hello_expects_none)
{
    cr_assert(message_expects_answer(&WIRE(hello)->base));
    cr_assert_not(message_expects_answer(&WIRE(hello, .is_answer = true)->base));
}

Test(envelope, every_refusal_has_words_of_its_own)
{
    const char *unknown = refusal_text((wire_refusal)-1);
    for (size_t i = 0; i < wire__refusal__descriptor.n_values; i++) {
        const char *text = refusal_text(wire__refusal__descriptor.values[i].value);
        cr_assert(text && text != unknown, "%s", wire__refusal__descriptor.values[i].name);
    }
}
