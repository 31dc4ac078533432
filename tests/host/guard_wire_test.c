/* Real nodes, against keys that they must not hear and bytes that they must not believe. */
#include <arpa/inet.h>
#include <unistd.h>

#include "base/rng.h"
#include "host/net/curve.h"
#include "proto/codec.h"
#include "proto/envelope.h"
#include "tests/host/live.h"
#include "tests/support/seeds.h"

TestSuite(guard_wire, .init = live_open, .fini = live_close, .timeout = 90);

static void expect_unanswered(enum who from, enum who node)
{
    char byte;
    cr_assert_lt(zmq_recv(line_between(from, node), &byte, 1, ZMQ_DONTWAIT), 0);
}

/* If it were carried out, it would change alpha's tasks. */
static byte_span good_submit(void)
{
    const wire_submit *request =
        WIRE(submit, .spec = spec_of(100, "new", 1), .version = look_at(ALPHA)->version);
    return envelope_encode(&stage.arena, stage.cast.charter, &request->base);
}

Test(guard_wire, a_key_that_is_not_on_the_roster)
{
    live_start_up_to(ALPHA);
    tell_bytes(STRANGER, ALPHA, good_submit());
    expect_count(ALPHA, COUNTER_REFUSED_STRANGERS, 1);
    expect_no_harm();
    expect_unanswered(STRANGER, ALPHA);
}

Test(guard_wire, a_revoked_key_on_an_open_connection_and_its_tasks_end)
{
    live_start_up_to(ALPHA);
    cr_assert_eq(submit(LAB, ALPHA, spec_of(100, "bystander", 1)), WIRE__REFUSAL__NONE);
    cr_assert_eq(ASK(SHOP, ALPHA, WIRE(probe, .watch = true), snapshot)->n_residents, 2);
    struct draft draft = live_amend();
    draft_member(&draft, id_of(SHOP))->removed = true;
    live_publish(&draft);
    cr_assert(!copy_named(ALPHA, "web") && copy_named(ALPHA, "bystander"));
    expect_count(ALPHA, COUNTER_COPIES_RETIRED, 1);

    remember_tasks();
    tell_bytes(SHOP, ALPHA, good_submit());
    TELL(SHOP, ALPHA, probe);
    expect_count(ALPHA, COUNTER_REFUSED_REMOVED, 2);
    expect_no_harm();
    expect_unanswered(SHOP, ALPHA);
}

Test(guard_wire, a_fenced_node_on_an_open_connection)
{
    live_start_up_to(ALPHA);
    ASK(BETA, ALPHA, WIRE(probe), snapshot);
    struct draft draft = live_amend();
    draft_member(&draft, id_of(BETA))->removed = true;
    live_publish(&draft);
    TELL(BETA, ALPHA, lock, .deal = 1, .version = look_at(ALPHA)->version);
    expect_count(ALPHA, COUNTER_REFUSED_REMOVED, 1);
    expect_no_harm();
}

Test(guard_wire, a_message_cut_short_at_any_byte)
{
    live_start_up_to(ALPHA);
    const byte_span whole = good_submit();
    for (size_t length = 0; length < whole.len; length++)
        tell_bytes(SHOP, ALPHA, (byte_span){length, whole.data});
    ASK(SHOP, ALPHA, WIRE(probe), snapshot);
    /* One that ends between two fields looks like one whose body is of a later version. */
    cr_assert_eq(count_at(ALPHA, COUNTER_REFUSED_MALFORMED) +
                     count_at(ALPHA, COUNTER_REFUSED_FORMAT),
                 whole.len);
    expect_no_harm();
}

Test(guard_wire, random_bytes)
{
    live_start_up_to(ALPHA);
    const struct seeds seeds = test_seeds(500);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct rng rng = rng_from_seed(seed);
        uint8_t bytes[2000];
        for (size_t i = 0; i < sizeof bytes; i++)
            bytes[i] = (uint8_t)rng_next(&rng);
        tell_bytes(SHOP, ALPHA, (byte_span){rng_below(&rng, sizeof bytes), bytes});
    }
    ASK(SHOP, ALPHA, WIRE(probe), snapshot);
    cr_assert_eq(count_at(ALPHA, COUNTER_REFUSED_MALFORMED) +
                     count_at(ALPHA, COUNTER_REFUSED_FORMAT),
                 seeds.end - seeds.first);
    expect_no_harm();
}

Test(guard_wire, a_message_of_many_frames)
{
    live_start_up_to(ALPHA);
    const byte_span good = good_submit();
    for (int i = 0; i < 100; i++)
        cr_assert(frame_send(line_between(SHOP, ALPHA), good.data, good.len, ZMQ_SNDMORE));
    tell_bytes(SHOP, ALPHA, good);
    expect_count(ALPHA, COUNTER_REFUSED_MALFORMED, 1);
    expect_no_harm();
}

Test(guard_wire, an_oversized_message_and_one_so_large_that_it_is_not_read)
{
    live_start_up_to(ALPHA);
    const size_t huge_bytes = 3 * (size_t)MAX_MESSAGE_BYTES;
    uint8_t *bytes = arena_alloc(&stage.arena, huge_bytes, 1);
    tell_bytes(SHOP, ALPHA, (byte_span){MAX_MESSAGE_BYTES + 1, bytes});
    expect_count(ALPHA, COUNTER_REFUSED_OVERSIZED, 1);
    expect_count(ALPHA, COUNTER_CONNECTIONS_ENDED, 0);
    tell_bytes(SHOP, ALPHA, (byte_span){huge_bytes, bytes});
    expect_count(ALPHA, COUNTER_CONNECTIONS_ENDED, 1);
    expect_no_harm();
}

Test(guard_wire, a_newer_format_or_an_unknown_body)
{
    live_start_up_to(ALPHA);
    wire_envelope *envelope = DECODE(&stage.arena, envelope, good_submit());
    envelope->format = WIRE_FORMAT + 1;
    tell_bytes(SHOP, ALPHA, codec_encode(&stage.arena, &envelope->base));
    /* This format, and an empty message in field 1000. */
    tell_bytes(SHOP, ALPHA, (byte_span){5, (uint8_t[]){0x08, WIRE_FORMAT, 0xc2, 0x3e, 0}});
    expect_count(ALPHA, COUNTER_REFUSED_FORMAT, 2);
    expect_no_harm();
}

Test(guard_wire, a_peer_that_speaks_another_protocol)
{
    live_start_up_to(ALPHA);
    struct sockaddr_in address;
    socklen_t size = sizeof address;
    const int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    cr_assert(getsockname(stage.listeners.items[ALPHA], (void *)&address, &size) == 0 &&
              connect(fd, (void *)&address, size) == 0);
    static const char request[] = "GET / HTTP/1.1\r\nHost: alpha\r\n\r\n";
    cr_assert_eq(write(fd, request, sizeof request), sizeof request);
    expect_count(ALPHA, COUNTER_CONNECTIONS_ENDED, 1);
    close(fd);
    expect_no_harm();
}
