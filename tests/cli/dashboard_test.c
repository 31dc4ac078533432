/* The dashboard of a real swarm, in a real browser. */
#include <criterion/criterion.h>
#include <fcntl.h>
#include <unistd.h>

#include "tests/support/browser.h"
#include "tests/support/http.h"
#include "tests/support/live_pool.h"

#define MARKUP "<img src=x onerror=alert(1)>"

TestSuite(dashboard, .init = scratch_enter, .fini = live_leave, .timeout = 180);

/* Makes standard input a terminal, and returns the end at which keys are pressed. */
static int open_keyboard(void)
{
    const int keyboard = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    cr_assert(keyboard >= 0 && grantpt(keyboard) == 0 && unlockpt(keyboard) == 0);
    const int terminal = open(ptsname(keyboard), O_RDWR | O_NOCTTY | O_CLOEXEC);
    cr_assert(terminal >= 0 && dup2(terminal, STDIN_FILENO) == STDIN_FILENO);
    return keyboard;
}

static bool has_said(struct program program, const char *words)
{
    return strstr(scratch_read(live_text("/proc/self/fd/%d", fileno(program.err_file))), words);
}

static bool shows(struct browser *browser, const char *selector, const char *words)
{
    return strstr(browser_text(browser, selector), words) != NULL;
}

static bool holds(struct browser *browser, const char *condition)
{
    return json_is_true(browser_evaluate(browser, "Boolean(%s)", condition));
}

static const char *drawn_fill(struct browser *browser)
{
    return json_string_value(
        browser_evaluate(browser, "document.querySelector('#fill .fill-strip').innerHTML"));
}

static void expect_to_fit_a_phone_in_the_dark(struct browser *browser)
{
    browser_call(browser, "Emulation.setDeviceMetricsOverride",
                 json_pack("{si si si sb}", "width", 360, "height", 740, "deviceScaleFactor", 1,
                           "mobile", 0));
    browser_call(
        browser, "Emulation.setEmulatedMedia",
        json_pack("{s[{ss ss}]}", "features", "name", "prefers-color-scheme", "value", "dark"));
    EVENTUALLY(holds(browser, "innerWidth === 360 && document.documentElement.scrollWidth <= 360"));
    cr_expect(holds(browser, "getComputedStyle(document.documentElement).colorScheme === 'dark'"));
}

Test(dashboard, follows_a_swarm_from_start_to_equilibrium_and_says_when_it_is_gone)
{
    struct browser *browser = browser_open();
    scratch_write("nodes.csv", "name,cpu,price\na,8,1\nb,8,2\n" MARKUP ",8,4\n");
    scratch_write("tasks.csv", "name,tenant,cpu,node\nweb,shop,2,a\ndb,shop,2,b\n"
                               "</script>" MARKUP "," MARKUP ",4," MARKUP "\n");
    const int keyboard = open_keyboard();
    const char *address = live_address();
    const struct program swarm =
        colloc_start("swarm", "--nodes", "nodes.csv", "--tasks", "tasks.csv", "--json",
                     "--dashboard", strchr(address, ':') + 1);
    EVENTUALLY(has_said(swarm, live_text("http://%s/", address)));
    EVENTUALLY(http_get(address, "/dashboard.json").status == 200);
    browser_visit(browser, live_text("http://%s/", address));
    EVENTUALLY(shows(browser, ".tiles dd", "7.00|600.0% above the bound|3 of 3|"));
    cr_expect(shows(browser, "#moves", "No task has moved"));
    const char *fill_before = drawn_fill(browser);

    cr_assert_eq(write(keyboard, "\n", 1), 1);
    EVENTUALLY(has_said(swarm, "the game is over"));
    EVENTUALLY(shows(browser, ".bar", "In equilibrium") &&
               shows(browser, ".tiles dd", "1.00|At the lower bound|1 of 3|"));
    cr_expect_str_neq(drawn_fill(browser), fill_before);
    cr_expect(shows(browser, "#moves li", "</script>" MARKUP MARKUP " → "));
    cr_expect(shows(browser, "#moves li", "dbb → "));
    cr_expect(shows(browser, "#bills td", "shop||2|0.5000|"));
    cr_expect(shows(browser, "#nodes td", MARKUP "|Empty|"));
    cr_expect(
        holds(browser, "!document.querySelector('img') && document.querySelector('#cost svg')"));
    expect_to_fit_a_phone_in_the_dark(browser);
    cr_expect_str_empty(browser_complaints(browser));

    cr_assert_eq(write(keyboard, "\n", 1), 1);
    cr_expect_eq(number_at(scratch_json(live_output(program_wait(swarm))), "cost"), 1);
    EVENTUALLY(shows(browser, "[role=alert]", "The coordinator does not answer"));
    cr_expect(shows(browser, ".bar", "Not live") && shows(browser, ".stale .tiles dd", "1.00|"));
    browser_visit(browser, "about:blank");
    expect_in(browser_complaints(browser), "ERR_CONNECTION_");
    browser_close(&browser);
}
