/* init, invite and join, with no daemon running. */
#include <criterion/criterion.h>
#include <string.h>
#include <unistd.h>

#include "base/alloc.h"
#include "host/session/token.h"
#include "proto/codec.h"
#include "proto/keys.h"
#include "tests/support/live_pool.h"

TestSuite(enrolment, .timeout = 60, .init = live_enter, .fini = live_leave);

#define BRIEFLY "--timeout", "0.05"

static const char *reply_to(const char *invitation, const char *folder)
{
    return colloc_ok("join", invitation, "--dir", folder, "--listen", live_address());
}

static const char *wrapped(const char *token, const char *between)
{
    enum { WIDTH = 13 }; /* so that even the prefix is broken */
    const char *text = "";
    for (size_t at = 0; at < strlen(token); at += WIDTH)
        text = live_text("%s%s%.*s", text, between, WIDTH, token + at);
    return text;
}

Test(enrolment, nothing_is_overwritten)
{
    const char *key = scratch_read("admin/admin.key");
    expect_exit(colloc("init", "x", "--dir", "admin", "--resources", "cpu=1"), 2, "there already");
    cr_assert_str_eq(scratch_read("admin/admin.key"), key);
    const char *invitation = colloc_ok("invite", "--node", "n1");
    const char *reply = reply_to(invitation, "n1");
    expect_exit(colloc("join", invitation, "--dir", "n1"), 2, "there already");
    cr_assert_str_eq(scratch_read("n1/node.reply"), reply);
}

Test(enrolment, a_token_survives_its_journey)
{
    const char *invitation = colloc_ok("invite", "--node", "n1");
    static const char *const breaks[] = {"\n", "\r\n", "  \t", "\n> ", "\xc2\xa0", "\xe2\x80\x8b"};
    for (size_t i = 0; i < COUNT_OF(breaks); i++) {
        reply_to(wrapped(invitation, breaks[i]), live_text("text-%zu", i));
        scratch_write("colloc-invitation.txt", live_text("\xef\xbb\xbfHere it is: \"%s\"\nRegards",
                                                         wrapped(invitation, breaks[i])));
        reply_to("colloc-invitation.txt", live_text("file-%zu", i));
    }
    const int cut = 50 + (int)strspn(invitation + 50, "-"); /* or the rest is an option */
    colloc_ok("join", live_text("%.*s", cut, invitation), invitation + cut, "--dir", "words",
              "--listen", live_address());
    cr_assert(freopen("words/node.reply", "r", stdin));
    colloc_ok("invite", "--accept", "-", BRIEFLY);
}

Test(enrolment, a_token_that_is_wrong_is_named)
{
    const char *invitation = colloc_ok("invite", "--node", "n1");
    expect_exit(colloc("join", live_text("%.200s", invitation), "--dir", "n1"), 2, "cut short");
    expect_exit(colloc("join", "colloc-invitation-2:AAAA", "--dir", "n1"), 2, "upgrade colloc");
    expect_exit(colloc("join", "admin/admin.ini", "--dir", "n1"), 2, "is not an invitation");
    expect_exit(colloc("invite", "--accept", invitation), 2, "give it to `colloc join`");
    expect_exit(
        colloc("join", colloc_ok("invite", "--node", "n", "--valid-for", "1ms"), "--dir", "n1"), 1,
        "expired");
    cr_assert_not(scratch_exists("n1"));
    colloc_ok("init", "lab", "--dir", "other", "--resources", "cpu=1");
    expect_exit(
        colloc("invite", "--config", "other/admin.ini", "--accept", reply_to(invitation, "n1")), 2,
        "another pool");
}

Test(enrolment, an_invitation_is_good_for_one_key)
{
    const char *invitation = colloc_ok("invite", "--node", "n1", "--price", "0.5");
    const char *first = reply_to(invitation, "first"), *second = reply_to(invitation, "second");
    const json_t *member =
        json_object_get(colloc_json("invite", "--accept", first, BRIEFLY), "member");
    cr_assert_eq(number_at(member, "price"), 0.5);
    expect_exit(colloc("invite", "--accept", first, BRIEFLY), 1, "accepted already");
    expect_exit(colloc("invite", "--node", "n1", BRIEFLY), 1, "is taken");
    colloc_ok("fence", "n1", BRIEFLY);
    expect_exit(colloc("invite", "--accept", second), 1, "has been used");
}

Test(enrolment, a_reply_cannot_change_the_offer_or_claim_another_key)
{
    struct arena arena = {0};
    struct error error;
    const struct identity self = identity_generate();
    wire_signed *sealed =
        token_read(&arena, TOKEN_REPLY, live_join("admin/admin.ini", "node", "n1", "5"), &error);
    wire_reply *reply = DECODE(&arena, reply, sealed->body);
    sealed->signer.data = (uint8_t *)self.key;
    expect_exit(colloc("invite", "--accept", token_text(&arena, TOKEN_REPLY, &sealed->base)), 2,
                "signature does not hold");

    wire_offer *offer = DECODE(&arena, offer, reply->offer->body);
    offer->role = WIRE__ROLE__ADMINISTRATOR;
    reply->offer = signed_make(&arena, &self, &offer->base);
    sealed = signed_make(&arena, &self, &reply->base);
    expect_exit(colloc("invite", "--accept", token_text(&arena, TOKEN_REPLY, &sealed->base)), 1,
                "present administrators");
    arena_free(&arena);
}

Test(enrolment, a_node_offers_what_the_machine_has_unless_told)
{
    const char *invitation = colloc_ok("invite", "--node", "n1");
    const json_t *joined =
        colloc_json("join", invitation, "--dir", "n1", "--listen", live_address(), "--capacity",
                    "CPU = 2.5", "--labels", "ssd, zone=a");
    const json_t *capacity = json_object_get(joined, "capacity");
    cr_assert_eq(number_at(capacity, "cpu"), 2.5);
    cr_assert_float_eq(number_at(capacity, "memory"),
                       (double)sysconf(_SC_PHYS_PAGES) * (double)sysconf(_SC_PAGESIZE), 1 << 20);
    cr_assert(strstr(scratch_read("n1/node.ini"), "labels = zone=a\n"));

    colloc_ok("init", "ml", "--dir", "ml", "--resources", "gpu=8");
    expect_exit(colloc("join", colloc_ok("invite", "--config", "ml/admin.ini", "--node", "g"),
                       "--dir", "g"),
                2, "if only gpu=0");
}

Test(enrolment, a_node_sets_some_aside_and_may_run_commands)
{
    const char *invitation = colloc_ok("invite", "--node", "n1");
    expect_exit(colloc("join", invitation, "--dir", "n1", "--reserve", "cpu=100000"), 2,
                "leaves nothing");
    expect_exit(colloc("join", invitation, "--dir", "n1", "--driver", "hook"), 2, "INI file");
    const json_t *joined = colloc_json("join", invitation, "--dir", "n1", "--capacity", "cpu=4",
                                       "--reserve", "cpu=250m,memory=64Mi", "--driver", "exec");
    const json_t *capacity = json_object_get(joined, "capacity");
    const long mebibytes = sysconf(_SC_PHYS_PAGES) / ((1 << 20) / sysconf(_SC_PAGESIZE));
    cr_assert_eq(number_at(capacity, "cpu"), 3.75);
    cr_assert_eq(number_at(capacity, "memory"), (double)(mebibytes - 64) * (1 << 20));
    cr_assert(strstr(scratch_read("n1/node.ini"), "driver = exec\n"));
}

Test(enrolment, a_mistake_says_what_would_be_right)
{
    scratch_write("i", colloc_ok("invite", "--node", "n1"));
    static const struct {
        const char *arguments[8], *message;
    } mistakes[] = {
        {{"init", "p", "--dir", "d", "--resources", "cpu"}, "is not NAME=AMOUNT"},
        {{"init", "p", "--dir", "d", "--resources", "cpu=0"}, "above zero"},
        {{"init", "p", "--dir", "d", "--resources", "cpu=1,CPU=2"}, "given twice"},
        {{"init", "p", "--dir", "d", "--resources", "memory=4 gigs"}, "unknown unit"},
        {{"init", "\x1b[2J", "--dir", "d", "--resources", "cpu=1"}, "is not a name"},
        {{"init", "p", "--dir", "i/d", "--resources", "cpu=1"}, "--dir: i/d: cannot make"},
        {{"invite"}, "give one of --node"},
        {{"invite", "--node", "a", "--quota", "tasks=1"}, "needs --tenant"},
        {{"invite", "--node", "a", "--price", "-1"}, "--price: \"-1\""},
        {{"join", "i", "--dir", "d", "--listen", "7460"}, "is not an address"},
        {{"join", "i", "--dir", "d", "--advertise", "0.0.0.0:7460"}, "cannot be dialled"},
        {{"join", "i", "--dir", "d", "--capacity", "ram=1"}, "it has cpu, memory"},
        {{"charter", "--price", "2"}, "say whose"},
        {{"charter", "--node", "n9", "--price", "2"}, "has no node \"n9\""},
        {{"charter", "--mend", "--publish"}, "go alone"},
        {{"revoke", "nobody"}, "has no member \"nobody\""},
        {{"submit", "--name", "a"}, "a demand such as --cpu 2"},
        {{"cancel"}, "is required"},
    };
    for (size_t i = 0; i < COUNT_OF(mistakes); i++)
        expect_exit(program_wait(program_start(mistakes[i].arguments)), 2, mistakes[i].message);
    cr_assert_not(scratch_exists("d"));
    expect_exit(colloc("invite", "--tenant", "web"), 1, "accept a node first");
}

Test(enrolment, the_next_command_can_be_pasted)
{
    cr_assert(strstr(colloc_ok("init", "other", "--dir", "my pool", "--resources", "cpu=8"),
                     "--config 'my pool/admin.ini' "));
    const char *invitation = colloc_ok("invite", "--node", "n1", BRIEFLY);
    expect_exit(colloc("join", invitation, "--dir", "my node", "--listen", live_address()), 0,
                "colloc node --config 'my node/node.ini'\n");
}
