/* Several administrators, and several commands of one. */
#include <criterion/criterion.h>
#include <signal.h>
#include <string.h>

#include "tests/support/live_pool.h"

#define BRIEFLY "--timeout", "0.3"
#define AS_BOB "--config", "bob/admin.ini"

static void enter(void)
{
    live_enter();
    live_add("node", "n1", NULL);
    live_add("node", "n2", NULL);
    live_add("administrator", "bob", NULL);
}

TestSuite(charter, .timeout = 120, .init = enter, .fini = live_leave);

static json_t *member(const char *name)
{
    return live_named(colloc_json("charter"), "members", name);
}

Test(charter, each_administrator_builds_on_the_other_s_charter)
{
    colloc_ok("charter", AS_BOB, "--node", "n1", "--price", "0.25", "--scales", "cpu=64");
    colloc_ok("charter", "--node", "n2", "--price", "3", "--requests-per-second", "7");
    expect_exit(colloc("charter", "--node", "n2", "--price", "3"), 0, "says so already");
    const json_t *charter = colloc_json("charter", AS_BOB);
    cr_assert_eq(number_at(charter, "charter"), 6);
    cr_assert_eq(number_at(charter, "requests_per_second"), 7);
    cr_assert_eq(number_at(json_object_get(charter, "scales"), "cpu"), 64);
    cr_assert_eq(number_at(live_named(charter, "members", "n1"), "price"), 0.25);

    const char *reply = live_join("admin/admin.ini", "tenant", "late", NULL);
    expect_exit(colloc("revoke", "bob", AS_BOB), 1, "cannot remove itself");
    colloc_ok("charter", AS_BOB, "--remove-administrator", "admin");
    expect_exit(colloc("invite", AS_BOB, "--accept", reply), 1, "present administrators");
    expect_exit(colloc("charter", "--node", "n1", "--price", "9", BRIEFLY), 1, "reached no node");
    cr_assert_eq(number_at(colloc_json("charter", AS_BOB), "charter"), 7);
}

Test(charter, commands_on_one_folder_take_turns)
{
    enum { COUNT = 6 };
    struct program programs[COUNT];
    for (int i = 0; i < COUNT; i++)
        programs[i] = colloc_start("charter", "--node", "n1", "--price", live_text("%d", 10 + i));
    for (int i = 0; i < COUNT; i++)
        live_output(program_wait(programs[i]));
    cr_assert_eq(number_at(member("n2"), "charter"), 4 + COUNT);
}

/* From here each administrator reaches one node only: first admin, and then bob. */
static void split(void)
{
    colloc_ok("charter", AS_BOB);
    live_stop("n2", SIGTERM);
}

static void switch_sides(void)
{
    live_stop("n1", SIGTERM);
    live_start("n2");
}

Test(charter, a_fork_is_found_and_mended_with_both_sides_members)
{
    colloc_ok("invite", "--accept", live_join("admin/admin.ini", "tenant", "old", NULL), "--wait");
    const char *ours = live_join("admin/admin.ini", "tenant", "web", NULL);
    cr_assert_eq(rename("web", "our-web"), 0);
    const char *theirs = live_join("bob/admin.ini", "tenant", "web", NULL);
    split();
    colloc_ok("invite", "--accept", ours, BRIEFLY);
    switch_sides();
    colloc_ok("invite", AS_BOB, "--accept", theirs, BRIEFLY);
    colloc_ok("revoke", AS_BOB, "old", BRIEFLY);
    live_start("n1");

    expect_exit(colloc("charter"), 1, "has forked");
    expect_exit(colloc("charter", AS_BOB, "--node", "n1", "--price", "2"), 1, "--mend");
    expect_exit(colloc("charter", "--mend"), 0, "both sides added a tenant \"web\"");
    const json_t *charter = colloc_json("charter", AS_BOB);
    cr_assert_eq(json_array_size(json_object_get(charter, "members")), 7);
    cr_assert(number_at(member("n1"), "charter") == 8 && number_at(member("n2"), "charter") == 8);
    cr_assert(json_is_true(json_object_get(member("old"), "removed")));
    expect_exit(colloc("charter", "--mend"), 1, "no fork");
}

Test(charter, a_removed_administrator_gets_nobody_in_through_a_fork)
{
    const char *reply = live_join("bob/admin.ini", "tenant", "friend", NULL);
    split();
    colloc_ok("revoke", "bob", BRIEFLY);
    switch_sides();
    colloc_ok("invite", AS_BOB, "--accept", reply, BRIEFLY);
    live_start("n1");
    colloc_ok("charter", "--mend");
    cr_assert(json_is_true(json_object_get(member("friend"), "removed")));
    cr_assert_eq(number_at(member("n2"), "charter"), 6);
}

Test(charter, rival_changes_of_administrators_end_only_with_a_fence)
{
    const char *ours = live_join("admin/admin.ini", "administrator", "carol", NULL);
    const char *theirs = live_join("bob/admin.ini", "administrator", "dave", NULL);
    split();
    colloc_ok("invite", "--accept", ours, BRIEFLY);
    switch_sides();
    colloc_ok("invite", AS_BOB, "--accept", theirs, BRIEFLY);
    live_start("n1");
    expect_exit(colloc("charter", "--mend"), 1, "both sides changed the administrators");
    live_stop("n2", SIGTERM);
    cr_assert(strstr(colloc_ok("fence", "n2", BRIEFLY), "Charter 6 is on 1 of 1 nodes"));
}
