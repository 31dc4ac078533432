#include <criterion/criterion.h>
#include <string.h>
#include <unistd.h>

#include "formats/quantity.h"
#include "formats/sheet.h"
#include "tests/support/program.h"

#define HERE "--nodes", "nodes.csv", "--tasks", "tasks.csv"
#define bill(...) colloc("bill", HERE, __VA_ARGS__)

static void start(void)
{
    scratch_enter();
    scratch_write("nodes.csv",
                  "name,cpu,price,state\nA,10,1,\nB,10,3,\nidle,10,2,\noff,10,50,off\n");
    scratch_write("tasks.csv", "name,cpu,tenant,node\nx,2,red,A\ny,6,blue,A\nz,2,blue,B\n");
}

TestSuite(bill, .timeout = 60, .init = start, .fini = scratch_leave);

static void expect_fields(struct finished finished, const char *fields)
{
    expect_exit(finished, 0, "");
    const json_t *document = scratch_json(finished.out);
    const char *key;
    json_t *wanted = scratch_json(fields), *value;
    json_object_foreach(wanted, key, value)
    {
        cr_assert(json_equal(json_object_get(document, key), value), "%s of %s", key, finished.out);
    }
}

Test(bill, splits_by_node_or_pool_and_shares_shows_or_omits_idle_nodes)
{
    expect_fields(bill("--json", "--idle", "omit"),
                  "{\"total\": 4, \"tenants\": {\"red\": 0.25, \"blue\": 3.75}, \"idle\": 0}");
    expect_fields(bill("--json", "--idle", "separate", "--hours", "10"),
                  "{\"total\": 60, \"tenants\": {\"red\": 2.5, \"blue\": 37.5}, \"idle\": 20, "
                  "\"idle_nodes\": {\"idle\": 20}}");
    expect_fields(bill("--json"), "{\"total\": 6, \"tenants\": {\"red\": 0.65, \"blue\": 5.35}}");
    expect_fields(bill("--json", "--split", "pool", "--period", "2028-02"),
                  "{\"hours\": 696, \"tenants\": {\"red\": 835.2, \"blue\": 3340.8}}");
}

Test(bill, spreads_an_invoice_to_the_cent)
{
    const struct finished finished = bill("--total", "100", "--decimals", "2", "--idle", "separate",
                                          "--by", "task", "--csv", "bill.csv");
    cr_assert_str_eq(finished.out, "Tenant         Task  Node  Amount   Share\n"
                                   "blue           y     A      12.50   12.5%\n"
                                   "blue           z     B      50.00   50.0%\n"
                                   "red            x     A       4.17    4.2%\n"
                                   "(idle nodes)                33.33   33.3%\n"
                                   "Total for 1 h              100.00  100.0%\n");
    cr_assert_str_eq(
        scratch_read("bill.csv"),
        "\uFEFFkind,tenant,task,node,amount\ntask,blue,y,A,12.50\ntask,blue,z,B,50.00\n"
        "task,red,x,A,4.17\nidle,,,idle,33.33\n");
}

Test(bill, people_get_cents_unless_the_sums_are_small_and_programs_every_digit)
{
    expect_in(bill("--total", "100", "--idle", "separate").out, " 33.33 ");
    expect_in(bill("--total", "1", "--idle", "separate").out, " 0.3333 ");
    expect_in(bill("--total", "0.01", "--idle", "separate").out, " 0.003333 ");
    expect_in(bill("--total", "100.001").out, " 100.0010 ");
    expect_fields(bill("--total", "100", "--json"), "{\"decimals\": 6}");
}

Test(bill, tasks_that_all_demand_zero_split_their_node_equally)
{
    scratch_write("tasks.csv", "name,cpu,tenant,node\nx,0,a,B\ny,0,b,B\nz,0,c,B\nw,5,d,A\n");
    expect_fields(bill("--json", "--idle", "omit"),
                  "{\"tenants\": {\"a\": 1, \"b\": 1, \"c\": 1, \"d\": 1}}");
}

Test(bill, a_pending_pod_that_has_a_node_pays_for_it)
{
    scratch_write(
        "cluster.json",
        "{\"kind\": \"List\", \"items\": [{\"kind\": \"Node\", \"metadata\": {\"name\": \"n\"}, "
        "\"status\": {\"allocatable\": {\"cpu\": \"4\", \"memory\": \"8Gi\", \"pods\": \"9\"}}}, "
        "{\"kind\": \"Pod\", \"metadata\": {\"name\": \"p\", \"namespace\": \"shop\"}, \"spec\": "
        "{\"nodeName\": \"n\", \"containers\": [{\"name\": \"c\"}]}, \"status\": {\"phase\": "
        "\"Pending\"}}]}");
    expect_exit(colloc("import", "kubernetes", "cluster.json", "--out", "."), 0, "");
    expect_fields(bill("--json"), "{\"total\": 1, \"tenants\": {\"shop\": 1}}");
}

Test(bill, with_no_task_on_a_node_nobody_pays)
{
    scratch_write("tasks.csv", "name,cpu,tenant\nx,99,red\n");
    expect_fields(bill("--json", "--split", "pool"),
                  "{\"total\": 6, \"idle\": 6, \"tenants\": {\"red\": 0}}");
    expect_exit(bill("--idle", "omit"), 0, "1 of 1 tasks have no node");
    expect_exit(bill("--idle", "omit", "--total", "5"), 2, "nothing to spread it by");
}

Test(bill, a_huge_total_keeps_to_the_digits_that_readers_hold)
{
    scratch_write("nodes.csv", "name,cpu,price\nA,10,999999999.999999\nB,10,1e9\n");
    expect_fields(bill("--json", "--hours", "1000.0"),
                  "{\"decimals\": 2, \"total\": 2000000000000}");
    expect_exit(bill("--hours", "1000000"), 2, "passes the limit of 15 digits");
}

#define ODD_TASKS                                                                                   \
    "name,cpu,tenant,node\n=1+1,1,+x,A\n-rf,1,@x,A\n\"a\"\"b,c\",1,Кот,A\n<script>,1,数据,A\n" \
    "$(reboot),1,007,B\n'q,1,101,B\n＝2,1,3-4,B\n"

Test(bill, names_stay_text_in_a_spreadsheet_and_unchanged_elsewhere)
{
    scratch_write("tasks.csv", ODD_TASKS);
    const struct finished finished = bill("--by", "task", "--idle", "omit", "--decimals", "2",
                                          "--csv", "bill.csv", "--focus", "focus.csv");
    cr_assert_str_eq(strchr(scratch_read("bill.csv"), '\n') + 1,
                     "task,'+x,'=1+1,A,0.25\ntask,'007,$(reboot),B,1.00\ntask,101,''q,B,1.00\n"
                     "task,'3-4,'＝2,B,1.00\ntask,'@x,'-rf,A,0.25\n"
                     "task,Кот,\"a\"\"b,c\",A,0.25\ntask,数据,<script>,A,0.25\n");
    expect_in(finished.out, "\n+x             =1+1       A ");
    expect_in(finished.out, "\n数据           <script>   A ");
    expect_in(scratch_read("focus.csv"), ",=1+1,=1+1,");
    expect_in(scratch_read("focus.csv"), ",\"a\"\"b,c\",");
    cr_assert_eq(*scratch_read("focus.csv"), 'A');
}

struct focus_sums {
    int64_t cost_micro, hours_micro;
    double ratio;
};

static bool add_focus_row(struct sheet *sheet, void *context, struct error *error)
{
    static const char *const mandatory[][2] = {{"BillingAccountId", "acme-1"},
                                               {"BillingAccountName", "acme-1"},
                                               {"BillingCurrency", "EUR"},
                                               {"BillingPeriodStart", "2026-11-01T00:00:00Z"},
                                               {"BillingPeriodEnd", "2027-01-01T00:00:00Z"},
                                               {"ChargePeriodStart", "2026-11-30T00:00:00Z"},
                                               {"ChargePeriodEnd", "2026-12-01T01:30:00Z"},
                                               {"ChargeCategory", "Usage"},
                                               {"ChargeClass", ""},
                                               {"ChargeDescription", NULL},
                                               {"HostProviderName", "IT"},
                                               {"InvoiceIssuerName", "IT"},
                                               {"ProviderName", "IT"},
                                               {"PublisherName", "IT"},
                                               {"ServiceProviderName", "IT"},
                                               {"PricingUnit", "Hours"},
                                               {"ServiceCategory", "Compute"},
                                               {"ServiceName", NULL},
                                               {"ContractedCost", NULL},
                                               {"EffectiveCost", NULL},
                                               {"ListCost", NULL}};
    (void)error;
    for (size_t i = 0; i < COUNT_OF(mandatory); i++) {
        const size_t column = sheet_column(sheet, mandatory[i][0]);
        const char *cell = sheet_cell(sheet, column), *wanted = mandatory[i][1];
        cr_assert(column != NO_COLUMN && (wanted ? strcmp(cell, wanted) == 0 : *cell != '\0'),
                  "%s is %s", mandatory[i][0], cell);
    }
    struct focus_sums *sums = context;
    int64_t cost_micro, hours_micro;
    cr_assert_eq(money_parse(sheet_cell(sheet, sheet_column(sheet, "BilledCost")), &cost_micro), 0);
    cr_assert_eq(
        money_parse(sheet_cell(sheet, sheet_column(sheet, "PricingQuantity")), &hours_micro), 0);
    sums->cost_micro += cost_micro;
    sums->hours_micro += hours_micro;
    const char *details = sheet_cell(sheet, sheet_column(sheet, "AllocatedMethodDetails"));
    if (*details)
        sums->ratio += json_number_value(
            json_object_get(json_array_get(json_object_get(scratch_json(details), "Elements"), 0),
                            "AllocatedRatio"));
    return true;
}

Test(bill, focus_has_every_mandatory_column_and_sums_to_the_total)
{
    static const struct {
        const char *split, *idle;
        int split_charge_count;
    } ways[] = {{"node", "share", 3}, {"node", "separate", 2}, {"pool", "share", 1}};
    scratch_write("tasks.csv", ODD_TASKS);
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        expect_exit(bill("--focus", "focus.csv", "--total", "1000.01", "--period", "2026-11-30",
                         "--hours", "25.5", "--currency", "eur", "--provider", "IT", "--account",
                         "acme-1", "--split", ways[i].split, "--idle", ways[i].idle),
                    0, "");
        struct sheet sheet = {0};
        struct error error = {0};
        struct focus_sums sums = {0};
        cr_assert(sheet_open(&sheet, "focus.csv", "billedcost", &error) &&
                      sheet_each_row(&sheet, add_focus_row, &sums, &error),
                  "%s", error.message);
        sheet_close(&sheet);
        cr_assert_eq(sums.cost_micro, 1000010000);
        cr_assert_eq(sums.hours_micro, 76500000);
        cr_assert_float_eq(sums.ratio, ways[i].split_charge_count, 1e-13);
    }
}

Test(bill, refuses_bad_options_and_writes_nothing)
{
    cr_assert_eq(symlink("elsewhere", "link.csv"), 0);
    expect_exit(bill("--csv", "a.csv", "--focus", "link.csv"), 2, "--focus: link.csv: is a folder");
    expect_exit(bill("--csv", "tasks.csv"), 2, "is an input");
    expect_exit(bill("--csv", "a.csv", "--focus", "./a.csv"), 2, "name one file");
    expect_exit(bill("--csv", "a.csv", "--total", "1.005", "--decimals", "2"), 2, "more decimals");
    expect_exit(bill("--period", "2026-02-30"), 2, "like 2026-11");
    expect_exit(bill("--period", "26-11"), 2, "like 2026-11");
    expect_exit(bill("--currency", "euro"), 2, "three letters");
    cr_assert_not(scratch_exists("a.csv"));
}
