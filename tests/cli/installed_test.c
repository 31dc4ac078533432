/* What a machine with the package relies on: configs that are found, and word of readiness. */
#include <criterion/criterion.h>
#include <poll.h>
#include <signal.h>
#include <stddef.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include "tests/support/live_pool.h"

static void enter(void)
{
    live_enter();
    unsetenv("COLLOC_CONFIG");
}

TestSuite(installed, .timeout = 60, .init = enter, .fini = live_leave);

/* Each member's file is spoilt, so that a command names the one that it chose. */
static void plant(const char *folder, const char *file)
{
    expect_exit(tool("mkdir", "-p", live_text("installed/%s", folder)), 0, "");
    scratch_write(live_text("installed/%s/%s", folder, file), "spoilt\n");
}

Test(installed, a_command_takes_the_member_that_suits_it)
{
    expect_exit(colloc("status"), 2, "installed has no member of a pool; give --config");
    plant("node", "node.ini");
    expect_exit(colloc("status"), 2, "installed/node/node.ini:1");
    expect_exit(colloc("cancel", "x"), 2, "installed has no tenant");
    expect_exit(colloc("coordinator"), 2, "installed has no coordinator");

    plant("agents/web", "agent.ini");
    plant("agents/not-joined", "notes");
    expect_exit(colloc("status"), 2, "installed/agents/web/agent.ini:1");
    plant("admin", "admin.ini");
    expect_exit(colloc("status"), 2, "installed/admin/admin.ini:1");
    expect_exit(colloc("cancel", "x"), 2, "installed/agents/web/agent.ini:1");
    expect_exit(colloc("agent"), 2, "installed/agents/web/agent.ini:1");
    expect_exit(colloc("node"), 2, "installed/node/node.ini:1");

    plant("agents/shop", "agent.ini");
    expect_exit(colloc("cancel", "x"), 2, "installed/agents has 2 tenants; give --config");
    setenv("COLLOC_CONFIG", "installed/agents/shop/agent.ini", true);
    expect_exit(colloc("cancel", "x"), 2, "installed/agents/shop/agent.ini:1");
    expect_exit(colloc("cancel", "x", "--config", "other.ini"), 2, "other.ini");
}

/* As systemd does. */
static int listen_for_notices(const char *name)
{
    struct sockaddr_un address = {AF_UNIX};
    const size_t length = strlen(name);
    cr_assert_lt(length, sizeof address.sun_path);
    memcpy(address.sun_path, name, length);
    if (*name == '@')
        address.sun_path[0] = '\0';
    const int fd = socket(AF_UNIX, SOCK_DGRAM | SOCK_CLOEXEC, 0);
    cr_assert_eq(bind(fd, (struct sockaddr *)&address,
                      (socklen_t)(offsetof(struct sockaddr_un, sun_path) + length)),
                 0);
    setenv("NOTIFY_SOCKET", name, true);
    return fd;
}

static bool has_notice(int fd, int patience_ms)
{
    char notice[32] = "";
    if (poll(&(struct pollfd){fd, POLLIN}, 1, patience_ms) != 1)
        return false;
    cr_assert_gt(recv(fd, notice, sizeof notice - 1, 0), 0);
    cr_assert_str_eq(notice, "READY=1");
    return true;
}

Test(installed, a_daemon_says_that_it_is_ready_only_if_it_is)
{
    const char *invitation = colloc_ok("invite", "--config", "admin/admin.ini", "--node", "n1");
    colloc_ok("join", invitation, "--dir", "installed/node", "--listen", live_address());
    const char *const names[] = {"/proc/self/cwd/notices", live_text("@colloc-%s", live_address())};
    for (size_t i = 0; i < 2; i++) {
        const int fd = listen_for_notices(names[i]);
        const struct program node = colloc_start("node");
        cr_assert(has_notice(fd, 30000));
        expect_exit(colloc("node"), 3, "node.db");
        cr_assert_not(has_notice(fd, 0));
        kill(node.pid, SIGTERM);
        expect_exit(program_wait(node), 0, "stopped");
        close(fd);
    }
}
