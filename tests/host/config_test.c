#include <criterion/criterion.h>
#include <sys/stat.h>

#include "base/files.h"
#include "base/rng.h"
#include "base/text.h"
#include "host/member/config.h"
#include "host/member/ini_file.h"
#include "host/member/key_file.h"
#include "tests/support/program.h"
#include "tests/support/seeds.h"

TestSuite(config, .init = scratch_enter, .fini = scratch_leave, .timeout = 60);

static struct error error;

static struct config read_text(const char *path, const char *text)
{
    scratch_write(path, text);
    struct config config;
    cr_assert(config_read(&config, path, &error), "%s in:\n%s", error.message, text);
    return config;
}

static void expect_refused(const char *message)
{
    struct config config;
    cr_assert_not(config_read(&config, "a.ini", &error), "%s", message);
    config_free(&config);
    cr_assert(error.kind == ERROR_INPUT && strstr(error.message, message), "wanted %s, got %s",
              message, error.message);
}

Test(config, reads_a_file_as_people_type_it)
{
    cr_assert(folder_make("etc", 0700, &error));
    struct config config = read_text("etc/a.ini", "\xef\xbb\xbf# rack 4\r\n[Node]\r\n"
                                                  "  Key = my keys/a.key  ; private\r\n"
                                                  "  database: \"/var/a.db\"\r\n"
                                                  "listen =\xc2\xa0[::]:7460 # everywhere\r\n"
                                                  "labels = disk=ssd  \"room=b 2\"\r\n"
                                                  "labels = load=50%\r\nstate = Cordoned\r\n\r\n"
                                                  "[capacity]\r\nmemory = 4 GiB");
    cr_assert_eq(config.role, WIRE__ROLE__NODE);
    cr_assert_str_eq(config.key_path, "etc/my keys/a.key");
    cr_assert_str_eq(config.database_path, "/var/a.db");
    cr_assert_str_eq(config.listen, "[::]:7460");
    cr_assert_eq(config.state, NODE_CORDONED);
    cr_assert_eq(config.labels.count, 3);
    cr_assert_str_eq(config.labels.items[1], "room=b 2");
    cr_assert_str_eq(config.labels.items[2], "load=50%");
    cr_assert_eq(config.capacity.items[0].milli, INT64_C(4000) << 30);
    config_free(&config);
}

Test(config, an_agent_keeps_its_solver_in_any_order_and_through_the_writer)
{
    struct config first = read_text(
        "a.ini", "[agent]\ndegree = 7\nsolver = bfs\nlost_after = 1.5min\nkey = k\ndatabase = d");
    char *text = config_text(&first);
    struct config second = read_text("b.ini", text);
    cr_assert_eq(second.role, WIRE__ROLE__TENANT);
    cr_assert_str_eq(solver_name(&second.agent.solver), "bfs");
    cr_assert_eq(second.agent.solver.degree, 7);
    cr_assert_eq(second.agent.lost_after_ms, 90000);
    free(text);
    config_free(&first);
    config_free(&second);
}

Test(config, writes_a_driver_s_settings_so_that_they_read_back)
{
    struct config first = read_text(
        "a.ini",
        "[node]\nkey = k\ndatabase = d\nDriver = EXEC\nisolation = users\n"
        "users = 61000-64999\nlog_size = 1 MiB\nlog_keep = 2h\nwork_folder = \"/srv/a b\"\n");
    char *text = config_text(&first);
    struct config second = read_text("b.ini", text);
    const struct driver_config *driver = &second.driver;
    cr_assert(driver->kind == DRIVER_EXEC && driver->isolation == ISOLATION_USERS);
    cr_assert(driver->users.first == 61000 && driver->users.last == 64999);
    cr_assert(driver->log_bytes == 1 << 20 && driver->log_keep_ms == 7200000);
    cr_assert_str_eq(driver->work_folder, "/srv/a b");
    cr_assert_not(strstr(text, "hook"), "%s", text);
    free(text);
    config_free(&first);
    config_free(&second);
}

Test(config, names_the_file_the_line_and_the_fault)
{
    static const char *const cases[][2] = {
        {"", "a.ini: needs one of [node]"},
        {"[node]\nkey = k", "a.ini: [node] needs `database = FILE`"},
        {"key = k", "a.ini:1: \"key\" is in no section"},
        {"[nod]\nkey = k", "a.ini:2: \"key\" is in the unknown section \"nod\""},
        {"[node]\n\nkye = k", "a.ini:3: \"kye\" is not a key of [node]; its keys are key, data"},
        {"[agent]\nlisten = a:1", "a.ini:2: \"listen\" is not a key of [agent]"},
        {"[node]\nkey = a\nkey = b", "a.ini:3: key is already set on line 2"},
        {"[node]\nkey =", "a.ini:2: key: \"\" is empty"},
        {"[node]\njust words\nkye = k", "a.ini:2: expected a [section]"},
        {"[node]\nlisten = 7460", "a.ini:2: listen: \"7460\" is not an address"},
        {"[node]\nadvertise = 0.0.0.0:1", "a.ini:2: advertise: \"0.0.0.0:1\" cannot be dialled"},
        {"[node]\nstate = up", "a.ini:2: state: \"up\" is not a state"},
        {"[node]\njournal_limit = -1", "a.ini:2: journal_limit: \"-1\" is not a count"},
        {"[node]\nlabels = a \"b", "badly quoted"},
        {"[node]\nlabels = \"a\\x00\"", "badly quoted"},
        {"[node]\nlabels = \"\\x1b\"", "a.ini:2: labels: \"\\x1b\" is not a label"},
        {"[agent]\nsolver = best", "a.ini:2: solver: \"best\" is not a solver"},
        {"[agent]\nlost_after = soon", "a.ini:2: lost_after: \"soon\" is not a time"},
        {"[agent]\nhttp = 0", "a.ini:2: http: \"0\" is not a port or an address"},
        {"[node]\nhttp_hosts = a b:80", "a.ini:2: http_hosts: \"b:80\" is not a host"},
        {"[node]\nstuck_after = 0", "a.ini:2: stuck_after: \"0\" is not a time"},
        {"[capacity]\nmemory = 4 gigs", "a.ini:2: capacity \"memory\": \"4 gigs\""},
        {"[capacity]\ncpu = 1\ncpu = 2", "a.ini:3: \"cpu\" is already set on line 2"},
        {"[node]\nkey = k\n[agent]\nkey = k", "a.ini:4: [agent] cannot share a file with [node]"},
        {"[agent]\nkey=k\ndatabase=d\n[capacity]\ncpu=1", "a.ini:5: only a node has"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        scratch_write("a.ini", cases[i][0]);
        expect_refused(cases[i][1]);
    }
    scratch_write_bytes("a.ini", "\xff\xfe[\0n\0", 6);
    expect_refused("a.ini:1: the line holds a zero byte; save the file as UTF-8");
}

Test(config, reads_the_longest_line_whole_and_refuses_a_longer_one)
{
    const int path_bytes = MAX_INI_LINE_BYTES - (int)strlen("key = ");
    char *longest = alloc_format("[node]\nkey = %0*d\ndatabase = d\n", path_bytes, 0);
    struct config config = read_text("a.ini", longest);
    cr_assert_eq(strlen(config.key_path), (size_t)path_bytes);
    config_free(&config);
    free(longest);

    char *longer = alloc_format("[node]\nkey = %0*d\ndatabase = d\n", path_bytes + 1, 0);
    scratch_write("a.ini", longer);
    expect_refused("a.ini:2: the line is longer than the limit of 8000 bytes");
    free(longer);
}

static const char *awkward_name(struct arena *arena, struct rng *rng, char last)
{
    static const char *const pieces[] = {"a",       " ",  "=",  ":",     ";", "#", "[",
                                         "]",       "\"", "\\", "\\x41", "é", "%", "\xef\xbb\xbf",
                                         "\xc2\xa0"};
    const size_t wanted_bytes = rng_chance(rng, 0.2) ? MAX_NAME_BYTES - 5 : rng_below(rng, 6);
    const char *name = "";
    while (strlen(name) < wanted_bytes)
        name = arena_format(arena, "%s%s", name, pieces[rng_below(rng, COUNT_OF(pieces))]);
    return arena_format(arena, "%s%c", name, last);
}

Test(config, any_label_and_resource_name_comes_back_from_the_writer)
{
    static const char endings[] = " \"\\;=]";
    const struct seeds seeds = test_seeds(300);
    for (uint64_t seed = seeds.first; seed < seeds.end; seed++) {
        struct rng rng = rng_from_seed(seed);
        struct config written = config_default(WIRE__ROLE__NODE);
        written.key_path = awkward_name(&written.arena, &rng, ' ');
        written.database_path = "d";
        for (const char *last = endings; *last; last++) {
            vec_push(&written.labels, awkward_name(&written.arena, &rng, *last));
            vec_push(&written.capacity,
                     (struct capacity_setting){awkward_name(&written.arena, &rng, *last),
                                               rng_between(&rng, 0, MAX_QUANTITY_MILLI)});
        }
        char *text = config_text(&written);
        struct config read = read_text("a.ini", text);
        cr_assert_str_eq(read.key_path, written.key_path, "the path" REPLAY, seed);
        cr_assert(read.labels.count == strlen(endings) && read.capacity.count == strlen(endings),
                  "the counts" REPLAY, seed);
        for (size_t i = 0; endings[i]; i++) {
            const struct capacity_setting *is = &read.capacity.items[i],
                                          *was = &written.capacity.items[i];
            cr_assert_str_eq(read.labels.items[i], written.labels.items[i], "a label" REPLAY, seed);
            cr_assert(strcmp(is->resource, was->resource) == 0 && is->milli == was->milli,
                      "a resource" REPLAY, seed);
        }
        free(text);
        config_free(&read);
        config_free(&written);
    }
}

Test(config, a_key_file_is_private_whole_and_never_replaced)
{
    const struct identity made = identity_generate(), other = identity_generate();
    struct identity read;
    cr_assert(key_file_create("k", &made, FLUSH_NOW, &error), "%s", error.message);
    cr_assert_not(key_file_create("k", &other, FLUSH_NOW, &error));
    cr_assert(key_file_read("k", &read, &error), "%s", error.message);
    cr_assert_arr_eq(read.signing_secret, made.signing_secret, sizeof made.signing_secret);

    cr_assert_eq(chmod("k", 0640), 0);
    cr_assert_not(key_file_read("k", &read, &error));
    cr_assert(strstr(error.message, "mode 0640; run chmod 600"), "%s", error.message);

    cr_assert_eq(chmod("k", 0600), 0);
    const char *whole = scratch_read("k");
    for (size_t size_bytes = 0; size_bytes < strlen(whole) - 1; size_bytes++) {
        scratch_write_bytes("k", whole, size_bytes);
        cr_assert_not(key_file_read("k", &read, &error), "%zu bytes", size_bytes);
    }
}
