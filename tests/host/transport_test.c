#include <criterion/criterion.h>
#include <netinet/in.h>
#include <stdio.h>
#include <unistd.h>

#include "base/clock.h"
#include "host/net/address.h"
#include "host/net/curve.h"
#include "host/net/patience.h"
#include "host/net/transport.h"
#include "proto/codec.h"
#include "proto/draft.h"

/* Each end is a transport in this process, and all are served in turn. */
enum { ANN, BOB, CAT, DAN, ANN_AGAIN, END_COUNT };

static struct end {
    struct identity identity;
    struct transport *transport;
    struct local_address address;
    uint64_t counters[COUNTER_COUNT];
    size_t received;
    struct peer from;
    char text[16];
} ends[END_COUNT];

static struct charter *charter;
static struct error error;

static struct charter *charter_of(size_t member_count)
{
    struct draft draft = draft_found("test", &ends[ANN].identity, rules_named("game"), 1);
    draft_add_resource(&draft, "cpu", 1000);
    for (size_t i = BOB; i < member_count; i++)
        draft_add_member(&draft, WIRE__ROLE__TENANT, (char[]){(char)('a' + i), '\0'},
                         ends[i].identity.key, ends[i].identity.link_key);
    struct charter *made = draft_sign(&draft, &ends[ANN].identity, &error);
    cr_assert(made, "%s", error.message);
    return made;
}

static void start(size_t who, size_t max_links)
{
    struct end *end = &ends[who];
    transport_destroy(&end->transport);
    end->transport = transport_new(&end->identity, max_links, &error);
    cr_assert(end->transport, "%s", error.message);
    transport_follow(end->transport, charter, end->counters);
}

static void listen_on(size_t who, int fd)
{
    cr_assert(fd != NO_SOCKET && transport_listen(ends[who].transport, fd, &error), "%s",
              error.message);
}

static void listen_anywhere(size_t who)
{
    listen_on(who, address_listen_on_loopback(&ends[who].address, &error));
}

static void set_up(void)
{
    for (size_t i = 0; i < ANN_AGAIN; i++)
        ends[i].identity = identity_generate();
    ends[ANN_AGAIN].identity = ends[ANN].identity;
    charter = charter_of(ANN_AGAIN);
    for (size_t i = 0; i < END_COUNT; i++)
        start(i, 8);
}

static void tear_down(void)
{
    for (size_t i = 0; i < END_COUNT; i++)
        transport_destroy(&ends[i].transport);
    charter_destroy(&charter);
}

TestSuite(transport, .init = set_up, .fini = tear_down, .timeout = 60);

static void serve_all(void)
{
    for (struct end *end = ends; end < ends + END_COUNT; end++) {
        if (!end->transport)
            continue;
        transport_wait(end->transport, 1);
        for (byte_span payload; transport_receive(end->transport, &end->from, &payload);) {
            snprintf(end->text, sizeof end->text, "%.*s", (int)payload.len, (char *)payload.data);
            end->received++;
        }
    }
}

static void serve_for(uint64_t duration_ms)
{
    for (const uint64_t end_ms = clock_now_ms() + duration_ms; clock_now_ms() < end_ms;)
        serve_all();
}

static void send_by(size_t from, size_t to, uint64_t route, const char *text)
{
    const struct send send = {{ends[to].identity.id, route}, {strlen(text), (uint8_t *)text}, true};
    transport_send(ends[from].transport, &send,
                   *ends[to].address.text ? ends[to].address.text : NULL);
}

/* The suite's time-out fails a test whose message never comes. */
static struct peer await(size_t who, const char *text)
{
    while (strcmp(ends[who].text, text) != 0)
        serve_all();
    return ends[who].from;
}

static struct peer deliver(size_t from, size_t to, const char *text)
{
    send_by(from, to, 0, text);
    const struct peer sender = await(to, text);
    cr_assert(sender.id == ends[from].identity.id && sender.route);
    return sender;
}

static void repeat_until_delivered(size_t from, size_t to, const char *text)
{
    while (strcmp(ends[to].text, text) != 0) {
        send_by(from, to, 0, text);
        serve_for(50);
    }
}

static void await_count(size_t who, enum counter counter)
{
    while (!ends[who].counters[counter])
        serve_all();
}

Test(transport, one_handshake_serves_both_directions)
{
    listen_anywhere(ANN);
    listen_anywhere(BOB);
    for (int i = 0; i < 3; i++) {
        deliver(ANN, BOB, (char[]){'q', (char)('0' + i), '\0'});
        deliver(BOB, ANN, (char[]){'a', (char)('0' + i), '\0'});
    }
    cr_assert_eq(transport_dials(ends[ANN].transport), 1);
    cr_assert_eq(transport_dials(ends[BOB].transport), 0);
}

Test(transport, a_route_picks_one_holder_of_a_key_and_never_another_member)
{
    listen_anywhere(BOB);
    const struct peer first = deliver(ANN, BOB, "first"),
                      second = deliver(ANN_AGAIN, BOB, "second");
    deliver(CAT, BOB, "third");
    send_by(BOB, ANN, first.route, "to first");
    send_by(BOB, ANN, second.route, "to second");
    send_by(BOB, CAT, first.route, "to third");
    await(CAT, "to third");
    await(ANN, "to first");
    await(ANN_AGAIN, "to second");
    serve_for(100);
    cr_assert(ends[ANN].received == 1 && ends[ANN_AGAIN].received == 1);
}

Test(transport, dials_once_the_connection_that_it_was_reusing_has_closed)
{
    listen_anywhere(BOB);
    const struct peer gone = deliver(ANN, BOB, "hello");
    start(ANN, 8);
    listen_anywhere(ANN);
    serve_for(300);
    send_by(BOB, ANN, gone.route, "answer");
    await(ANN, "answer");
    cr_assert_eq(transport_dials(ends[BOB].transport), 1);
}

Test(transport, denies_a_stranger_and_admits_it_once_the_charter_does)
{
    struct charter *without_cat = charter_of(CAT);
    transport_follow(ends[BOB].transport, without_cat, ends[BOB].counters);
    listen_anywhere(BOB);
    send_by(CAT, BOB, 0, "too soon");
    await_count(BOB, COUNTER_REFUSED_STRANGERS);
    serve_for(100);
    cr_assert_eq(ends[BOB].received, 0);

    transport_follow(ends[BOB].transport, charter, ends[BOB].counters);
    charter_destroy(&without_cat);
    repeat_until_delivered(CAT, BOB, "enrolled");
}

Test(transport, denies_a_revoked_key)
{
    struct draft draft = draft_amend(charter);
    draft_member(&draft, ends[CAT].identity.id)->removed = true;
    struct charter *revoking = draft_sign(&draft, &ends[ANN].identity, &error);
    transport_follow(ends[BOB].transport, revoking, ends[BOB].counters);
    listen_anywhere(BOB);
    send_by(CAT, BOB, 0, "revoked");
    await_count(BOB, COUNTER_REFUSED_STRANGERS);
    deliver(DAN, BOB, "active");
    cr_assert_eq(ends[BOB].received, 1);
    charter_destroy(&revoking);
}

Test(transport, the_local_endpoint_admits_only_its_own_key)
{
    cr_assert(transport_listen_locally(ends[ANN].transport, &error), "%s", error.message);
    ends[ANN].address = address_of_agent(ends[ANN].identity.id);
    send_by(BOB, ANN, 0, "another");
    await_count(ANN, COUNTER_REFUSED_STRANGERS);
    const struct peer command = deliver(ANN_AGAIN, ANN, "command");
    cr_assert_eq(ends[ANN].received, 1);

    send_by(ANN, ANN, command.route + 100, "for another");
    send_by(ANN, ANN, command.route, "answer");
    await(ANN_AGAIN, "answer");
    cr_assert_eq(ends[ANN_AGAIN].received, 1);
    cr_assert_eq(transport_dials(ends[ANN].transport), 0);
}

Test(transport, counts_and_drops_messages_of_many_frames_or_too_many_bytes)
{
    listen_anywhere(BOB);
    void *context = zmq_ctx_new();
    void *socket = curve_dial(context, &ends[ANN].identity, ends[BOB].identity.link_key,
                              ends[BOB].address.text, false);
    void *large = alloc_zeroed(MAX_MESSAGE_BYTES + 1, 1);
    cr_assert(frame_send(socket, "one", 3, ZMQ_SNDMORE) && frame_send(socket, "two", 3, 0) &&
              frame_send(socket, large, MAX_MESSAGE_BYTES + 1, 0) &&
              frame_send(socket, large, MAX_MESSAGE_BYTES, 0) && frame_send(socket, "last", 4, 0));
    await(BOB, "last");
    cr_assert_eq(ends[BOB].received, 2);
    cr_assert_eq(ends[BOB].counters[COUNTER_REFUSED_MALFORMED], 1);
    cr_assert_eq(ends[BOB].counters[COUNTER_REFUSED_OVERSIZED], 1);
    free(large);
    zmq_close(socket);
    zmq_ctx_term(context);
}

Test(transport, a_full_cache_closes_the_link_longest_unused)
{
    start(ANN, 2);
    for (size_t who = BOB; who <= DAN; who++)
        listen_anywhere(who);
    deliver(ANN, BOB, "1");
    deliver(ANN, CAT, "2");
    deliver(ANN, BOB, "3");
    deliver(ANN, DAN, "4");
    deliver(ANN, BOB, "5");
    cr_assert_eq(transport_dials(ends[ANN].transport), 3);
    deliver(ANN, CAT, "6");
    cr_assert_eq(transport_dials(ends[ANN].transport), 4);
}

Test(transport, follows_a_member_to_a_new_address)
{
    listen_anywhere(BOB);
    deliver(ANN, BOB, "here");
    start(BOB, 8);
    listen_anywhere(BOB);
    deliver(ANN, BOB, "there");
}

Test(transport, queues_only_so_much_for_a_peer_that_does_not_read)
{
    enum { SENT = 5000 };
    const int fd = address_listen_on_loopback(&ends[BOB].address, &error);
    for (int i = 0; i < SENT; i++)
        send_by(ANN, BOB, 0, "flood");
    listen_on(BOB, fd);
    repeat_until_delivered(ANN, BOB, "after");
    cr_assert_lt(ends[BOB].received, SENT / 10);
}

Test(transport, dials_anew_when_a_connection_stays_silent)
{
    const int fd = address_listen_on_loopback(&ends[BOB].address, &error);
    send_by(ANN, BOB, 0, "swallowed");
    int silent;
    while ((silent = accept(fd, NULL, NULL)) < 0)
        serve_all();
    listen_on(BOB, fd);
    repeat_until_delivered(ANN, BOB, "again");
    cr_assert_geq(transport_dials(ends[ANN].transport), 2);
    close(silent);
}

static void talk_at(const char *host)
{
    char *any_port = alloc_format("%s:0", host);
    const int fd = address_listen(any_port, &error);
    free(any_port);
    if (fd == NO_SOCKET)
        cr_skip_test("%s", error.message);
    struct sockaddr_in6 bound = {0}; /* the port is in the same place for IPv4 */
    getsockname(fd, (struct sockaddr *)&bound, &(socklen_t){sizeof bound});
    snprintf(ends[BOB].address.text, sizeof ends[BOB].address.text, "%s:%u", host,
             ntohs(bound.sin6_port));
    listen_on(BOB, fd);
    deliver(ANN, BOB, "hello");
}

Test(transport, works_with_a_host_name)
{
    talk_at("localhost");
}

Test(transport, works_over_ipv6)
{
    talk_at("[::1]");
}

TestSuite(patience, .timeout = 30);

static size_t redials_in(size_t peer_count, uint64_t duration_ms)
{
    struct patience *peers = alloc_zeroed(peer_count, sizeof *peers);
    struct redial_pace pace = {0};
    size_t redials = 0;
    for (uint64_t now_ms = 0; now_ms <= duration_ms; now_ms += 100) {
        for (size_t i = 0; i < peer_count; i++) {
            redials += patience_runs_out(&peers[i], &pace, SYMPTOM_SILENT, now_ms);
            patience_asked(&peers[i], now_ms);
        }
    }
    free(peers);
    return redials;
}

Test(patience, backs_off_for_one_peer_and_is_paced_over_many)
{
    cr_assert_eq(redials_in(1, 4900), 0);
    cr_assert_eq(redials_in(1, 80000), 4); /* after 5, 15, 35 and 75 s */
    cr_assert_eq(redials_in(1000, 65000), 16 + 60);
}

Test(patience, grows_while_other_peers_are_slow)
{
    struct patience slow = {0}, silent = {0};
    struct redial_pace pace = {0};
    patience_asked(&slow, 0);
    patience_asked(&silent, 0);
    patience_heard(&slow, &pace, 4000);
    cr_assert_not(patience_runs_out(&silent, &pace, SYMPTOM_SILENT, 9000));
    cr_assert(patience_runs_out(&silent, &pace, SYMPTOM_SILENT, 11000));
}
