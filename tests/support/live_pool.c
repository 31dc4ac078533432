#include "tests/support/live_pool.h"

#include <arpa/inet.h>
#include <criterion/criterion.h>
#include <signal.h>
#include <stdarg.h>

#include "base/arena.h"
#include "base/clock.h"
#include "base/vec.h"

enum { PAUSE_MS = 100, MAX_TRIES = 200 };

struct daemon {
    const char *name;
    struct program program;
};

static struct arena texts;
static VEC(struct daemon) daemons;

void live_enter(void)
{
    scratch_enter();
    colloc_ok("init", "lab", "--dir", "admin", "--resources", "cpu=8,memory=32Gi", "--min-stay",
              "0", "--moves-per-day", "0", "--replica-gap", "0");
    setenv("COLLOC_CONFIG", "admin/admin.ini", true);
}

void live_stop_all(void)
{
    while (daemons.count) {
        const struct finished finished = live_stop(daemons.items[0].name, SIGTERM);
        cr_expect(finished.status == 0 && strstr(finished.err, " stopped\n"), "%s", finished.err);
    }
}

void live_leave(void)
{
    live_stop_all();
    vec_free(&daemons);
    arena_free(&texts);
    scratch_leave();
}

const char *live_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    const char *filled = arena_format_list(&texts, format, arguments);
    va_end(arguments);
    return filled;
}

/* A socket that is bound but does not listen keeps the port, and lets a daemon share it. */
const char *live_address(void)
{
    struct sockaddr_in address = {.sin_family = AF_INET, .sin_addr = {htonl(INADDR_LOOPBACK)}};
    socklen_t size_bytes = sizeof address;
    const int fd = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    const bool is_bound = fd >= 0 && bind(fd, (struct sockaddr *)&address, size_bytes) == 0 &&
                          setsockopt(fd, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int)) == 0 &&
                          getsockname(fd, (struct sockaddr *)&address, &size_bytes) == 0;
    cr_assert(is_bound);
    return live_text("127.0.0.1:%u", ntohs(address.sin_port));
}

const char *live_output(struct finished finished)
{
    expect_exit(finished, 0, "");
    return finished.out;
}

const char *live_join(const char *inviter, const char *role, const char *name, const char *terms)
{
    const bool is_node = strcmp(role, "node") == 0;
    const char *terms_option = is_node ? "--price" : "--quota";
    const char *invitation =
        colloc_ok("invite", "--config", inviter, "--timeout", "1", live_text("--%s", role), name,
                  terms ? terms_option : NULL, terms);
    if (!is_node && strcmp(role, "coordinator") != 0 && strcmp(role, "power") != 0)
        return colloc_ok("join", invitation, "--dir", name);
    return colloc_ok("join", invitation, "--dir", name, "--listen", live_address(),
                     is_node ? "--capacity" : NULL, "cpu=8,memory=32Gi");
}

void live_add(const char *role, const char *name, const char *terms)
{
    const char *reply = live_join("admin/admin.ini", role, name, terms);
    if (strcmp(role, "administrator") != 0)
        live_start(name);
    colloc_ok("invite", "--accept", reply, "--wait");
}

static const char *stem_of(const char *name)
{
    static const char *const stems[] = {"node", "agent", "coordinator", "power"};
    for (size_t i = 0; i < COUNT_OF(stems); i++)
        if (scratch_exists(live_text("%s/%s.ini", name, stems[i])))
            return stems[i];
    return "admin";
}

const char *live_config(const char *name)
{
    return live_text("%s/%s.ini", name, stem_of(name));
}

void live_start(const char *name)
{
    const char *bulletin = live_text("%s/%s.db.charter", name, stem_of(name));
    remove(bulletin);
    const struct program program = colloc_start(stem_of(name), "--config", live_config(name));
    vec_push(&daemons, (struct daemon){name, program});
    for (unsigned tries = 0; !scratch_exists(bulletin); tries++) {
        cr_assert_lt(tries, 2000, "%s does not start", name);
        clock_sleep_ms(10);
    }
}

struct finished live_stop(const char *name, int signal_number)
{
    VEC_EACH(daemon, &daemons) {
        if (strcmp(daemon->name, name) != 0)
            continue;
        const struct program program = daemon->program;
        vec_remove(&daemons, daemon);
        kill(program.pid, signal_number);
        return program_wait(program);
    }
    cr_assert_fail("%s is not running", name);
    return (struct finished){.out = "", .err = ""};
}

json_t *live_named(const json_t *document, const char *list, const char *name)
{
    const json_t *elements = json_object_get(document, list);
    for (size_t i = json_array_size(elements); i-- > 0;)
        if (strcmp(text_at(json_array_get(elements, i), "name"), name) == 0)
            return json_array_get(elements, i);
    return NULL;
}

void live_pause(unsigned tries, const char *condition)
{
    cr_assert_lt(tries, MAX_TRIES, "never came true: %s", condition);
    clock_sleep_ms(PAUSE_MS);
}
