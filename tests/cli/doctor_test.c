/* colloc doctor, on pools that are broken for real. */
#include <arpa/inet.h>
#include <criterion/criterion.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "tests/support/live_pool.h"

TestSuite(doctor, .init = live_enter, .fini = live_leave, .timeout = 120);

/* For members that are known to be silent. */
#define doctor_in_haste(config) colloc("doctor", "--json", "--config", config, "--timeout", "200ms")
#define doctor(config) colloc("doctor", "--json", "--config", config)

static bool has_finding(struct finished finished, const char *verdict, const char *check,
                        const char *found, const char *advice)
{
    const json_t *checks = json_object_get(scratch_json(finished.out), "checks");
    for (size_t i = 0; i < json_array_size(checks); i++) {
        const json_t *one = json_array_get(checks, i);
        if (strcmp(text_at(one, "verdict"), verdict) == 0 &&
            strcmp(text_at(one, "check"), check) == 0 && strstr(text_at(one, "found"), found) &&
            strstr(text_at(one, "advice"), advice))
            return true;
    }
    return false;
}

static void expect_problem(struct finished finished, const char *check, const char *found,
                           const char *advice)
{
    expect_exit(finished, 1, "problem");
    cr_expect(has_finding(finished, "problem", check, found, advice), "no \"%s\" in %s", found,
              finished.out);
}

Test(doctor, passes_a_sound_pool_and_names_each_member_that_is_out_of_reach)
{
    live_add("node", "n1", "1");
    live_add("node", "n2", "1");
    live_add("coordinator", "watch", NULL);
    live_add("tenant", "web", NULL);
    EVENTUALLY(has_finding(doctor("admin/admin.ini"), "ok", "reach", "1 of 1 agents", ""));
    expect_in(colloc_ok("doctor"), "ok       reach     2 of 2 nodes answered\n");
    expect_in(colloc_ok("doctor", "--config", "n1/node.ini"), "ok       clock     3 of 3 clocks");
    expect_in(colloc_ok("doctor", "--config", "web/agent.ini"), "this tenant's agent answers");

    live_stop("web", SIGTERM);
    live_stop("n2", SIGTERM);
    const struct finished of_tenant = doctor_in_haste("web/agent.ini");
    expect_problem(of_tenant, "reach", "agent does not answer", "Start `colloc agent`");
    expect_problem(of_tenant, "reach", "nothing listens there", "Start `colloc node`");

    /* Something that is no node has its port. */
    const char *address = text_at(
        live_named(colloc_json("charter", "--timeout", "200ms"), "members", "n2"), "address");
    const struct sockaddr_in port = {AF_INET,
                                     htons((uint16_t)strtol(strchr(address, ':') + 1, NULL, 10)),
                                     {htonl(INADDR_LOOPBACK)}};
    const int squatter = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0);
    setsockopt(squatter, SOL_SOCKET, SO_REUSEADDR, &(int){1}, sizeof(int));
    cr_assert(bind(squatter, (const struct sockaddr *)&port, sizeof port) == 0 &&
              listen(squatter, 64) == 0);
    expect_problem(doctor_in_haste("admin/admin.ini"), "reach",
                   live_text("node n2 does not answer at %s, though the port is open", address),
                   "another program");
    close(squatter);
}

Test(doctor, finds_keys_and_databases_that_cannot_be_used)
{
    live_join("admin/admin.ini", "node", "n1", "1");
    expect_problem(doctor_in_haste("n1/node.ini"), "key", "not on charter 1", "invite --accept");

    chmod("n1", 0777);
    chmod("n1/node.key", 0644);
    expect_problem(doctor("n1/node.ini"), "key", "has mode 0644", "chmod 600 n1/node.key");
    chmod("n1/node.key", 0600);
    expect_problem(doctor_in_haste("n1/node.ini"), "key", "anyone may write to n1", "chmod o-w n1");

    scratch_write("n1/gpu.ini", live_text("%sgpu = 1\n", scratch_read("n1/node.ini")));
    expect_problem(doctor_in_haste("n1/gpu.ini"), "start", "no resource \"gpu\"", "cannot start");

    scratch_write("n1/node.db", live_text("%04096d", 0));
    expect_problem(doctor_in_haste("n1/node.ini"), "database", "n1/node.db", "docs/upkeep.md");
    scratch_write("n1/node.key", "a password\n");
    expect_problem(doctor("n1/node.ini"), "key", "is not a colloc key", "Restore it");
    unlink("n1/node.key");
    unlink("n1/node.db");
    expect_problem(doctor("n1/node.ini"), "key", "No such file", "Restore it");
    expect_problem(doctor("n1/node.ini"), "database", "is missing",
                   "Never start a node from a backup");
    expect_exit(colloc("doctor", "--config", "nowhere.ini"), 2, "nowhere.ini");
}

Test(doctor, finds_clocks_that_are_ahead_or_behind_and_a_node_that_is_fenced)
{
    live_add("node", "right", "1");
    setenv("LD_PRELOAD", SKEWED_CLOCK, true);
    setenv("CLOCK_SKEW_SECONDS", "-600", true);
    live_add("node", "slow", "1");
    setenv("CLOCK_SKEW_SECONDS", "600", true);
    live_add("node", "fast", "1");
    unsetenv("LD_PRELOAD");
    const struct finished finished = doctor("admin/admin.ini");
    expect_problem(finished, "clock", "s behind this machine's", "NTP");
    expect_problem(finished, "clock", "s ahead of this machine's", "NTP");
    cr_expect(has_finding(finished, "ok", "clock", "1 of 3 clocks", ""), "%s", finished.out);

    colloc_ok("fence", "fast", "--force");
    expect_problem(doctor_in_haste("fast/node.ini"), "key", "node fast is fenced",
                   "new invitation");
}

/* Runs it after these commands of the shell. */
static struct finished doctor_after(const char *commands)
{
    return tool("sh", "-c", live_text("%s && exec \"$0\" doctor --json", commands), COLLOC_PROGRAM);
}

/* The same, with mounts that nobody else sees. It prints nothing if this user cannot have those. */
static struct finished doctor_after_mounting(const char *commands)
{
    return tool("unshare", geteuid() ? "--map-root-user" : "--propagation=private", "--mount", "sh",
                "-c", live_text("%s && exec \"$0\" doctor --json", commands), COLLOC_PROGRAM);
}

static void skip_unless_it_ran(struct finished finished)
{
    if (*finished.out || (!strstr(finished.err, "mount") && !strstr(finished.err, "unshare") &&
                          finished.status != 127))
        return;
    cr_skip_test("this user cannot mount a disk");
}

static struct finished doctor_on_a_small_disk(const char *commands)
{
    return doctor_after_mounting(live_text(
        "mkdir -p small && mount -t tmpfs -o size=4m none small && cp -p admin/* small && "
        "export COLLOC_CONFIG=small/admin.ini && %s",
        commands));
}

Test(doctor, finds_a_disk_that_is_low_full_or_read_only)
{
    expect_problem(doctor_after("ulimit -f 16"), "disk", "File too large", "ulimit");
    const struct finished low = doctor_on_a_small_disk("true");
    skip_unless_it_ran(low);
    expect_problem(low, "disk", "only 3 MiB free", "Free some");
    expect_problem(doctor_on_a_small_disk("! cat /dev/zero >small/junk"), "disk", "No space left",
                   "Free some");
    expect_problem(doctor_on_a_small_disk("mount -o remount,ro,bind small"), "disk", "Read-only",
                   "Mount it for writing");
}

static void configure_driver(const char *settings)
{
    scratch_write("n1/driven.ini",
                  live_text("[node]\n%s\n%s", settings, strchr(scratch_read("n1/node.ini"), '\n')));
}

Test(doctor, finds_a_driver_that_cannot_enforce_limits)
{
    live_join("admin/admin.ini", "node", "n1", "1");
    configure_driver("driver = exec\nisolation = none");
    cr_expect(has_finding(doctor_in_haste("n1/driven.ini"), "warning", "cgroups", "nothing limits",
                          "`full`"));

    configure_driver("driver = exec\nwork_folder = /sys/fs/cgroup/work");
    if (geteuid() != 0) {
        expect_problem(doctor_in_haste("n1/driven.ini"), "cgroups", "needs root",
                       "docs/drivers.md");
        return;
    }
    /* An empty disk hides the cgroups from this one process, and takes its work folder. */
    setenv("COLLOC_CONFIG", "n1/driven.ini", true);
    const struct finished finished =
        doctor_after_mounting("mount -t tmpfs -o mode=755 none /sys/fs/cgroup");
    skip_unless_it_ran(finished);
    expect_problem(finished, "cgroups", "cannot enforce cpu and memory", "docs/drivers.md");
}
