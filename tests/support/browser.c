#include "tests/support/browser.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/arena.h"
#include "base/files.h"
#include "base/vec.h"
#include "tests/support/program.h"

#define PROFILE "chromium"
#define LOG PROFILE "/log"

/* Where Chromium reads commands and writes answers: JSON, each ended by a NUL. */
enum { COMMAND_FD = 3, ANSWER_FD = 4 };

struct browser {
    pid_t pid;
    FILE *commands, *answers;
    int last_id;
    const char *session, *address; /* of the page */
    const char *loaded;            /* the id of the last load to end */
    const char *complaints;
    VEC(json_t *) messages;
    struct arena arena;
};

static const char *find_chromium(struct arena *arena)
{
    static const char *const names[] = {"chromium", "chromium-browser", "google-chrome"};
    const char *path = getenv("PATH");
    char *rest = arena_text(arena, path ? path : "");
    for (const char *folder; (folder = strsep(&rest, ":"));) {
        for (size_t i = 0; i < COUNT_OF(names); i++) {
            const char *program = arena_format(arena, "%s/%s", folder, names[i]);
            if (access(program, X_OK) == 0)
                return program;
        }
    }
    return NULL;
}

static _Noreturn void become_chromium(const char *program, const char *profile, int commands,
                                      int answers)
{
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const int log = open(LOG, O_WRONLY | O_CREAT | O_CLOEXEC, 0600);
    dup2(log, STDOUT_FILENO);
    dup2(log, STDERR_FILENO);
    answers = fcntl(answers, F_DUPFD_CLOEXEC, ANSWER_FD + 1); /* out of the way */
    dup2(fcntl(commands, F_DUPFD_CLOEXEC, ANSWER_FD + 1), COMMAND_FD);
    dup2(answers, ANSWER_FD);
    setenv("TMPDIR", profile, 1);
    execl(program, program, "--headless", "--remote-debugging-pipe", "--user-data-dir=" PROFILE,
          "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-background-networking",
          "--disable-component-update", "--disable-sync", "--disable-extensions",
          "--no-startup-window", "--disable-site-isolation-trials", "--disable-back-forward-cache",
          "--disable-software-rasterizer",
          "--disable-features=RenderDocument,SpareRendererForSitePerProcess,"
          "ProactivelySwapBrowsingInstance,WebUIOmniboxPopup,WebUIOmniboxAimPopup",
          "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
          geteuid() == 0 ? "--no-sandbox" : NULL, NULL); /* root cannot have the sandbox */
    _exit(127);
}

static void launch(struct browser *browser, const char *program)
{
    struct error error = {0};
    cr_assert(folder_make(PROFILE, 0700, &error), "%s", error.message);
    char *profile = alloc_require(realpath(PROFILE, NULL));
    int commands[2] = {0}, answers[2] = {0};
    cr_assert(pipe2(commands, O_CLOEXEC) == 0 && pipe2(answers, O_CLOEXEC) == 0);
    signal(SIGPIPE, SIG_IGN);
    prctl(PR_SET_CHILD_SUBREAPER, 1); /* so that we can wait for its children too */
    browser->pid = fork();
    if (browser->pid == 0)
        become_chromium(program, profile, commands[0], answers[1]);
    cr_assert(browser->pid > 0, "cannot fork");
    free(profile);
    close(commands[0]);
    close(answers[1]);
    browser->commands = alloc_require(fdopen(commands[1], "w"));
    browser->answers = alloc_require(fdopen(answers[0], "r"));
}

static bool is_loud(const char *level)
{
    return strcmp(level, "error") == 0 || strcmp(level, "warning") == 0;
}

static bool is_complaint(const struct browser *browser, const char *event, const json_t *details)
{
    if (strcmp(event, "Network.requestWillBeSent") == 0) {
        const char *address = text_at(json_object_get(details, "request"), "url");
        const size_t length = strlen(browser->address);
        const bool is_site = browser->address[length - 1] == '/';
        return strncmp(address, browser->address, length + !is_site) != 0 &&
               strncmp(address, "data:", 5) != 0;
    }
    if (strcmp(event, "Runtime.consoleAPICalled") == 0)
        return is_loud(text_at(details, "type"));
    if (strcmp(event, "Log.entryAdded") == 0)
        return is_loud(text_at(json_object_get(details, "entry"), "level"));
    return strcmp(event, "Runtime.exceptionThrown") == 0 ||
           strcmp(event, "Network.webSocketCreated") == 0;
}

static const char *dump(struct browser *browser, const json_t *value)
{
    char *text = alloc_require(json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY));
    const char *kept = arena_text(&browser->arena, text);
    free(text);
    return kept;
}

/* The next message, which is noted if it is an event. */
static json_t *receive(struct browser *browser)
{
    char *text = NULL;
    size_t size_bytes = 0;
    const bool has_text = getdelim(&text, &size_bytes, '\0', browser->answers) > 0;
    json_t *message = has_text ? json_loads(text, 0, NULL) : NULL;
    free(text);
    cr_assert(message, "Chromium stopped answering: %s", scratch_read(LOG));
    vec_push(&browser->messages, message);

    const char *event = text_at(message, "method");
    const json_t *details = json_object_get(message, "params");
    cr_assert_str_neq(event, "Page.javascriptDialogOpening", "the page opened a dialog");
    if (strcmp(event, "Page.lifecycleEvent") == 0 && strcmp(text_at(details, "name"), "load") == 0)
        browser->loaded = text_at(details, "loaderId");
    if (is_complaint(browser, event, details))
        browser->complaints = arena_format(&browser->arena, "%s%s %s\n", browser->complaints, event,
                                           dump(browser, details));
    return message;
}

json_t *browser_call(struct browser *browser, const char *method, json_t *parameters)
{
    json_t *command = json_pack("{si ss ss* so*}", "id", ++browser->last_id, "method", method,
                                "sessionId", browser->session, "params", parameters);
    fprintf(browser->commands, "%s%c", dump(browser, command), '\0');
    fflush(browser->commands);
    json_decref(command);
    const json_t *answer;
    do
        answer = receive(browser);
    while (json_integer_value(json_object_get(answer, "id")) != browser->last_id);
    json_t *result = json_object_get(answer, "result");
    cr_assert(result, "%s failed: %s", method, dump(browser, answer));
    return result;
}

struct browser *browser_open(void)
{
    struct arena arena = {0};
    const char *program = find_chromium(&arena);
    if (!program) {
        arena_free(&arena);
        cr_skip_test("PATH has no chromium");
    }
    struct browser *browser = alloc_zeroed(1, sizeof *browser);
    *browser =
        (struct browser){.address = "about:blank", .loaded = "", .complaints = "", .arena = arena};
    launch(browser, program);
    const json_t *target =
        browser_call(browser, "Target.createTarget", json_pack("{ss}", "url", browser->address));
    json_t *request = json_pack("{ss sb}", "targetId", text_at(target, "targetId"), "flatten", 1);
    browser->session =
        text_at(browser_call(browser, "Target.attachToTarget", request), "sessionId");
    static const char *const watches[] = {"Page.enable", "Runtime.enable", "Log.enable",
                                          "Network.enable"};
    for (size_t i = 0; i < COUNT_OF(watches); i++)
        browser_call(browser, watches[i], NULL);
    browser_call(browser, "Page.setLifecycleEventsEnabled", json_pack("{sb}", "enabled", 1));
    return browser;
}

void browser_close(struct browser **closing)
{
    struct browser *browser = *closing;
    const char *complaints = browser_complaints(browser);
    cr_expect_str_empty(complaints, "%s", complaints);
    kill(-browser->pid, SIGKILL);
    while (waitpid(-browser->pid, NULL, 0) > 0)
        continue;
    fclose(browser->commands);
    fclose(browser->answers);
    VEC_EACH(message, &browser->messages)
        json_decref(*message);
    vec_free(&browser->messages);
    arena_free(&browser->arena);
    free(browser);
    *closing = NULL;
}

void browser_visit(struct browser *browser, const char *place)
{
    char *path = strstr(place, "://") ? NULL : realpath(place, NULL);
    browser->address =
        arena_format(&browser->arena, path ? "file://%s" : "%s", path ? path : place);
    free(path);

    const json_t *result =
        browser_call(browser, "Page.navigate", json_pack("{ss}", "url", browser->address));
    cr_assert_str_empty(text_at(result, "errorText"), "%s: %s", place, dump(browser, result));
    while (strcmp(browser->loaded, text_at(result, "loaderId")) != 0)
        receive(browser);
}

json_t *browser_evaluate(struct browser *browser, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    json_t *script = json_vsprintf(format, arguments);
    va_end(arguments);
    const json_t *answer = browser_call(
        browser, "Runtime.evaluate",
        json_pack("{so sb sb}", "expression", script, "returnByValue", 1, "awaitPromise", 1));
    cr_assert_not(json_object_get(answer, "exceptionDetails"), "%s", dump(browser, answer));
    return json_object_get(json_object_get(answer, "result"), "value");
}

const char *browser_text(struct browser *browser, const char *selector)
{
    return json_string_value(browser_evaluate(
        browser, "[...document.querySelectorAll(`%s`)].map(e => e.textContent).join('|')",
        selector));
}

const char *browser_complaints(struct browser *browser)
{
    /* A turn of the page's event loop, so that what is under way gets reported. */
    browser_evaluate(browser, "new Promise(done => setTimeout(done))");
    const char *complaints = browser->complaints;
    browser->complaints = "";
    return complaints;
}
