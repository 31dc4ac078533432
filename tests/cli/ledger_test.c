/* `colloc bill` on real daemons. Node n1 costs 3600 an hour, which is 1 a second. */
#include <criterion/criterion.h>
#include <signal.h>

#include "formats/bill/period.h"
#include "tests/support/live_pool.h"

TestSuite(ledger, .init = live_enter, .fini = live_leave, .timeout = 120);

static const char *at(time_t time)
{
    return live_text("%s", time_text(time).text);
}

static double part(const json_t *bill, const char *map, const char *tenant)
{
    return number_at(json_object_get(bill, map), tenant);
}

static void expect_two_seconds(const json_t *bill)
{
    cr_assert_eq(part(bill, "tenants", "web"), 1.5);
    cr_assert_eq(part(bill, "tenants", "lab"), 0.5);
    cr_assert_eq(number_at(bill, "total"), 2);
}

static const char *ledger_of(const json_t *bill, const char *node)
{
    return text_at(live_named(bill, "nodes", node), "ledger");
}

static void expect_own_lines_only(const char *from, const char *to)
{
    const char *own = colloc_ok("bill", "--config", live_config("lab"), "--from", from, "--to", to,
                                "--by", "task", "--json");
    cr_assert_eq(number_at(scratch_json(own), "total"), 0.5);
    cr_assert(strstr(own, "notebook") && !strstr(own, "api") && !strstr(own, "web"), "%s", own);
}

static void expect_table_and_files(const char *from, const char *to)
{
    const char *table = colloc_ok("bill", "--from", from, "--to", to, "--decimals", "2", "--csv",
                                  "bill.csv", "--focus", "focus.csv");
    expect_in(table, "Alone");
    expect_in(table, "1.50   75.0%   2.00");
    expect_in(scratch_read("bill.csv"), "tenant,web,,,1.50");
    expect_in(scratch_read("focus.csv"), "0.750000000000}]}\",colloc-node,api,api,,1.50,");
    expect_in(scratch_read("focus.csv"), live_text("%s,%s,0.000417,Hours", to, from));
}

Test(ledger, bills_through_downtime_from_old_pages_and_from_a_fenced_nodes_file)
{
    live_add("node", "n1", "3600");
    live_add("tenant", "web", NULL);
    live_add("tenant", "lab", NULL);
    colloc_ok("charter", "--requests-per-second", "1000", "--wait");
    colloc_ok("submit", "--config", live_config("web"), "--name", "api", "--cpu", "3");
    colloc_ok("submit", "--config", live_config("lab"), "--name", "notebook", "--cpu", "1");
    const time_t start = time(NULL) + 1;
    const char *from = at(start), *middle = at(start + 1), *to = at(start + 2);
    live_add("node", "n2", "9000");
    live_stop("n1", SIGKILL);

    const struct finished short_of_one = colloc("bill", "--timeout", "0.3", "--json");
    expect_exit(short_of_one, 1, "do not answer: \"n1\"");
    cr_assert_str_eq(ledger_of(scratch_json(short_of_one.out), "n1"), "silent");
    cr_assert(json_is_false(json_object_get(scratch_json(short_of_one.out), "complete")));
    EVENTUALLY(time(NULL) >= start + 2);
    live_start("n1");

    /* Enough changes to turn the page. */
    colloc_ok("submit", "--config", live_config("lab"), "--name", "tiny", "--count", "300", "--cpu",
              "1m");
    const json_t *whole = colloc_json("bill", "--from", from, "--to", to);
    expect_two_seconds(whole);
    cr_assert_eq(part(whole, "alone", "lab"), 2);
    cr_assert(json_is_true(json_object_get(whole, "complete")));
    const json_t *first = colloc_json("bill", "--from", from, "--to", middle, "--decimals", "0");
    const json_t *second = colloc_json("bill", "--from", middle, "--to", to, "--decimals", "0");
    const json_t *both = colloc_json("bill", "--from", from, "--to", to, "--decimals", "0");
    cr_assert_eq(part(first, "tenants", "web") + part(second, "tenants", "web"),
                 part(both, "tenants", "web"));
    expect_own_lines_only(from, to);
    expect_table_and_files(from, to);

    live_stop("n1", SIGKILL);
    colloc_ok("fence", "n1", "--timeout", "0.3", "--force");
    expect_exit(colloc("bill", "--from", from, "--to", to), 0, "fenced node \"n1\" is left out");
    const json_t *filed =
        colloc_json("bill", "--from", from, "--to", to, "--database", "n1/node.db");
    expect_two_seconds(filed);
    cr_assert_str_eq(ledger_of(filed, "n1"), "database");
    expect_exit(colloc("bill", "--database", "n1/node.db", "--database", "n1/node.db"), 2,
                "given already");
}

Test(ledger, says_what_is_wrong_with_a_request)
{
    expect_exit(colloc("bill", "--from", "5/11/26"), 2, "like 2026-11");
    expect_exit(colloc("bill", "--from", "2026-11-05", "--to", "2026-11-05"), 2, "is empty");
    expect_exit(colloc("bill", "--from", "today", "--period", "2026-11"), 2, "not both");
    expect_exit(colloc("bill", "--total", "5"), 2, "needs --nodes and --tasks");
    expect_exit(colloc("bill", "--nodes", "n.csv", "--from", "today"), 2, "for a running pool");
    expect_exit(colloc("bill", "--database", "admin/admin.db"), 2, "not the database of a node");
    expect_exit(colloc("bill", "--database", "admin/admin.ini"), 2, "admin/admin.ini");
}
