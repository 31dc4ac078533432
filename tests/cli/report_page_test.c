/* Reports in a real browser. A launch is slow, so one test makes all of the checks. */
#include <criterion/criterion.h>

#include "base/alloc.h"
#include "tests/support/browser.h"
#include "tests/support/program.h"

static struct browser *browser;

TestSuite(report_page, .init = scratch_enter, .fini = scratch_leave, .timeout = 120);

#define INVENTORY "--nodes", "nodes.csv", "--tasks", "tasks.csv"

static const char *const odd_names[] = {
    "<script>",  "</script><!--", "<img src=x>", "=1+1",         "$(reboot)", "-rf",   "a\"b,c",
    "__proto__", "constructor",   "{{script}}",  "&amp;\\u003c", "Сервер",    "数据库"};

static void expect_text(const char *selector, const char *expected)
{
    const char *text = browser_text(browser, selector);
    cr_expect_str_eq(text, expected, "%s shows %s, not %s", selector, text, expected);
}

static void expect_value(const char *script, const char *expected)
{
    const char *value = json_string_value(browser_evaluate(browser, "String(%s)", script));
    cr_expect_str_eq(value, expected, "%s is %s, not %s", script, value, expected);
}

/* Commas aside, the first element shows this number, to within the rounding. */
static void expect_figure(const char *selector, const json_t *object, const char *key)
{
    const double shown = json_number_value(browser_evaluate(
        browser, "Number(document.querySelector(`%s`).textContent.replaceAll(',', ''))", selector));
    cr_assert(json_is_number(json_object_get(object, key)), "%s is missing", key);
    const double stated = json_number_value(json_object_get(object, key));
    cr_expect_float_eq(shown, stated, 0.00005001, "%s: %f is shown as %f", key, stated, shown);
}

static void expect_no_complaint(void)
{
    const char *complaints = browser_complaints(browser);
    cr_expect_str_empty(complaints, "%s", complaints);
}

static void visit_report(void)
{
    expect_no_complaint();
    expect_exit(colloc("report", "out"), 0, "");
    browser_visit(browser, "out/report.html");
}

/* Returns result.json. */
static const json_t *visit_result(struct finished command, int status)
{
    expect_exit(command, status, "");
    visit_report();
    const json_t *result = scratch_json(scratch_read("out/result.json"));
    expect_figure(".costs tr:has(.after) .number", result, "cost");
    expect_figure(".tiles > :nth-child(3) dd", result, "migrations");
    expect_figure("#bills tfoot td:nth-child(2)", result, "tasks");
    return result;
}

static void search(const char *section, const char *words)
{
    browser_evaluate(browser, "document.querySelector('%s [type=search]').select()", section);
    browser_evaluate(browser, "document.querySelector('%s [type=search]').focus()", section);
    browser_call(browser, "Input.insertText", json_pack("{ss}", "text", words));
}

static void click(const char *selector)
{
    browser_evaluate(browser, "document.querySelector(`%s`).click()", selector);
}

/* `share` is of the way across the element. */
static void point_at(const char *selector, double share, const char *event)
{
    browser_evaluate(browser,
                     "{ const element = document.querySelector(`%s`);"
                     "  const box = element.getBoundingClientRect();"
                     "  const at = {clientX: box.x + %f * box.width, clientY: box.y + 20};"
                     "  element.dispatchEvent(new MouseEvent('%s', at)); }",
                     selector, share, event);
}

static void write_small_inventory(void)
{
    scratch_write("nodes.csv", "name,cpu,memory,price\nA,10,8Gi,1.5\nB,10,8Gi,2.25\nC,10,8Gi,1\n");
    scratch_write("tasks.csv", "name,tenant,cpu,memory,node,pinned\n"
                               "a,ann,2,2Gi,A,yes\nb,bob,6,2Gi,B,\nc,bob,9,1Gi,C,\n");
}

static void check_cautions(void)
{
    scratch_write("nodes.csv", "name,cpu,labels\nA,10,\n<b>,10,has-skipped-guests\n");
    scratch_write("tasks.csv", "name,cpu,node,pinned,ref\na,1,A,yes,\nb,1,<b>,,pod/n/b\n");
    visit_result(colloc("plan", INVENTORY, "--out", "out"), 0);
    expect_text(".notice", "1 node to release holds templates or other guests that the import "
                           "skipped: <b>. Move those by hand first.");
    expect_in(browser_text(browser, "#moves"), "its scheduler picks their new nodes");
}

static void check_small_plan(void)
{
    write_small_inventory();
    const json_t *result = visit_result(colloc("plan", INVENTORY, "--out", "out"), 0);
    expect_text("h1", "Free 1 node and save 1,643 a month");
    expect_text(".tiles dt + dd", "1,642.50|3 → 2|1|Optimal");
    expect_text(".tiles > :first-child dd + dd", "2.25 an hour, or 47.4%");
    expect_figure(".costs tr:has(.before) .number", result, "cost_before");
    expect_figure(".costs tr:has(.bound) .number", result, "lower_bound");
    const json_t *bob = json_object_get(json_object_get(result, "tenants"), "bob");
    expect_figure("#bills tbody td:nth-child(4)", bob, "cost_before");
    expect_figure("#bills tbody td:nth-child(5)", bob, "cost");
    expect_text("#moves td", "1|1|b|bob|B now empty|A|place");
    expect_text("#nodes tbody tr:first-child td", "A|Stays|1.50|1 → 2|20%80%|25%50%");
    expect_text("#reasons tbody tr:first-child td", "A|1.50|Task \"a\" is pinned.");
    expect_text(".notice", "");

    point_at(".panel:nth-child(2) svg:last-of-type", 0.01, "pointermove");
    expect_text(".tooltip > *", "A|Tasks|2|Used|4 Gi of 8 Gi|ann|25.0%|bob|25.0%");
    point_at(".chart:nth-child(2) svg", 0.99, "pointermove");
    expect_text(".tooltip > *", "Migrations: 1|Cost|2.50|Lower bound|2.50");

    /* A column is as tall as its node is full: bob has 90% of C's cpu, in a strip of 84. */
    expect_value("Math.round(document.querySelector(`.panel [fill='var(--colour-1)']`)"
                 ".getBBox().height)",
                 "75");
}

static void check_problems(void)
{
    scratch_write("nodes.csv", "name,cpu\nA,10\n");
    scratch_write("tasks.csv", "name,cpu,node\na,8,A\nb,4,A\nc,9,\n");
    visit_result(colloc("plan", INVENTORY, "--out", "out"), 1);
    expect_text(".notice.bad strong", "1 rule is still broken.|1 task has no node.");
    cr_expect(strstr(browser_text(browser, "#problems"), "over its capacity of cpu by 2"));
    expect_text("#nodes .fill-bar.bad", "120%|120%");
}

static void check_failover(void)
{
    scratch_write("nodes.csv", "name,cpu\nA,10\nB,10\n");
    scratch_write("tasks.csv", "name,cpu,node\na,8,A\nb,8,B\n");
    visit_result(colloc("plan", INVENTORY, "--failures", "1", "--out", "out"), 1);
    expect_text("#failover .tiles > :first-child dt + dd", "Unsafe");
    cr_expect(strstr(browser_text(browser, "#failover tbody"), "short of cpu by 6"));
}

static void write_quoted(FILE *file, const char *text, const char *end)
{
    putc('"', file);
    for (; *text; text++)
        fprintf(file, *text == '"' ? "\"%c" : "%c", *text);
    fprintf(file, "\"%s", end);
}

/* Each name is that of a node, of its one task, and of the task's tenant. All move to "home". */
static void check_odd_names(void)
{
    FILE *nodes = alloc_require(fopen("nodes.csv", "we"));
    FILE *tasks = alloc_require(fopen("tasks.csv", "we"));
    fputs("name,cpu,price\nhome,100,1\n", nodes);
    fputs("name,tenant,node,cpu\nfirst,owner,home,1\n", tasks);
    for (size_t i = 0; i < COUNT_OF(odd_names); i++) {
        write_quoted(nodes, odd_names[i], ",2,2\n");
        write_quoted(tasks, odd_names[i], ",");
        write_quoted(tasks, odd_names[i], ",");
        write_quoted(tasks, odd_names[i], ",1\n");
    }
    cr_assert(fclose(nodes) == 0 && fclose(tasks) == 0);
    visit_result(colloc("plan", INVENTORY, "--out", "out"), 0);

    static const char *const places[] = {"#moves td:nth-child(3) bdi",
                                         "#moves td:nth-child(4) bdi",
                                         "#moves td:nth-child(5) bdi",
                                         "#bills bdi",
                                         "#nodes td bdi",
                                         "#fill option",
                                         ".fill-strip text"};
    for (size_t p = 0; p < COUNT_OF(places); p++) {
        char *shown = alloc_format("|%s|", browser_text(browser, places[p]));
        for (size_t i = 0; i < COUNT_OF(odd_names); i++) {
            char *name = alloc_format("|%s|", odd_names[i]);
            cr_expect(strstr(shown, name), "%s lacks %s: %s", places[p], name, shown);
            free(name);
        }
        free(shown);
    }
    expect_value("document.querySelectorAll('script, img').length", "2");
    search("#bills", "__PROTO__");
    expect_text("#bills tbody td:is(:nth-child(1), :nth-child(4))", "__proto__|2.0000");
}

/* 600 nodes with a task and a tenant each, of which every other one is freed. */
static void check_large_plan(void)
{
    FILE *tasks = alloc_require(fopen("tasks.csv", "we"));
    fputs("name,tenant,node,cpu\n", tasks);
    for (int i = 1; i <= 600; i++)
        fprintf(tasks, "t%d.,u%d.,n-%d,5\n", i, i, i);
    cr_assert_eq(fclose(tasks), 0);
    scratch_write("nodes.csv", "name,cpu,count\nn,10,600\n");
    visit_result(colloc("plan", INVENTORY, "--out", "out"), 0);
    expect_text(".outcomes span", "Stays: 300|Freed: 300");
    expect_text(".legend li:last-child", "592 other tenants");

    click("#moves .pager button:last-child");
    expect_text("#moves [role=status]", "26–50 of 300 steps");
    expect_text("#moves tbody tr:first-child td:nth-child(2)", "26");
    click("#bills th button"), click("#bills th button");
    expect_text("#bills tbody tr:first-child bdi", "u600.");
    search("#bills", "u59");
    expect_text("#bills [role=status]", "11 tenants");
    point_at(".fill-strip", 0.75, "click");
    cr_expect(strstr(browser_text(browser, "#nodes .revealed"), "Freed by deal"));

    browser_evaluate(browser, "dispatchEvent(new Event('beforeprint'))");
    expect_value("document.querySelectorAll('#moves tbody tr').length", "100");
    expect_text("#moves .note", "Printed: the first 100 steps. For the other 200, see moves.csv.");
    expect_text("#bills .note", "Printed: the first 11 tenants that match “u59”. "
                                "For the other 589, see result.json.");
    browser_evaluate(browser, "dispatchEvent(new Event('afterprint'))");
    expect_text("#moves .note", "");

    browser_call(browser, "Emulation.setDeviceMetricsOverride",
                 json_pack("{si si si sb}", "width", 360, "height", 640, "deviceScaleFactor", 1,
                           "mobile", 0));
    expect_value("document.documentElement.scrollWidth <= innerWidth && innerWidth", "360");
}

static void check_games(void)
{
    write_small_inventory();
    visit_result(colloc("sim", INVENTORY, "--out", "out"), 0);
    expect_text("h1", "3 tasks ended on 2 nodes");
    const json_t *result = visit_result(colloc("swarm", INVENTORY, "--out", "out"), 0);
    expect_text("#trajectory h3", "Cost over time|Cost against migrations");
    expect_figure("#options .facts:last-child div:nth-child(6) dd", result, "messages");

    expect_exit(colloc("sim", INVENTORY, "--engine", "protocol", "--runs", "2", "--out", "out"), 0,
                "");
    visit_report();
    expect_figure(".tiles > :nth-child(2) dd", scratch_json(scratch_read("out/runs.json")),
                  "mean_cost");
    expect_text("#runs td:first-child", "1|2");
    expect_text("#faults h3", "Faults|Recoveries");
}

static const char *save_chart(const char *selector)
{
    browser_evaluate(browser, "HTMLAnchorElement.prototype.click = function() { saved = this; }");
    click(selector);
    const char *figure = json_string_value(
        browser_evaluate(browser, "decodeURIComponent(saved.href.split(',')[1])"));
    cr_expect(!strstr(figure, "var(") && !strstr(figure, "NaN"), "%s", figure);
    return figure;
}

static void choose(const char *selector, int position)
{
    browser_evaluate(browser,
                     "{ const menu = document.querySelector(`%s`); menu.selectedIndex = %d;"
                     "  menu.dispatchEvent(new Event('change')); }",
                     selector, position);
}

static void check_sweep(void)
{
    scratch_write("sweep.ini", "title = <b>A & B\ntasks = 10 20 40\nsamples = 3\n"
                               "[main]\ntitle = </script>\ndims = 1 2\nmixed = no yes\n"
                               "solver = dp bfs\n[absent]\ntrace = <i>.csv\n"
                               "[broken]\ntasks = 10\nspread = 1000000\n");
    expect_exit(colloc("sweep", "sweep.ini", "--out", "out"), 1, "not every run is ok");
    visit_report();
    expect_text("h1", "<b>A & B");
    expect_text(".notice strong", "3 runs failed.|The grid absent was skipped.");
    expect_text("#failures td:first-child", "73|74|75");
    expect_text("#grid-main h2", "</script>");
    expect_text(
        "#grid-main h3",
        "Median collocation ratio|Worst collocation ratio|Median moves|Worst moves|"
        "Median trials|Worst trials|Median migrations|Worst migrations|"
        "One run of 40 players: cost against moves|One run of 40 players: cost against trials");
    expect_text("#grid-main option", "1 resource|2 resources|10 players|20 players|40 players");

    choose("#grid-main select", 1);
    choose("#grid-main .stack .stack .stack select", 0);
    expect_in(browser_text(browser, "#grid-main h3"), "One run of 10 players");
    double exponent = 0, median = 0;
    json_t *grid =
        json_array_get(json_object_get(scratch_json(scratch_read("out/sweep.json")), "grids"), 0);
    cr_assert_eq(json_unpack(json_array_get(json_object_get(grid, "series"), 4),
                             "{s{s{s{sF}}} s[{s{sF}}]}", "fits", "moves", "median", "exponent",
                             &exponent, "points", "moves", "median", &median),
                 0);
    char expected[64];
    point_at("#grid-main .side-by-side:nth-child(2) svg", 0, "pointermove");
    snprintf(expected, sizeof expected, "|equal nodes, dp (exponent %.2f)|%.0f (", exponent,
             median);
    expect_in(browser_text(browser, ".tooltip > *"), expected);

    const char *figure = save_chart("#grid-main .side-by-side:nth-child(2) button");
    expect_value("saved.download", "script-2-resources-median-moves.svg");
    expect_in(figure, "&lt;/script&gt;, 2 resources");
    expect_in(figure, "A point is 3 instances. A band holds the middle half.");
}

/* In any report, since all have the same script. */
static void check_chart(void)
{
    expect_value("scaleFor({}, [0.1, 0.7], 6).ticks", "0.1,0.2,0.3,0.4,0.5,0.6,0.7");
    expect_value("scaleFor({fromZero: true, whole: true}, [2], 6).ticks", "0,1,2");
    expect_value("scaleFor({}, [0], 2).ticks", "0,0.5,1");
    expect_value("scaleFor({log: true}, [3, 40], 6).ticks", "2,5,10,20,50");
    expect_value("scaleFor({log: true}, [1, 1e8], 4).ticks", "1,100,10000,1000000,100000000");
    expect_value("scaleFor({log: true, sampled: true}, [400, 25, 26, 100, 25], 6).ticks",
                 "25,100,400");
    expect_value("scaleFor({log: true, sampled: true}, [25], 6).ticks", "20,50");
    expect_value("scaleFor({log: true}, [10, 1000], 4).share(100)", "0.5");

    browser_evaluate(browser,
                     "document.body.append(lineChart({title: 'A <b> & c', y: {label: 'y'},"
                     "    x: {label: 'x', log: true}, series: [{name: '</svg>',"
                     "    points: [[0, 9], [1, 2], [100, 4]], band: [[1, 1, 3], [100, 3, 6]]}]}));"
                     "refit()");
    point_at("body > .chart svg", 0, "pointermove");
    expect_text(".tooltip > *", "x: 1|</svg>|2 (1 to 3)");

    const char *figure = save_chart("body > .chart button");
    expect_value("saved.download", "a-b-c.svg");
    scratch_write("figure.svg", figure);
    browser_visit(browser, "figure.svg");
    expect_text(":root > title, svg svg > text:first-of-type, parsererror", "A <b> & c|</svg>");
}

static void check_that_faults_are_noticed(void)
{
    static const char *const faults[][2] = {
        {"<script>missing()</script>", "Runtime.exceptionThrown"},
        {"<script>console.error('oh')</script>", "Runtime.consoleAPICalled"},
        {"<img src=beside.png>", "Network.requestWillBeSent"}};
    for (size_t i = 0; i < COUNT_OF(faults); i++) {
        scratch_write("faulty.html", faults[i][0]);
        browser_visit(browser, "faulty.html");
        cr_expect(strstr(browser_complaints(browser), faults[i][1]), "%s passed", faults[i][0]);
    }
}

/* Against what escaping should never let through. */
static void check_policy(void)
{
    write_small_inventory();
    visit_result(colloc("sim", INVENTORY, "--out", "out"), 0);
    char *page = alloc_format("%s<script>ran = true</script><img src=beside.svg>",
                              scratch_read("out/report.html"));
    scratch_write("faulty.html", page);
    free(page);
    scratch_write("beside.svg", "<svg xmlns='http://www.w3.org/2000/svg' width='7' height='7'/>");
    browser_visit(browser, "faulty.html");
    expect_value("[typeof ran, document.images[0].naturalWidth]", "undefined,0");
    cr_expect(strstr(browser_complaints(browser), "Content Security Policy"));
}

Test(report_page, shows_every_kind_of_result_with_no_complaint)
{
    browser = browser_open();
    check_that_faults_are_noticed();
    check_policy();
    check_small_plan();
    check_cautions();
    check_problems();
    check_failover();
    check_odd_names();
    check_large_plan();
    check_games();
    check_sweep();
    check_chart();
    browser_close(&browser);
}
